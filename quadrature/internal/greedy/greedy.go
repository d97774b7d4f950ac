// Package greedy builds a measure close to a target, one atom a step. With t the
// target's embedding and T its squared norm, it minimises half the squared MMD,
//
//	J = (T - 2 Re sum_j conj(w_j) t(v_j) + <mu, mu>) / 2.
//
// A search keeps t, and the embedding h of its own measure mu, at the atoms and at
// the candidates. A [Space] computes those, and a stepper applies the [Rule].
package greedy

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
	"github.com/kernwright/kernwright/quadrature/internal/random"
)

// Settings steer [Run]. Package quadrature describes those down to Seed.
type Settings struct {
	Rule       Rule
	Steps      int
	Candidates [][]float64
	Proposal   random.Proposal
	Draws      int
	Radius     float64
	Ridge      float64
	Tolerance  float64
	Slack      float64
	Seed       uint64

	// Target may be nil. If its atoms are known, the bounds are sharper.
	Target *measure.Target
	// AfterStep, if it is not nil, gets the measure after each step, and says whether to go on.
	// Later steps change the measure.
	AfterStep func(mu *measure.Measure) bool
}

// Check says which setting, if any, is out of range or does not suit the rule.
func (s Settings) Check() error {
	for _, x := range []float64{float64(s.Steps), float64(s.Draws), s.Radius, s.Ridge, s.Tolerance, s.Slack} {
		if x < 0 || !number.Finite(x) {
			return diag.Errorf(
				"the steps, draws, radius, ridge, tolerance and slack must be finite and not negative, unlike %v", x)
		}
	}
	switch {
	case !Known(s.Rule):
		return diag.Errorf("unknown rule %v", s.Rule)
	case (len(s.Candidates) == 0) == (s.Proposal == nil):
		return diag.Errorf("give either candidates or a proposal")
	case s.Radius == 0 && !Refits(s.Rule):
		return diag.Errorf("the rule %v needs a radius", s.Rule).
			Advise("set %v", diag.Radius).
			Advise("use a rule that refits")
	case s.Ridge > 0 && !Refits(s.Rule):
		return diag.Errorf("the rule %v takes no ridge", s.Rule).
			Advise("pass its points to Refit afterwards")
	}
	return nil
}

const (
	defaultSteps = 100
	defaultDraws = 500

	// roundingGap is the share of the first gap below which a gap is only rounding.
	roundingGap = 1e-16
)

// ErrBadCandidates marks the error of candidates that are not finite, or differ in length.
var ErrBadCandidates = errors.New("bad candidates")

// A Step is the state after a step.
type Step struct {
	Atoms          int
	TotalVariation float64
	MMD            float64
	Gap            float64
	Bound          float64
}

// A Result is the measure that a search ended on.
type Result struct {
	Measure   *measure.Measure
	Converged bool
	Last      Step
	Path      []Step
	// Guarantee is the formula of the last bound, and Slack the inexactness that it allows for.
	Guarantee string
	Slack     float64
}

// A stepper is a rule with its state.
type stepper interface {
	// step takes step j, counted from 1, and reports whether any candidate was of
	// use. On fixed candidates it brings their h up to date.
	step(ctx context.Context, j int) (moved bool, err error)
}

// Run searches in a space that has no atoms yet. The settings must pass [Settings.Check].
func Run(ctx context.Context, host gram.Host, space Space, settings Settings) (*Result, error) {
	settings.Steps = cmp.Or(settings.Steps, defaultSteps)
	settings.Draws = cmp.Or(settings.Draws, defaultDraws)
	s, err := newSearch(ctx, host, space, settings)
	if err != nil {
		return nil, err
	}
	rule := newStepper(s)
	bounds := newGuarantee(settings)

	result := &Result{Measure: s.mu, Last: s.state(), Guarantee: noGuarantee}
	firstGap := result.Last.Gap
	for j := 1; j <= settings.Steps; j++ {
		if s.closeEnough(result.Last.Gap, firstGap) {
			result.Converged = true
			break
		}
		bounds.observe(s, j)
		moved, err := rule.step(ctx, j)
		if err == nil && s.redraws() {
			err = s.redraw(ctx)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if !moved && !s.redraws() {
			result.Converged = true
			break
		}
		s.updateResiduals()
		result.record(s.state(), bounds.after(s, j))
		if !number.AllFinite(result.Last.TotalVariation, s.objective()) {
			return nil, measure.ErrNotFinite
		}
		if settings.AfterStep != nil && !settings.AfterStep(s.mu) {
			break
		}
	}
	return result, nil
}

func newStepper(s *search) stepper {
	switch {
	case Refits(s.settings.Rule):
		return newRefitStepper(s)
	case s.settings.Rule == FullyCorrective:
		return newCorrectiveStepper(s)
	default:
		return frankWolfeStepper{search: s}
	}
}

// closeEnough reports whether the gap is within the tolerance or, in a fixed hull, within rounding.
func (s *search) closeEnough(gap, firstGap float64) bool {
	if s.settings.Tolerance > 0 && gap <= s.settings.Tolerance {
		return true
	}
	return !s.redraws() && !Refits(s.settings.Rule) && gap <= roundingGap*firstGap
}

func (r *Result) record(step Step, b bound) {
	step.Bound = b.value
	r.Last = step
	r.Path = append(r.Path, step)
	r.Guarantee = b.formula
	r.Slack = b.slack
}

// firstCandidates returns the fixed candidates, or else the first draw.
func firstCandidates(settings Settings, rng *rand.Rand) ([][]float64, error) {
	points := settings.Candidates
	if settings.Proposal != nil {
		points = random.Points(settings.Proposal, rng, settings.Draws)
	}
	return points, checkCandidates(points)
}

func checkCandidates(points [][]float64) error {
	if err := measure.CheckPoints(points); err != nil {
		return diag.Errorf("%w: %w", ErrBadCandidates, err)
	}
	return nil
}
