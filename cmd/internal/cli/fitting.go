package cli

import (
	"context"
	"errors"
	"path/filepath"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/quadrature"
)

// fittingFlags are those that grow and compress share.
type fittingFlags struct {
	output, report string
	read           data.ReadOptions
	settings       quadrature.Settings
	limit          timeLimit
}

func (f *fittingFlags) add(command *cobra.Command, atomsUsage string) {
	flags, s := command.Flags(), &f.settings
	flags.StringVarP(&f.output, "output", "o", "", "the `file` to write the model to")
	flags.StringVar(&f.report, "report", "", "the HTML `file` for a report, for which a few smaller sizes are fitted too")
	flags.BoolVar(&s.KeepRate, "keep-rate", false, "leave the kernel's rate as it is")
	flags.Uint64Var(&s.Seed, "seed", 1, "seed of the held-out rows and the candidates")
	option(command, "atoms", "count", atomsUsage, count(&s.Atoms))
	f.limit.add(command, "hurry, so as to have a model after about so long")
}

func count(dst *int) func(string) error {
	return func(s string) (err error) {
		if *dst, err = strconv.Atoi(s); err != nil || *dst < 1 {
			return errors.New("want a whole number above 0")
		}
		return nil
	}
}

func (f *fittingFlags) check() error {
	switch {
	case f.output == "" || f.output == "-":
		return errors.New("name the model's file with -o")
	case f.report == "-" || filepath.Clean(f.report) == filepath.Clean(f.output):
		return errors.New("--report needs a file of its own")
	}
	return f.settings.Check()
}

func (a *app) checkFitting(f *fittingFlags, inputs ...string) error {
	inputs = append(inputs, f.read.Labels)
	if err := a.checkOutput(f.output, inputs...); err != nil || f.report == "" {
		return err
	}
	return a.checkOutput(f.report, inputs...)
}

// fitting completes the settings with what is left of the limited context's time,
// and returns a function that ends the progress bar and gives the seconds taken.
func (a *app) fitting(limited context.Context, f *fittingFlags, doing string) (s quadrature.Settings, finish func() float64) {
	s, start := f.settings, time.Now()
	if deadline, ok := limited.Deadline(); ok {
		s.TimeLimit = max(time.Until(deadline), 1)
	}
	update, clearBar := a.progress(doing)
	s.Threads, s.Survey, s.Progress = int(a.threads), f.report != "", update
	return s, func() float64 {
		clearBar()
		return time.Since(start).Seconds()
	}
}
