package tune

import (
	"context"
	"errors"
	"time"

	"github.com/kernwright/kernwright/diag"
)

var errTimeLimit error = diag.Errorf("the time limit came before any cell was scored: %w", context.DeadlineExceeded)

// withTimeLimit returns a context that ends with ctx, or so long after the search's start
// unless that is zero. It shows no deadline, to which the solver would adapt its path.
func (s *search) withTimeLimit(ctx context.Context, limit time.Duration) (limited context.Context, stop func()) {
	limited, cancel := context.WithCancelCause(hiddenDeadline{ctx})
	check := func() {
		if limit > 0 && time.Since(s.start) >= limit {
			cancel(errTimeLimit)
		}
	}
	timer := time.AfterFunc(limit-time.Since(s.start), check)
	check()
	return limited, func() {
		timer.Stop()
		cancel(nil)
	}
}

type hiddenDeadline struct{ context.Context }

func (hiddenDeadline) Deadline() (time.Time, bool) { return time.Time{}, false }

// whyEnded returns errTimeLimit if the search's own limit ended ctx, and else its error.
func whyEnded(ctx context.Context) error {
	if errors.Is(context.Cause(ctx), errTimeLimit) {
		return errTimeLimit
	}
	return ctx.Err()
}
