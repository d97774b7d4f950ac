package auto

import (
	"context"
	"errors"
	"time"

	"github.com/kernwright/kernwright/diag"
)

// Of a time limit, learning may take the first share, and fits must end by the second.
const (
	learningShare = 0.6
	fittingShare  = 0.95
)

// A clock deals out a time limit, which is zero if there is none.
type clock struct {
	start time.Time
	limit time.Duration
}

// until returns a context that ends once a share of the limit has passed.
func (c clock) until(ctx context.Context, share float64) (context.Context, context.CancelFunc) {
	if c.limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, c.start.Add(time.Duration(share*float64(c.limit))))
}

// ranOut reports whether err comes from the time limit, and not from the caller's own context.
func ranOut(ctx context.Context, err error) bool {
	return ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded)
}

var hurried = diag.Warnf("the time limit cut the fit short; with more time the model would be better")
