// Package interrupt lets a signal end a command cleanly, even one that is blocked.
package interrupt

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

// grace is how long work has to stop, and to remove its unfinished files, after its context ends.
const grace = 700 * time.Millisecond

// OnSignal returns a context that SIGTERM, SIGINT or SIGHUP ends. A signal that the process
// started by ignoring, as under nohup, stays ignored. Call stop to give the signals back.
func OnSignal(parent context.Context) (ctx context.Context, stop context.CancelFunc) {
	// Go's runtime never leaves SIGTERM ignored, so the list is not empty, which would mean every signal.
	signals := slices.DeleteFunc([]os.Signal{syscall.SIGTERM, os.Interrupt, syscall.SIGHUP}, signal.Ignored)
	return signal.NotifyContext(parent, signals...)
}

// Await returns the error of work, or that of ctx if work is still running shortly after
// ctx ends: a read from a pipe can block for ever. The work is then left running, so after
// an error the caller must not touch what work writes, and should exit.
func Await(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(grace):
		return ctx.Err()
	}
}
