// Package cli is the kernwright command: flags in, one library call, and text or
// JSON out. Each command has a file.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

const version = "0.1.0"

const (
	exitFailure = 1
	exitUsage   = 2
)

// Main runs the command line of this process, and returns its exit code.
func Main() int {
	// The heap is mostly numbers, so collecting often is cheap, and keeps garbage
	// from doubling the memory that the data takes. The ballast, which is never
	// touched and so takes no memory, keeps a small heap from collecting all the time.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(4)
		ballast := make([]byte, 256<<20)
		defer runtime.KeepAlive(&ballast[0])
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
}

// Run runs one command line, and returns its exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	root := a.root()
	root.SetArgs(append([]string{}, args...)) // cobra takes nil to mean os.Args
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	a.command = command
	a.say("kernwright: %s", a.spellError(err))
	if _, failed := errors.AsType[failure](err); failed {
		return exitFailure
	}
	a.say("Run '%s --help' for usage.", command.CommandPath())
	return exitUsage
}

// An app holds the streams, and the flags that every command has.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	command        *cobra.Command // the one that is running

	json, quiet bool
	threads     uint
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:           "kernwright",
		Short:         "Kernel machines: train exactly, tune quickly, ship small",
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,

		PersistentPreRun: func(command *cobra.Command, _ []string) { a.command = command },
	}
	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "write one JSON object to standard output")
	flags.BoolVarP(&a.quiet, "quiet", "q", false, "show no progress and no notes; warnings stay")
	flags.UintVar(&a.threads, "threads", 0, "number of threads (default: every core)")
	root.AddCommand(a.demo(), a.train(), a.tune(), a.grow(), a.compress(), a.predict(), a.eval(), a.inspect(), a.export(), a.thin(), a.mmd(), a.kernel())
	return root
}

// A failure is an error in a command's work. Any other error is one of usage.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// patience is how long work gets to wind up after its context ends.
const patience = 700 * time.Millisecond

// work makes a command's body of run, whose errors are failures.
func work(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		_, err := within(ctx, func() (struct{}, error) { return struct{}{}, run(ctx, args) })
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return failure{errors.New("interrupted")}
		case errors.Is(err, context.DeadlineExceeded):
			return failure{errors.New("the time limit came before there was anything to keep; raise --time-limit")}
		}
		return failure{err}
	}
}

// within waits for f, but not for long after ctx ends: a read from a pipe can
// block for ever. The process is about to exit, so f is left behind.
func within[T any](ctx context.Context, f func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		value, err := f()
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
	}
	select {
	case r := <-done:
		return r.value, r.err
	case <-time.After(patience):
		var none T
		return none, ctx.Err()
	}
}

// arguments checks that a command has just the named arguments.
func arguments(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) < len(names) {
			return fmt.Errorf("%s is missing", names[len(args)])
		}
		if len(args) > len(names) {
			return fmt.Errorf("unexpected argument %q", args[len(names)])
		}
		return nil
	}
}
