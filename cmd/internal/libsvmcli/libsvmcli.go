// Package libsvmcli is svm-train, svm-predict and svm-scale: the flags, output
// lines, files and exit codes of LIBSVM 3.37, on Kernwright's solver.
package libsvmcli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"github.com/kernwright/kernwright/cmd/internal/interrupt"
)

const exitFailure = 1

// A Program is one of [Train], [Predict] and [Scale].
type Program struct {
	usage string
	run   func(ctx context.Context, c *console, args []string) error
}

// Main runs a program as this process, and returns its exit code.
func Main(p Program) int { return p.Run(context.Background(), os.Args[1:], os.Stdout, os.Stderr) }

// Run runs one command line, and returns its exit code.
func (p Program) Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	c := newConsole(stdout, stderr)
	err := p.run(ctx, c, args)
	if errors.Is(err, context.Canceled) {
		c.say("interrupted") // without a flush, as the work may be blocked on standard output
		return exitFailure
	}
	if _, ok := errors.AsType[usageError](err); ok {
		c.print("%s", p.usage)
	}
	err = cmp.Or(err, c.stdout.Flush())
	if err == nil {
		return 0
	}
	c.sayError(err)
	return exitFailure
}

// interruptibly runs long work that writes a file. A signal ends the work's context
// instead of the process, so that no half of the file is left behind.
func (c *console) interruptibly(ctx context.Context, work func(context.Context) error) error {
	ctx, stop := interrupt.OnSignal(ctx)
	defer stop()
	return interrupt.Await(ctx, func() error {
		err := work(ctx)
		return cmp.Or(err, c.stdout.Flush())
	})
}
