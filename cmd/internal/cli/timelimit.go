package cli

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/spf13/cobra"
)

// A timeLimit counts from the start of a command. Zero is none.
type timeLimit time.Duration

func (l *timeLimit) add(command *cobra.Command, usage string) {
	option(command, "time-limit", "duration", usage, l.parse)
}

func (l *timeLimit) parse(s string) error {
	if _, err := strconv.ParseFloat(s, 64); err == nil {
		s += "s" // a bare number is in seconds
	}
	d, err := time.ParseDuration(s)
	if err != nil || d <= 0 {
		return errors.New("want a time above 0, such as 90s, 10m or 1.5h")
	}
	*l = timeLimit(d)
	return nil
}

// context returns a context that ends at the limit. A command that keeps what it
// has reached by then reads under this context, and gives the library [timeLeft].
func (l *timeLimit) context(ctx context.Context) (context.Context, context.CancelFunc) {
	if *l == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, time.Duration(*l))
}

// timeLeft returns the time until a context's deadline as a setting, which is 0 only if there is none.
func timeLeft(limited context.Context) time.Duration {
	deadline, ok := limited.Deadline()
	if !ok {
		return 0
	}
	return max(time.Until(deadline), time.Nanosecond)
}
