package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/quadrature"
)

// quadratureFlags are those that grow and compress share.
type quadratureFlags struct {
	output, page string
	read         data.ReadOptions
	settings     quadrature.Settings
	limit        timeLimit
}

func (f *quadratureFlags) add(command *cobra.Command, atomsUsage string) {
	addReadFlags(command, &f.read)
	flags := command.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "the `file` to write the model to")
	flags.StringVar(&f.page, "report", "", "the HTML `file` for a report, for which a few smaller sizes are fitted too")
	flags.BoolVar(&f.settings.KeepRate, "keep-rate", false, "leave the kernel's rate as it is")
	flags.Uint64Var(&f.settings.Seed, "seed", 1, "seed of the held-out rows and the candidates")
	option(command, "atoms", "count", atomsUsage, count(&f.settings.Atoms))
	addMemoryFlag(command, &f.settings.Memory)
	f.limit.add(command, "hurry, so as to have a model after about so long")
}

func (f *quadratureFlags) check() error {
	if err := checkModelFlag(f.output); err != nil {
		return err
	}
	if err := checkReportFlag(f.page, f.output); err != nil {
		return err
	}
	return f.settings.Check()
}

func (f *quadratureFlags) outputs() []string { return []string{f.output, f.page} }

// quadratureSettings completes the flags' settings for a step that has until the context's deadline.
func (a *app) quadratureSettings(limited context.Context, f quadratureFlags, fitting *step) quadrature.Settings {
	s := f.settings
	s.Threads = int(a.threads)
	s.TimeLimit = timeLeft(limited)
	s.Progress = fitting.progress
	if f.page != "" && s.Method == quadrature.Forward { // the other methods make no trials
		s.TrialSizes = chartSizes(s.Atoms)
	}
	return s
}

// chartSizes returns the smaller sizes that a page sets beside a model's own: a few halvings of it.
func chartSizes(atoms int) []int {
	const most = 4
	var sizes []int
	for n := atoms / 2; n > 0 && len(sizes) < most; n /= 2 {
		sizes = append(sizes, n)
	}
	return sizes
}
