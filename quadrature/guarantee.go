package quadrature

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/quadrature/internal/greedy"
)

const noGuarantee = "none"

// A guarantee gathers what a run's bounds depend on. They all follow from
//
//	J' - J* <= (1 - eta) (J - J*) + eta shortfall + eta^2 D^2 / 2,
//
// which every rule meets or beats (Jaggi, "Revisiting Frank-Wolfe", 2013).
type guarantee struct {
	diagonal  float64 // the largest K(v, v) so far
	shortfall float64 // the largest so far, times j + 1

	inside bool    // the target is known to lie in the hull
	margin float64 // the radius of a ball round it, within the candidates' span, that does too
}

// locate finds where a known measure lies in the hull of fixed candidates.
func (g *guarantee) locate(known *measureTarget, s GreedySettings) {
	var candidates register
	for _, v := range s.Candidates {
		candidates.enter(data.Row{Values: v})
	}
	room := s.Radius - known.measure.TotalVariation()
	g.inside = room >= 0 && s.Slack == 0 && s.Proposal == nil && !slices.ContainsFunc(known.measure.points, func(v []float64) bool {
		at, _ := candidates.lookUp(data.Row{Values: v})
		return at < 0
	})
	const most = 256 // more are slow to decompose, and rarely leave a margin
	q := len(candidates.rows)
	if !g.inside || room == 0 || q > most || greedy.Refits(s.Rule) || s.Rule == FixedStep {
		return
	}
	// A Hermitian A + iB has the eigenvalues of the real [A -B; B A].
	doubled := mat.NewSymDense(2*q, nil)
	for i, v := range candidates.rows {
		for j, w := range candidates.rows {
			value := known.kernel.Eval(v.Values, w.Values)
			if !allFinite([]float64{real(value), imag(value)}) {
				return
			}
			doubled.SetSym(i, j, real(value))
			doubled.SetSym(q+i, q+j, real(value))
			doubled.SetSym(i, q+j, -imag(value))
		}
	}
	var eigen mat.EigenSym
	if eigen.Factorize(doubled, false) {
		values := eigen.Values(nil)
		g.margin = room * math.Sqrt(max(values[0]-1e-12*values[2*q-1], 0)/float64(q))
	}
}

// observe looks at the candidates of step j before it is taken. An exact choice
// among all points would have a gap of at least J, if their hull held the target.
func (g *guarantee) observe(s *search, j int) {
	if g.diagonal = max(g.diagonal, slices.Max(s.diagonal)); s.fresh() {
		short := s.space.squaredNorm()/2 + s.objective() - s.gapTo(math.Sqrt(slices.Max(s.residual)))
		g.shortfall = max(g.shortfall, short*float64(j+1))
	}
}

// after returns the least bound that holds after so many steps.
func (g *guarantee) after(s *search, steps int) (bound float64, formula string, slack float64) {
	p, squared := float64(steps), 4*s.Radius*s.Radius*g.diagonal
	if slack = s.Slack; s.fresh() && slack == 0 {
		slack = g.shortfall / squared
	}
	if squared == 0 || s.Ridge > 0 || math.IsNaN(slack) {
		return math.Inf(1), noGuarantee, 0
	}
	bound = math.Inf(1)
	offer := func(applies bool, value float64, text string) {
		if applies && value < bound {
			bound, formula = value, text
		}
	}
	even, exact := s.Rule == Herding || s.Rule == EqualWeights, s.Rule == LineSearch || s.Rule == FullyCorrective
	offer(!even, 2*squared*(1+slack)/(p+2), "2 D^2 (1 + slack) / (p + 2)")
	offer(even, squared*(1+2*slack)*(1+math.Log(p))/(2*p), "D^2 (1 + 2 slack) (1 + log p) / (2 p)")
	offer(even && g.inside, squared/(2*p), "D^2 / (2 p)")
	share := g.margin * g.margin / squared
	offer(even && share > 0, squared/(8*share*p*p), "D^4 / (8 margin^2 p^2)")
	offer(exact && share > 0, s.space.squaredNorm()/2*math.Pow(1-share, p), "J_0 (1 - margin^2 / D^2)^p")
	return bound, formula, slack
}
