// Command svm-train trains a support vector machine as LIBSVM's program of that name does.
// See docs/libsvm.md.
package main

import (
	"os"

	"github.com/kernwright/kernwright/cmd/internal/libsvmcli"
)

func main() { os.Exit(libsvmcli.Main(libsvmcli.Train)) }
