package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/cmd/internal/report"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
)

func addGrowFlags(command *cobra.Command, f *quadratureFlags) {
	s := &f.settings
	f.add(command, "the number of atoms (default: chosen on held-out rows)")
	addEncodingFlags(command, &f.read, &s.Scale)
	addClassFlags(command, &s.Positive, &s.Balanced, new(bool), &s.ClassWeights) // none is its default
	flags := command.Flags()
	flags.StringVar(&f.read.WeightColumn, "weight-column", "", "the `column` that holds each row's weight")
	option(command, "task", "task", "auto, classify or regress (default auto)",
		text(s.Task.UnmarshalText), "auto", "classify", "regress")
	option(command, "kernel", "spec", "the kernel of sections and waves, as for train (default gaussian)",
		text(s.Kernel.UnmarshalText), "gaussian", "l1", "l2", "poly")
	option(command, "method", "method", "forward, ukq, ekq or sir (default forward)",
		text(s.Method.UnmarshalText), "forward", "ukq", "ekq", "sir")
	option(command, "feature", "feature", "kernel, gaussian-derivative, relu, tanh, sigmoid or fourier "+
		"(default: kernel, and gaussian-derivative for the paper's methods)",
		optionalText(&s.Feature, (*model.Feature).UnmarshalText),
		"kernel", "gaussian-derivative", "relu", "tanh", "sigmoid", "fourier")
	option(command, "candidates", "count", "the number of candidates from which atoms are chosen", count(&s.Candidates))
	option(command, "ridge", "number",
		"the price of squared weights (default: chosen on held-out rows, and 1e-5 for the paper's methods)",
		positive(&s.Ridge))

	// These are for the paper's methods alone.
	option(command, "step", "rule",
		"the greedy rule of ukq and ekq: equal, fixed, herding, line-search, corrective, refit or forward",
		optionalText(&s.Rule, (*quadrature.Rule).UnmarshalText),
		"equal", "fixed", "herding", "line-search", "corrective", "refit", "forward")
	option(command, "proposal-width", "number",
		"the standard deviation of the candidates' parameters, for the paper's methods", positive(&s.ProposalWidth))
	option(command, "radius", "number",
		"the bound on the total variation under ukq and ekq, in the target's units", positive(&s.Radius))
	flags.BoolVar(&s.NoRefit, "no-refit", false, "keep the weights that the paper's methods give")
}

func (a *app) grow() *cobra.Command {
	var f quadratureFlags
	command := &cobra.Command{
		Use:   "grow DATA -o MODEL",
		Short: "Fit a model of a few atoms straight from a table",
		Long: `Fit a model of a few atoms straight from a table, with no SVM in between.

The default method selects atoms, fits their weights, and moves them. It picks their
width, the ridge and when to stop on held-out rows, and their number too unless --atoms
gives it. The other methods are those of Sonoda's paper.`,
		Example: `  kernwright grow data.csv -o model.kw --report grow.html
  kernwright grow data.csv --atoms 200 --feature relu -o model.kw
  kernwright grow sine.csv --atoms 32 --method ukq --no-refit -o model.kw`,
		Args:    arguments("DATA"),
		PreRunE: func(*cobra.Command, []string) error { return f.check() },
		RunE:    work(func(ctx context.Context, args []string) error { return a.runGrow(ctx, args[0], f) }),
	}
	addGrowFlags(command, &f)
	return command
}

func (a *app) runGrow(ctx context.Context, path string, f quadratureFlags) error {
	limited, cancel := f.limit.context(ctx)
	defer cancel()
	if err := a.prepareOutputs(f.outputs(), path, f.read.Labels); err != nil {
		return err
	}
	d, readSeconds, err := a.read(limited, path, f.read)
	if err != nil {
		return err
	}

	growing := a.begin("growing")
	m, grown, err := quadrature.Grow(ctx, d, a.quadratureSettings(limited, f, growing))
	fitSeconds := growing.end()
	if err != nil {
		return err
	}
	notes := a.tell(grown.Notes...)

	r := report.NewGrow(m, grown)
	r.Model = f.output
	r.Seconds = report.Seconds{Read: readSeconds, Fit: fitSeconds}
	r.Notes = append(a.spell(d.Notes()...), notes...)
	page := pageFile(f.page, func() report.Page { return r.Page(m, d) })
	if err := a.writeAll(ctx, outputFile{Path: f.output, Write: m.Write}, page); err != nil {
		return err
	}
	return a.show(r)
}
