package greedy

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/learn/distinct"
	"github.com/kernwright/kernwright/quadrature/internal/cplx"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
	"github.com/kernwright/kernwright/quadrature/internal/random"
)

// A search is the state that all rules share.
type search struct {
	settings Settings
	space    Space
	ops      *simd.Ops[float64]
	rng      *rand.Rand

	mu    *measure.Measure
	atoms distinct.Set   // mu's points
	t, h  [][]complex128 // by component, and then by atom

	candidates candidates
}

// candidates are the points that a step chooses from.
type candidates struct {
	points    [][]float64
	diagonal  []float64     // K(v, v)
	t, h      []cplx.Vector // by component
	residuals []float64     // |t - h|^2
}

func newSearch(ctx context.Context, host gram.Host, space Space, settings Settings) (*search, error) {
	rng := random.New(settings.Seed)
	points, err := firstCandidates(settings, rng)
	if err != nil {
		return nil, err
	}
	found, err := space.evaluate(ctx, points, nil)
	if err != nil {
		return nil, err
	}
	components := len(found.target)
	s := &search{
		settings:   settings,
		space:      space,
		ops:        host.ISA.Double,
		rng:        rng,
		mu:         &measure.Measure{Weights: make([][]complex128, components)},
		t:          make([][]complex128, components),
		h:          make([][]complex128, components),
		candidates: candidates{points: points, diagonal: found.diagonal, t: found.target},
	}
	s.candidates.clearH()
	s.updateResiduals()
	return s, nil
}

// redraws reports whether each step has fresh candidates.
func (s *search) redraws() bool { return s.settings.Proposal != nil }

// redraw replaces the candidates.
func (s *search) redraw(ctx context.Context) error {
	c := &s.candidates
	points := random.Points(s.settings.Proposal, s.rng, s.settings.Draws)
	if err := checkCandidates(append(points, c.points[0])); err != nil { // they must match the old ones in length
		return err
	}
	var components []combination
	for _, w := range s.mu.Weights {
		components = append(components, combination{weights: w})
	}
	found, err := s.space.evaluate(ctx, points, components)
	if err != nil {
		return err
	}
	if len(found.target) != len(components) {
		return measure.ErrNotFinite
	}
	c.points = points
	c.diagonal = found.diagonal
	c.t = found.target
	c.h = found.embeddings
	return nil
}

func (c *candidates) clearH() {
	c.h = make([]cplx.Vector, len(c.t))
	for o := range c.h {
		c.h[o] = cplx.NewVector(len(c.points))
	}
}

func (s *search) updateResiduals() {
	c := &s.candidates
	c.residuals = c.shrunkResiduals(c.residuals, 1)
}

// shrunkResiduals returns |t - keep h|^2 at the candidates, in dst's memory.
func (c *candidates) shrunkResiduals(dst []float64, keep float64) []float64 {
	dst = append(dst[:0], make([]float64, len(c.points))...)
	for o, t := range c.t {
		for i := range dst {
			dst[i] += cplx.Abs2(t.At(i) - cplx.Scale(keep, c.h[o].At(i)))
		}
	}
	return dst
}

// direction returns the unit vector along t - keep h at candidate i.
func (c *candidates) direction(i int, keep float64) []complex128 {
	u := make([]complex128, len(c.t))
	for o := range u {
		u[o] = c.t[o].At(i) - cplx.Scale(keep, c.h[o].At(i))
	}
	size := cplx.Norm(u)
	if size == 0 { // any direction will do
		u[0] = 1
		return u
	}
	for o := range u {
		u[o] = cplx.Scale(1/size, u[o])
	}
	return u
}

// objective returns J - T/2.
func (s *search) objective() float64 {
	var sum float64
	for o, w := range s.mu.Weights {
		sum += real(cplx.Dot(w, s.h[o]))/2 - real(cplx.Dot(w, s.t[o]))
	}
	return sum
}

// gapTo returns the rate at which J falls towards a corner where |t - h|^2 is the given residual.
func (s *search) gapTo(residual float64) float64 {
	gap := s.settings.Radius * math.Sqrt(residual)
	for o, w := range s.mu.Weights {
		gap -= real(cplx.Dot(w, s.t[o]) - cplx.Dot(w, s.h[o]))
	}
	return gap
}

// gap returns the duality gap in the hull of the atoms and the candidates.
func (s *search) gap() float64 {
	if s.settings.Radius == 0 {
		return math.Inf(1)
	}
	largest := slices.Max(s.candidates.residuals)
	for j := range s.mu.Points {
		var residual float64
		for o := range s.t {
			residual += cplx.Abs2(s.t[o][j] - s.h[o][j])
		}
		largest = max(largest, residual)
	}
	return max(s.gapTo(largest), 0)
}

// state returns the current step, as yet without a bound.
func (s *search) state() Step {
	return Step{
		Atoms:          s.mu.Len(),
		TotalVariation: s.mu.TotalVariation(),
		MMD:            math.Sqrt(max(s.space.squaredNorm()+2*s.objective(), 0)),
		Gap:            s.gap(),
		Bound:          math.Inf(1),
	}
}

// addAtom returns the index of candidate i among the atoms, to which it is added with
// weight 0 if it is new. It must be the point of the space's last kernelRow.
func (s *search) addAtom(i int) int {
	c := &s.candidates
	atom, isNew := s.atoms.Add(rows.Row{Values: c.points[i]})
	if !isNew {
		return atom
	}
	s.space.keepLast()
	s.mu.Append(c.points[i])
	for o := range s.t {
		s.t[o] = append(s.t[o], c.t[o].At(i))
		s.h[o] = append(s.h[o], c.h[o].At(i))
	}
	return atom
}

// sections returns K(v, atom) at the candidates v, for the atoms from up to to.
func (s *search) sections(ctx context.Context, from, to int) ([]cplx.Vector, error) {
	var singles []combination
	for atom := from; atom < to; atom++ {
		singles = append(singles, combination{first: atom, weights: []complex128{1}})
	}
	return s.space.embed(ctx, s.candidates.points, singles)
}
