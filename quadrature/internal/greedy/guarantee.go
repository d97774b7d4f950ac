package greedy

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/learn/distinct"
	"github.com/kernwright/kernwright/quadrature/internal/cplx"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
)

const (
	noGuarantee = "none"

	// maxMarginCandidates bounds the search for a margin. More are slow to decompose, and rarely leave one.
	maxMarginCandidates = 256
	// eigenvalueRounding is the share of the largest eigenvalue by which the smallest may be wrong.
	eigenvalueRounding = 1e-12
)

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

// A bound limits J - J*.
type bound struct {
	value   float64
	formula string
	slack   float64
}

// newGuarantee finds where a known target lies in the hull of fixed candidates.
func newGuarantee(settings Settings) *guarantee {
	if settings.Target == nil || settings.Target.Known == nil || settings.Proposal != nil || settings.Slack != 0 {
		return &guarantee{}
	}
	var candidates distinct.Set
	for _, v := range settings.Candidates {
		candidates.Add(rows.Row{Values: v})
	}
	target := settings.Target.Known
	room := settings.Radius - target.TotalVariation()
	isNoCandidate := func(v []float64) bool { return !candidates.Has(rows.Row{Values: v}) }
	g := &guarantee{inside: room >= 0 && !slices.ContainsFunc(target.Points, isNoCandidate)}

	q := len(candidates.Rows())
	usesMargin := !Refits(settings.Rule) && settings.Rule != FixedStep
	if g.inside && usesMargin && room > 0 && q <= maxMarginCandidates {
		g.margin = room * math.Sqrt(leastEigenvalue(settings.Target.Kernel, candidates.Rows())/float64(q))
	}
	return g
}

// leastEigenvalue bounds the eigenvalues of the points' kernel matrix from below. It is 0 on any doubt.
func leastEigenvalue(k measure.Kernel, points []rows.Row) float64 {
	// A Hermitian A + iB has the eigenvalues of the real [A -B; B A].
	q := len(points)
	doubled := mat.NewSymDense(2*q, nil)
	for i, v := range points {
		for j, w := range points {
			value := k.Eval(v.Values, w.Values)
			if !cplx.Finite(value) {
				return 0
			}
			doubled.SetSym(i, j, real(value))
			doubled.SetSym(q+i, q+j, real(value))
			doubled.SetSym(i, q+j, -imag(value))
		}
	}
	var eigen mat.EigenSym
	if ok := eigen.Factorize(doubled, false); !ok {
		return 0
	}
	rising := eigen.Values(nil)
	return max(rising[0]-eigenvalueRounding*rising[2*q-1], 0)
}

// observe looks at the candidates of step j before it is taken. An exact choice
// among all points would have a gap of at least J, if their hull held the target.
func (g *guarantee) observe(s *search, j int) {
	g.diagonal = max(g.diagonal, slices.Max(s.candidates.diagonal))
	if s.redraws() {
		shortfall := s.space.squaredNorm()/2 + s.objective() - s.gapTo(slices.Max(s.candidates.residuals))
		g.shortfall = max(g.shortfall, shortfall*float64(j+1))
	}
}

// after returns the least bound that holds after so many steps.
func (g *guarantee) after(s *search, steps int) bound {
	settings := &s.settings
	p := float64(steps)
	d2 := 4 * settings.Radius * settings.Radius * g.diagonal // the hull's squared diameter
	slack := settings.Slack
	if s.redraws() && slack == 0 {
		slack = g.shortfall / d2
	}
	if d2 == 0 || settings.Ridge > 0 || math.IsNaN(slack) {
		return bound{value: math.Inf(1), formula: noGuarantee}
	}

	least := bound{value: math.Inf(1), slack: slack}
	consider := func(applies bool, value float64, formula string) {
		if applies && value < least.value {
			least.value = value
			least.formula = formula
		}
	}
	equalSteps := settings.Rule == Herding || settings.Rule == EqualWeights
	bestSteps := settings.Rule == LineSearch || settings.Rule == FullyCorrective
	share := g.margin * g.margin / d2
	consider(!equalSteps, 2*d2*(1+slack)/(p+2), "2 D^2 (1 + slack) / (p + 2)")
	consider(equalSteps, d2*(1+2*slack)*(1+math.Log(p))/(2*p), "D^2 (1 + 2 slack) (1 + log p) / (2 p)")
	consider(equalSteps && g.inside, d2/(2*p), "D^2 / (2 p)")
	consider(equalSteps && share > 0, d2/(8*share*p*p), "D^4 / (8 margin^2 p^2)")
	consider(bestSteps && share > 0, s.space.squaredNorm()/2*math.Pow(1-share, p), "J_0 (1 - margin^2 / D^2)^p")
	return least
}
