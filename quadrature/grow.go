package quadrature

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/learn/fit"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// Grow fits a regressor or a classifier of few atoms straight to the target of d,
// with no SVM in between. Its time and memory are linear in the rows.
func Grow(ctx context.Context, d *data.Dataset, settings Settings) (*model.Model, Report, error) {
	g := &grower{Settings: settings.withDefaults(), meter: meter{tell: settings.Progress}, deadline: settings.deadline()}
	if err := g.pose(d); err != nil {
		return nil, Report{}, err
	}
	grow := g.forward
	if g.Method != Forward {
		grow = g.byPaper
	}
	m, err := grow(ctx)
	if err != nil {
		return nil, Report{}, err
	}
	slices.SortStableFunc(g.Trials, func(a, b Trial) int { return cmp.Compare(a.Atoms, b.Atoms) })
	for i := 0; g.parts.Task == model.Regress && i < len(g.Path); i++ {
		g.Path[i] *= g.parts.Target.Spread
	}
	g.noteSize(m, g.Atoms, "no atom explains any of the target, so the model is a constant")
	return m, g.Report, nil
}

// A grower holds what the methods share.
type grower struct {
	Settings
	Report
	meter
	deadline time.Time
	rng      *rand.Rand

	problem *fit.Problem
	parts   model.Parts // all but the expansion
	feature model.Feature
	// y holds so many targets for each row: the standardised number, or 1 for
	// the row's class and 0 for the others.
	y       []float64
	outputs int
}

func (g *grower) pose(d *data.Dataset) (err error) {
	switch err := g.Check(); {
	case err != nil:
		return err
	case g.Feature != nil && (*g.Feature < model.Section || *g.Feature > model.Fourier):
		return fmt.Errorf("unknown feature %v", *g.Feature)
	case g.Task < model.AutoTask || g.Task > model.Novelty:
		return fmt.Errorf("unknown task %v", g.Task)
	case g.Task == model.Novelty:
		return errors.New("a grown model needs a target; for novelty, train a model and compress it")
	case g.Kernel.Base() == kernel.Precomputed:
		return errors.New("atoms cannot be grown on a precomputed kernel; train a model and compress it")
	case g.Method == Forward && g.Atoms > maxAtoms:
		return fmt.Errorf("a grown model has at most %d atoms", maxAtoms)
	}
	p, err := fit.Pose(d, fit.Settings{
		Kernel: g.Kernel, Task: g.Task, Scale: g.Scale, ClassWeights: g.ClassWeights, Balanced: g.Balanced, Positive: g.Positive, Seed: g.Seed,
	}, fit.Given{})
	if err != nil {
		return err
	}
	if g.Kernel, err = p.Rated(g.Kernel); err != nil {
		return err
	}
	g.problem, g.Notes, g.rng = p, slices.Clone(p.Notes), newRand(g.Seed)
	if g.Feature != nil {
		g.feature = *g.Feature
	} else if g.Method != Forward {
		g.feature = model.GaussianDerivative
	}
	g.parts = model.Parts{
		Task: p.Task, Encoding: p.Encoding, Labels: p.Labels, Positive: p.Positive, PerClass: len(p.Labels) > 2,
		Training: model.Training{Method: g.Method.String(), Rows: p.Data.Len()},
	}

	g.outputs = max(len(p.Labels), 1)
	g.y = make([]float64, p.Data.Len()*g.outputs)
	for row, class := range p.Class {
		g.y[row*g.outputs+class] = 1
	}
	if p.Task == model.Regress {
		if g.parts.Target, err = data.FitScaler(p.Y, data.Standard); err != nil {
			return fmt.Errorf("%s: %w", d.Name(), err)
		}
		for row, y := range p.Y {
			g.y[row] = g.parts.Target.Apply(y)
		}
	}
	return nil
}

// assemble returns the model of an expansion that has an output for each target.
func (g *grower) assemble(e model.Expansion, calibration *model.Calibration) (*model.Model, error) {
	parts := g.parts
	parts.Expansion, parts.Calibration = e, calibration
	parts.Expansion.Outputs = forLabels(e.Outputs, len(parts.Labels))
	if e.Feature != model.Section {
		parts.Expansion.Kernel = kernel.Kernel{}
	}
	return model.New(parts)
}

// forLabels turns one output for each label into those of a model: their difference
// for two labels, and none for one. The outputs must list the same atoms.
func forLabels(outputs []model.Output, labels int) []model.Output {
	if labels == 1 {
		return nil
	}
	if labels != 2 {
		return outputs
	}
	less := func(a, b []float64) (difference []float64) {
		for j := range a {
			difference = append(difference, a[j]-b[j])
		}
		return difference
	}
	a, b := outputs[0], outputs[1]
	return []model.Output{{Bias: a.Bias - b.Bias, Atoms: a.Atoms, Weights: less(a.Weights, b.Weights), Sines: less(a.Sines, b.Sines)}}
}

// heldLoss returns the share of m's wrong labels on some rows, or its root mean square
// error. The rows count by their weights, as they do in the fit.
func (g *grower) heldLoss(ctx context.Context, m *model.Model, rows []int) (float64, error) {
	rows = slices.Sorted(slices.Values(rows))
	held, err := g.problem.Data.Select(rows)
	if err != nil {
		return 0, err
	}
	answers, err := predictions(ctx, m, held, g.Threads)
	if err != nil {
		return 0, err
	}
	errs := make([]float64, len(rows))
	for i, row := range rows {
		if g.parts.Task == model.Regress {
			errs[i] = answers[i].Value - g.problem.Y[row]
		} else if answers[i].Label != g.parts.Labels[g.problem.Class[row]] {
			errs[i] = 1
		}
	}
	if weights := g.problem.RowWeights(); weights != nil {
		var mean float64
		for _, row := range rows {
			mean += weights[row] / float64(len(rows))
		}
		for i, row := range rows {
			errs[i] *= math.Sqrt(weights[row] / mean)
		}
	}
	if g.parts.Task == model.Regress {
		return rootMeanSquare(errs), nil
	}
	return math.Pow(rootMeanSquare(errs), 2), nil
}

// chooseSize doubles the size until that has twice failed to lower the held-out
// loss by 2%, and returns the last that did. The function try fits one size.
func (g *grower) chooseSize(rows int, try func(atoms int) (loss float64, err error)) (int, error) {
	best, least := 1, math.Inf(1)
	for atoms := 1; atoms <= max(min(rows/2, 1024), 1) && atoms <= 4*max(best, 8); atoms *= 2 {
		if atoms > 1 && !g.deadline.IsZero() && time.Now().After(g.deadline) {
			g.warn("the time limit ended the search for a size")
			break
		}
		loss, err := try(atoms)
		if err != nil {
			return 0, err
		}
		if loss < 0.98*least {
			best, least = atoms, loss
		}
	}
	g.note("chose %s on held-out rows; --atoms overrides", countAtoms(best))
	return best, nil
}

// holdOut returns the rows in random order, less a tenth that is drawn evenly from
// the classes, or a fifth if they are few. With under ten rows both parts have them all.
// A class too small to spare a row has one in both, or ignoring it would look best.
func (g *grower) holdOut() (train, held []int) {
	n := g.problem.Data.Len()
	order := g.rng.Perm(n)
	if n < fewestRows {
		return order, order
	}
	oneIn, seen := max(5, min(n/400, 10), n/10_000), make([]int, g.outputs)
	for _, row := range order {
		class := 0
		if g.problem.Class != nil {
			class = g.problem.Class[row]
		}
		if seen[class]++; seen[class]%oneIn == 0 {
			held = append(held, row)
		} else {
			train = append(train, row)
		}
	}
	if held == nil { // every class is tiny
		return train, train
	}
	for _, row := range train {
		if g.problem.Class != nil && seen[g.problem.Class[row]] < oneIn {
			held, seen[g.problem.Class[row]] = slices.Insert(held, 0, row), oneIn
		}
	}
	return train, held
}
