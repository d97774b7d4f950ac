package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/internal/format/atomicfile"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
)

func (a *app) grow() *cobra.Command {
	var f fittingFlags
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
		RunE:    work(func(ctx context.Context, args []string) error { return a.runGrow(ctx, args[0], &f) }),
	}
	flags, s := command.Flags(), &f.settings
	addReadFlags(command, &f.read)
	addEncodingFlags(command, &f.read, &s.Scale)
	addClassFlags(command, &s.Positive, &s.Balanced, &s.ClassWeights)
	f.add(command, "the number of atoms (default: chosen on held-out rows)")
	flags.StringVar(&f.read.WeightColumn, "weight-column", "", "the `column` that holds each row's weight")
	option(command, "task", "task", "auto, classify or regress (default auto)", text(s.Task.UnmarshalText), "auto", "classify", "regress")
	option(command, "kernel", "spec", "the kernel of sections and waves, as for train (default gaussian)", text(s.Kernel.UnmarshalText), "gaussian", "l1", "l2", "poly")

	option(command, "method", "method", "forward, ukq, ekq or sir (default forward)", text(s.Method.UnmarshalText), "forward", "ukq", "ekq", "sir")
	option(command, "feature", "feature", "kernel, gaussian-derivative, relu, tanh, sigmoid or fourier (default: kernel, and gaussian-derivative for the paper's methods)",
		func(name string) error {
			s.Feature = new(model.Feature)
			return s.Feature.UnmarshalText([]byte(name))
		}, "kernel", "gaussian-derivative", "relu", "tanh", "sigmoid", "fourier")
	option(command, "step", "rule", "the greedy rule of ukq and ekq: equal, fixed, herding, line-search, corrective, refit or forward",
		func(name string) error {
			s.Rule = new(quadrature.Rule)
			return s.Rule.UnmarshalText([]byte(name))
		}, "equal", "fixed", "herding", "line-search", "corrective", "refit", "forward")
	option(command, "candidates", "count", "the number of candidates from which atoms are chosen", count(&s.Candidates))
	option(command, "ridge", "number", "the price of squared weights (default: chosen on held-out rows, and 1e-5 for the paper's methods)", positive(&s.Ridge))
	option(command, "proposal-width", "number", "the standard deviation of the candidates' parameters, for the paper's methods", positive(&s.ProposalWidth))
	option(command, "radius", "number", "the bound on the total variation under ukq and ekq, in the target's units", positive(&s.Radius))
	flags.BoolVar(&s.NoRefit, "no-refit", false, "keep the weights that the paper's methods give")
	return command
}

func (a *app) runGrow(ctx context.Context, path string, f *fittingFlags) error {
	limited, cancel := f.limit.context(ctx)
	defer cancel()
	if err := a.checkFitting(f, path); err != nil {
		return err
	}
	d, readSeconds, err := a.read(limited, path, f.read)
	if err != nil {
		return err
	}
	settings, finish := a.fitting(limited, f, "growing")
	m, result, err := quadrature.Grow(ctx, d, settings)
	fitSeconds := finish()
	if err != nil {
		return err
	}
	a.notes(a.lines(result.Notes))
	if err := m.Save(ctx, f.output); err != nil {
		return err
	}

	r := growReport{
		summary: summarise(m), Path: make([]growStep, len(result.Path)), Trials: make([]sizeTrial, len(result.Trials)), Model: f.output,
		Seconds: seconds{Read: readSeconds, Fit: fitSeconds}, Notes: slices.Concat(a.lines(d.Notes()), a.lines(result.Notes)),
	}
	for i, rmse := range result.Path {
		r.Path[i] = growStep{i + 1, rmse}
	}
	for i, trial := range result.Trials {
		r.Trials[i] = sizeTrial{trial.Atoms, trial.Loss}
	}
	if f.report != "" {
		if err := atomicfile.Write(ctx, f.report, r.page(m, d).Write); err != nil {
			return err
		}
	}
	return a.print(r)
}

type growReport struct {
	summary
	Path    []growStep  `json:"path"`
	Trials  []sizeTrial `json:"trials"`
	Model   string      `json:"model"`
	Seconds seconds     `json:"seconds"`
	Notes   []string    `json:"notes,omitempty"`
}

type growStep struct {
	Atoms     int     `json:"atoms"`
	TrainRMSE float64 `json:"train_rmse"`
}

type sizeTrial struct {
	Atoms int     `json:"atoms"`
	Loss  float64 `json:"loss"`
}

// heldOut returns the trial of the model's size, if there was one.
func (r growReport) heldOut() (name string, loss float64, ok bool) {
	if name = "held-out error rate"; r.Task == model.Regress {
		name = "held-out RMSE"
	}
	if at := slices.IndexFunc(r.Trials, func(t sizeTrial) bool { return t.Atoms == r.Atoms }); at >= 0 {
		return name, r.Trials[at].Loss, true
	}
	return name, 0, false
}

func (r growReport) write(t *table) {
	r.summary.write(t)
	if len(r.Path) > 0 && r.Task == model.Regress {
		t.row("training RMSE\t%.5g", r.Path[len(r.Path)-1].TrainRMSE)
	}
	if name, loss, ok := r.heldOut(); ok {
		t.row("%s\t%.5g (a little optimistic, as those rows made the choices)", name, loss)
	}
	t.row("time\t%.2f s to read, %.2f s to fit", r.Seconds.Read, r.Seconds.Fit)
	t.row("model\t%s", r.Model)
}
