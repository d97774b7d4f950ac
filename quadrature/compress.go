package quadrature

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// Compress returns a model of few atoms that answers as full does on rows like
// those of d, which need no labels. It keeps the kernel's family, the labels, the
// scaling and any probabilities.
//
// The model carries a certificate, from Settings.Certify or else from a part of d
// that is held out. If d is nil the fit is to the support vectors, and there is
// no certificate unless Settings.Certify gives the rows for one.
func Compress(ctx context.Context, full *model.Model, d *data.Dataset, settings Settings) (*model.Model, Report, error) {
	c := &compressor{Settings: settings.withDefaults(), full: full, meter: meter{tell: settings.Progress}}
	small, err := c.run(ctx, d)
	if err != nil {
		return nil, Report{}, err
	}
	slices.SortStableFunc(c.Trials, func(a, b Trial) int { return cmp.Compare(a.Atoms, b.Atoms) })
	return small, c.Report, nil
}

// A compressor holds what the fits of every size share.
type compressor struct {
	Settings
	Report
	meter
	full  *model.Model
	atoms int // of the full model
	rng   *rand.Rand
	risk  float64 // that a bound of one size fails

	rows    *rowSets
	teacher *teacher
	problem *distil.Problem
}

func (c *compressor) check(d *data.Dataset) error {
	switch {
	case c.full == nil:
		return errors.New("there is no model to compress")
	case (c.Atoms == 0) == (c.MaxLoss == 0):
		return errors.New("give either the number of atoms (--atoms) or the largest loss (--max-loss)")
	case c.MaxLoss >= 1 && c.full.Parts().Task != model.Regress:
		return fmt.Errorf("the largest loss is a share of the rows, so it must be below 1; for %v%%, give %v", c.MaxLoss, c.MaxLoss/100)
	case c.MaxLoss > 0 && (d == nil || d.Len() < fewestRows) && c.Certify == nil:
		return errors.New("the largest loss needs a certificate, and support vectors are no sample of the data; pass ten rows or more with --data")
	}
	return c.Check()
}

func (c *compressor) run(ctx context.Context, d *data.Dataset) (small *model.Model, err error) {
	if err := c.check(d); err != nil {
		return nil, err
	}
	deadline := c.deadline()
	c.atoms, _ = c.full.Parts().Expansion.Atoms.Dims()
	if c.Atoms > maxAtoms && c.Atoms < c.atoms {
		return nil, fmt.Errorf("a compressed model has at most %d atoms", maxAtoms)
	}
	unchanged := c.atoms <= max(c.Atoms, 1)
	switch p := c.full.Parts(); {
	case unchanged && p.Certificate != nil: // a new one would compare the model with itself
		c.warn("the model has only %s, so it is unchanged, and keeps its certificate", countAtoms(c.atoms))
		return c.full, nil
	case p.Training.AtomsBefore > 0:
		c.warn("the model is already compressed, so the loss is measured from it, not from the original of %d atoms; "+
			"for a bound on the whole loss, compress the original", p.Training.AtomsBefore)
	}
	c.rng, c.risk = newRand(c.Seed), 1-c.Confidence
	if c.MaxLoss > 0 {
		c.risk /= float64(len(c.ladder()))
	}
	if c.rows, err = c.splitRows(ctx, d); err != nil {
		return nil, err
	}
	if unchanged {
		c.warn("the model has only %s, so it is unchanged", countAtoms(c.atoms))
		return c.judge(ctx, c.full.Parts())
	}
	if c.problem, err = c.pose(ctx); err != nil {
		return nil, err
	}
	c.problem.Deadline = deadline

	if c.MaxLoss > 0 {
		small, err = c.search(ctx)
	} else {
		small, err = c.sized(ctx)
	}
	if err != nil {
		return nil, err
	}
	if c.problem.Late() {
		c.warn(hurried)
	}
	c.noteSize(small, c.Atoms, "the full model gives one answer on the fitted rows, so the small one is a constant; pass more varied rows with --data")
	return small, c.boundWorstCase(ctx, small)
}

// sized fits the size that was asked for, and then any survey.
func (c *compressor) sized(ctx context.Context) (*model.Model, error) {
	share := 1.0
	if len(c.TrialSizes) > 0 {
		share = 0.8
	}
	small, err := c.fit(ctx, c.Atoms, 1, share)
	for _, atoms := range c.TrialSizes {
		if err == nil && !c.problem.Late() {
			_, err = c.fit(ctx, atoms, surveyEffort, 0.5)
		}
	}
	return small, err
}

const hurried = "the time limit cut the fit short; with more time it would be better"

// surveyEffort is for sizes that only go on a chart.
const surveyEffort = 0.08

func smallerSizes(atoms int) (sizes []int) {
	for size := atoms / 2; size > 0 && len(sizes) < 4; size /= 2 {
		sizes = append(sizes, size)
	}
	return sizes
}

// fit returns a model of one size. It takes a share of the progress that is left.
func (c *compressor) fit(ctx context.Context, atoms int, effort, share float64) (*model.Model, error) {
	r, err := c.problem.Fit(ctx, atoms, effort, c.next(share))
	if err != nil {
		return nil, err
	}
	parts, err := c.teacher.student(ctx, r, c.problem.Train)
	if err != nil {
		return nil, err
	}
	return c.judge(ctx, parts)
}

// judge makes the model, with its certificate, and records it as a trial.
func (c *compressor) judge(ctx context.Context, parts model.Parts) (*model.Model, error) {
	m, err := model.New(parts)
	if err != nil {
		return nil, err
	}
	trial := Trial{Model: m}
	trial.Atoms, _ = parts.Expansion.Atoms.Dims()
	if c.rows.certify != nil {
		got, err := predictions(ctx, m, c.rows.certify, c.Threads)
		if err != nil {
			return nil, err
		}
		parts.Certificate = certify(c.full, c.rows.answers, got, c.risk)
		parts.Certificate.Confidence, parts.Certificate.TrainingRows, parts.Certificate.SupportVectors = c.Confidence, c.rows.training, c.rows.supportVectors
		trial.Loss = lossOf(parts.Certificate)
		trial.Model, err = model.New(parts)
		if err != nil {
			return nil, err
		}
	} else if c.problem != nil {
		held, err := c.teacher.compare(ctx, parts, c.problem.Held.X.Select(c.problem.Held.Rows))
		if err != nil {
			return nil, err
		}
		trial.Loss = lossOf(held)
	}
	c.Trials = append(c.Trials, trial)
	return trial.Model, nil
}

func lossOf(c *model.Certificate) float64 {
	if c.Deviation != nil {
		return c.RMSDeviation
	}
	return float64(c.Disagreements) / float64(c.Rows)
}

// boundWorstCase uses |f(x) - g(x)| <= MMD sqrt(K(x,x)) + |difference of the biases|.
func (c *compressor) boundWorstCase(ctx context.Context, small *model.Model) error {
	f, g := c.full.Parts(), small.Parts()
	k := f.Expansion.Kernel
	if f.Expansion.Feature != model.Section || !k.Base().ShiftInvariant() || k.Rate() != g.Expansion.Kernel.Rate() {
		return nil
	}
	a, b := byPairs(f), byPairs(g)
	distances, err := expansionMMD(ctx, a, b, c.Threads)
	if err != nil {
		return err
	}
	var bound float64
	for o, mmd := range distances {
		bound = max(bound, mmd*math.Sqrt(k.At(0))+math.Abs(a.Outputs[o].Bias-b.Outputs[o].Bias))
	}
	if f.Task == model.Regress {
		bound *= f.Target.Spread
	}
	c.WorstCase = &bound
	return nil
}

// byPairs returns a model's expansion with an output for each pair of its classes.
func byPairs(p model.Parts) model.Expansion {
	e := p.Expansion
	if !p.PerClass {
		return e
	}
	atoms, _ := e.Atoms.Dims()
	all := make([]int32, atoms)
	for j := range all {
		all[j] = int32(j)
	}
	e.Outputs = nil
	for i, first := range p.Expansion.Outputs {
		for _, second := range p.Expansion.Outputs[i+1:] {
			pair := model.Output{Bias: first.Bias - second.Bias, Atoms: all, Weights: make([]float64, atoms)}
			for j, atom := range first.Atoms {
				pair.Weights[atom] = first.Weights[j]
			}
			for j, atom := range second.Atoms {
				pair.Weights[atom] -= second.Weights[j]
			}
			e.Outputs = append(e.Outputs, pair)
		}
	}
	return e
}

// atomsAreRows reports whether an expansion's atoms are points of the data's space.
func atomsAreRows(e model.Expansion) bool {
	return e.Feature == model.Section && e.Kernel.Base() != kernel.Precomputed
}
