// Command svm-scale scales features as LIBSVM's program of that name does.
// See docs/libsvm.md.
package main

import (
	"os"

	"github.com/kernwright/kernwright/cmd/internal/libsvmcli"
)

func main() { os.Exit(libsvmcli.Main(libsvmcli.Scale)) }
