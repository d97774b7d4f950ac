package interrupt

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestAwait(t *testing.T) {
	const deadline = time.Minute
	errOwn := errors.New("the work's own error")
	for _, c := range []struct {
		name        string
		takes, wait time.Duration
		want        error
	}{
		{name: "done in time", takes: time.Second, wait: time.Second, want: errOwn},
		{name: "stops soon after", takes: deadline + grace/2, wait: deadline + grace/2, want: errOwn},
		{name: "blocked", takes: time.Hour, wait: deadline + grace, want: context.DeadlineExceeded},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), deadline)
			defer cancel()
			start := time.Now()
			err := Await(ctx, func() error {
				time.Sleep(c.takes)
				return errOwn
			})
			if !errors.Is(err, c.want) || time.Since(start) != c.wait {
				t.Errorf("%s: got %v after %v, want %v after %v", c.name, err, time.Since(start), c.want, c.wait)
			}
			time.Sleep(c.takes) // the bubble must outlive the work
		})
	}
}
