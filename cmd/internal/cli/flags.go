package cli

import (
	"context"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
)

// A parsed flag hands its text to a function.
type parsed struct {
	kind string
	set  func(text string) error
}

func (p parsed) Set(text string) error { return p.set(text) }
func (p parsed) Type() string          { return p.kind }
func (parsed) String() string          { return "" }

// option adds a flag that is read by set, and whose usual values the shell can complete.
func option(command *cobra.Command, name, kind, usage string, set func(string) error, choices ...string) {
	command.Flags().Var(parsed{kind, set}, name, usage)
	// This fails only for a flag that is not there, or has completions already.
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

// text adapts an UnmarshalText method.
func text(unmarshal func([]byte) error) func(string) error {
	return func(s string) error { return unmarshal([]byte(s)) }
}

func positive(dst *float64) func(string) error {
	return func(s string) (err error) {
		if *dst, err = strconv.ParseFloat(s, 64); err != nil || !(*dst > 0) || math.IsInf(*dst, 0) {
			return errors.New("want a finite number above 0")
		}
		return nil
	}
}

func byteCount(dst *int64) func(string) error {
	return func(s string) error {
		// A bare 100 is more likely LIBSVM's megabytes than bytes.
		n, err := humanize.ParseBytes(s)
		if err != nil || n < 1e6 || n > 1<<60 {
			return errors.New("want a size of 1MB or more, such as 500MB or 2GiB")
		}
		*dst = int64(n)
		return nil
	}
}

// classWeights reads "balanced" or LABEL=W,...
func classWeights(balanced *bool, weights *map[string]float64) func(string) error {
	return func(s string) error {
		if s == "balanced" {
			*balanced = true
			return nil
		}
		if *weights == nil {
			*weights = map[string]float64{}
		}
		for pair := range strings.SplitSeq(s, ",") {
			var w float64
			at := strings.LastIndex(pair, "=") // a label may hold one too, as <=50K does
			if at < 1 || positive(&w)(pair[at+1:]) != nil {
				return errors.New("want balanced, or LABEL=WEIGHT,... with weights above 0")
			}
			(*weights)[pair[:at]] = w
		}
		return nil
	}
}

// A timeLimit counts from the start of a command. Zero is none.
type timeLimit time.Duration

func (l *timeLimit) add(command *cobra.Command, usage string) {
	option(command, "time-limit", "duration", usage, func(s string) error {
		if _, err := strconv.ParseFloat(s, 64); err == nil {
			s += "s"
		}
		d, err := time.ParseDuration(s)
		if *l = timeLimit(d); err != nil || d <= 0 {
			return errors.New("want a time above 0, such as 90s, 10m or 1.5h")
		}
		return nil
	})
}

func (l timeLimit) context(ctx context.Context) (context.Context, context.CancelFunc) {
	if l == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, time.Duration(l))
}
