package quadrature

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/quadrature/internal/greedy"
)

// A search is one greedy run. It minimises
//
//	J = (T - 2 Re sum_j conj(w_j) t(v_j) + <mu, mu>) / 2,
//
// where T is the target's squared norm, so it keeps t and h at its atoms.
type search struct {
	processor
	GreedySettings
	space     space
	rng       *rand.Rand
	guarantee guarantee
	stepper   stepper

	candidates
	seen    register
	atoms   [][]float64
	w, t, h [][]complex128 // by component, then by atom
}

// A stepper is a rule with its state.
type stepper interface {
	// step takes step j, and reports whether any candidate was of use. On fixed
	// candidates it brings their h up to date.
	step(ctx context.Context, j int) (moved bool, err error)
}

// candidates are the points of one step, with t and h at each.
type candidates struct {
	points           [][]float64
	diagonal         []float64
	target, embedded []vector
	residual         []float64 // |t - h|^2
}

func (p processor) newSearch(settings GreedySettings, spaceFor func(dim int) space) (*search, error) {
	settings.Steps, settings.Draws = cmp.Or(settings.Steps, 100), cmp.Or(settings.Draws, 500)
	s := &search{processor: p, GreedySettings: settings, rng: newRand(settings.Seed)}
	if s.points = s.Candidates; s.fresh() {
		s.points = s.Proposal.draw(s.rng, s.Draws)
	}
	if err := checkPoints(s.points); err != nil {
		return nil, fmt.Errorf("candidates: %w", err)
	}
	s.space = spaceFor(len(s.points[0]))
	switch {
	case greedy.Refits(s.Rule):
		s.stepper = &spanStepper{search: s}
	case s.Rule == FullyCorrective:
		s.stepper = &correctiveStepper{search: s}
	default:
		s.stepper = segmentStepper{s}
	}
	return s, nil
}

func (s *search) fresh() bool { return s.Proposal != nil }

// run takes the steps. After each it calls more, if that is not nil, and stops on false.
func (s *search) run(ctx context.Context, more func() bool) (*GreedyResult, error) {
	found, err := s.space.survey(ctx, s.points, true, nil)
	if err != nil {
		return nil, err
	}
	components := len(found.target)
	s.w, s.t, s.h = make([][]complex128, components), make([][]complex128, components), make([][]complex128, components)
	s.diagonal, s.target = found.diagonal, found.target
	s.clearEmbedded()
	s.measureResidual()

	r := &GreedyResult{Step: s.state()}
	r.Bound, r.Guarantee = math.Inf(1), noGuarantee
	rounding := 1e-16 * r.Gap
	for j := 1; j <= s.Steps; j++ {
		if s.Tolerance > 0 && r.Gap <= s.Tolerance || !s.fresh() && !greedy.Refits(s.Rule) && r.Gap <= rounding {
			r.Status = Converged
			break
		}
		s.guarantee.observe(s, j)
		moved, err := s.stepper.step(ctx, j)
		if err == nil && s.fresh() {
			err = s.redraw(ctx)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if !moved && !s.fresh() {
			r.Status = Converged
			break
		}
		s.measureResidual()
		r.Step = s.state()
		r.Bound, r.Guarantee, r.Slack = s.guarantee.after(s, j)
		if r.Path = append(r.Path, r.Step); !allFinite([]float64{r.TotalVariation, s.objective()}) {
			return nil, errNotFinite
		}
		if more != nil && !more() {
			break
		}
	}
	r.Measure = &Measure{s.atoms, s.w}
	return r, nil
}

func (s *search) clearEmbedded() {
	s.embedded = make([]vector, len(s.w))
	for o := range s.embedded {
		s.embedded[o] = newVector(len(s.points))
	}
}

func (s *search) redraw(ctx context.Context) error {
	points := s.Proposal.draw(s.rng, s.Draws)
	if err := checkPoints(append(points, s.points[0])); err != nil {
		return fmt.Errorf("the proposal: %w", err)
	}
	var mixes []mix
	for _, w := range s.w {
		mixes = append(mixes, mix{0, w})
	}
	found, err := s.space.survey(ctx, points, true, mixes)
	if err == nil && len(found.target) != len(s.w) {
		err = errNotFinite
	}
	s.candidates = candidates{points, found.diagonal, found.target, found.mixes, s.residual}
	return err
}

func (s *search) measureResidual() { s.residual = s.residualOf(s.residual, 1) }

// residualOf returns |t - keep h|^2 at the candidates, in dst's memory.
func (s *search) residualOf(dst []float64, keep float64) []float64 {
	dst = append(dst[:0], make([]float64, len(s.points))...)
	for o, t := range s.target {
		for i := range dst {
			dst[i] += square(t.at(i) - times(keep, s.embedded[o].at(i)))
		}
	}
	return dst
}

// objective returns J - T/2.
func (s *search) objective() (sum float64) {
	for o, w := range s.w {
		sum += real(inner(w, s.h[o]))/2 - real(inner(w, s.t[o]))
	}
	return sum
}

// gapTo returns the slope of J towards a corner at which |c| has the given size.
func (s *search) gapTo(size float64) float64 {
	gap := s.Radius * size
	for o, w := range s.w {
		gap -= real(inner(w, s.t[o]) - inner(w, s.h[o]))
	}
	return gap
}

func (s *search) state() Step {
	step := Step{
		Atoms: len(s.atoms), TotalVariation: (&Measure{s.atoms, s.w}).TotalVariation(),
		MMD: math.Sqrt(max(s.space.squaredNorm()+2*s.objective(), 0)), Gap: math.Inf(1),
	}
	if s.Radius > 0 {
		largest := slices.Max(s.residual)
		for j := range s.atoms {
			var residual float64
			for o := range s.w {
				residual += square(s.t[o][j] - s.h[o][j])
			}
			largest = max(largest, residual)
		}
		step.Gap = max(s.gapTo(math.Sqrt(largest)), 0)
	}
	return step
}

// adopt returns the index of candidate i among the atoms, where it is put with
// weight 0 if it is new. It must be the last point that the space was asked about.
func (s *search) adopt(i int) int {
	atom, isNew := s.seen.enter(data.Row{Values: s.points[i]})
	if isNew {
		s.space.keep()
		s.atoms = append(s.atoms, s.points[i])
		for o := range s.w {
			s.w[o], s.t[o], s.h[o] = append(s.w[o], 0), append(s.t[o], s.target[o].at(i)), append(s.h[o], s.embedded[o].at(i))
		}
	}
	return atom
}

// sectionsOf returns K(v, atom) at the candidates v, for the atoms from up to to.
func (s *search) sectionsOf(ctx context.Context, from, to int) ([]vector, error) {
	var mixes []mix
	for atom := from; atom < to; atom++ {
		mixes = append(mixes, mix{atom, []complex128{1}})
	}
	found, err := s.space.survey(ctx, s.points, false, mixes)
	return found.mixes, err
}

// direction returns the unit vector along t - keep h at candidate i.
func (s *search) direction(i int, keep float64) []complex128 {
	u := make([]complex128, len(s.w))
	for o := range u {
		u[o] = s.target[o].at(i) - times(keep, s.embedded[o].at(i))
	}
	size := length(u)
	if size == 0 {
		u[0], size = 1, 1
	}
	for o := range u {
		u[o] = times(1/size, u[o])
	}
	return u
}

func conjugates(z []complex128) []complex128 {
	c := make([]complex128, len(z))
	for i := range c {
		c[i] = cmplx.Conj(z[i])
	}
	return c
}
