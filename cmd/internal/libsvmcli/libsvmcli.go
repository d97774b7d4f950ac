// Package libsvmcli is svm-train, svm-predict and svm-scale: the flags, output
// lines, files and exit codes of LIBSVM 3.37, on Kernwright's solver.
package libsvmcli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/internal/learn/fit"
)

// A Program is one of [Train], [Predict] and [Scale].
type Program struct {
	usage string
	run   func(ctx context.Context, c *console, args []string) error
}

// Main runs a program as this process, and returns its exit code.
func Main(p Program) int { return p.Run(context.Background(), os.Args[1:], os.Stdout, os.Stderr) }

// Run runs one command line, and returns its exit code.
func (p Program) Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	c := &console{out: bufio.NewWriterSize(stdout, 1<<16), stderr: stderr}
	err := p.run(ctx, c, args)
	if _, misused := errors.AsType[usageError](err); misused {
		c.print("%s", p.usage)
	}
	if err = cmp.Or(err, c.out.Flush()); err == nil {
		return 0
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if err.Error() != "" {
		c.say("%v", err)
	}
	return 1
}

// A usageError comes with the program's usage. It may be empty.
type usageError string

func (e usageError) Error() string { return string(e) }

// failure words an error as LIBSVM does.
func failure(format string, args ...any) error {
	switch err := fmt.Errorf(format, args...); {
	case errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, fit.ErrInfeasible):
		return fmt.Errorf("ERROR: %w\n%w", fit.ErrInfeasible, err)
	default:
		return errors.New("ERROR: " + inLIBSVMTerms.Replace(err.Error()))
	}
}

// inLIBSVMTerms rewords the advice that names kernwright's flags.
var inLIBSVMTerms = strings.NewReplacer(
	"(--scale minmax)", "with svm-scale", "(--scale standard)", "with svm-scale",
	"pass --task regress, or another --target", "use -s 3 for regression",
	"rate, offset, degree", "gamma, coef0, degree", "the rate or", "gamma or",
)

// A console holds the streams.
type console struct {
	out    *bufio.Writer // which keeps its first error for Flush
	stderr io.Writer
	quiet  bool
	warned []string
}

func (c *console) print(format string, args ...any) { _, _ = fmt.Fprintf(c.out, format, args...) }

// info prints what -q silences.
func (c *console) info(format string, args ...any) {
	if !c.quiet {
		c.print(format, args...)
	}
}

func (c *console) say(format string, args ...any) {
	_, _ = fmt.Fprintf(c.stderr, format+"\n", args...) // there is nowhere left to report to
}

// warn shows the warnings among some notes. It shows each once, and only a few:
// LIBSVM's grid script never reads standard error, so a full pipe would hang it.
func (c *console) warn(notes ...string) {
	const most = 10
	for _, note := range notes {
		if text, warning := strings.CutPrefix(note, "warning: "); warning && len(c.warned) < most && !slices.Contains(c.warned, text) {
			c.warned = append(c.warned, text)
			c.say("WARNING: %s", inLIBSVMTerms.Replace(text))
		}
	}
}
