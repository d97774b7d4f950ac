// Command kernwright trains and runs kernel machines. See docs/commands.md.
package main

import (
	"os"

	"github.com/kernwright/kernwright/cmd/internal/cli"
)

func main() { os.Exit(cli.Main()) }
