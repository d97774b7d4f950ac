package quadrature_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
)

var rules = []quadrature.Rule{
	quadrature.ForwardSelection, quadrature.GreedyRefit, quadrature.FullyCorrective,
	quadrature.LineSearch, quadrature.FixedStep, quadrature.Herding, quadrature.EqualWeights,
}

func half(mmd float64) float64 { return mmd * mmd / 2 }

// A hidden target is known only by its methods, as a user's own is.
type hidden struct {
	quadrature.Target
	norm float64
}

func (h hidden) SquaredNorm() float64 { return h.norm }

func TestBoundsHoldAtEveryStep(t *testing.T) {
	guarantees := map[string]bool{}
	for seed := range uint64(24) {
		rng := testkit.Rand(seed)
		k := []quadrature.Kernel{realKernel("gaussian,rate=2"), twisted(1), realKernel("l1,depth=2"), realKernel("poly,degree=3,offset=1,rate=0.2")}[seed%4]
		candidates := normalPoints(rng, []int{8, 8, 60}[seed%3], 2, 2)
		mu := randomMeasure(rng, candidates[:5], 1+int(seed/12), seed%2 == 1)
		target, radius := testkit.Must(quadrature.MeasureTarget(t.Context(), k, mu)), mu.TotalVariation()*[]float64{1, 2}[seed/4%2]
		for _, rule := range rules {
			settings := quadrature.GreedySettings{Rule: rule, Steps: 300, Candidates: candidates, Radius: radius}
			if seed%6 == 5 {
				settings.Candidates, settings.Proposal, settings.Draws, settings.Steps = nil, quadrature.Normal(2, 2), 4, 40
			}
			r, name := testkit.Must(quadrature.Greedy(t.Context(), target, settings)), fmt.Sprintf("seed %d, %v", seed, rule)
			rounding := 1e-12 * target.SquaredNorm() * (1 + r.TotalVariation)
			for j, step := range r.Path {
				if J := half(step.MMD); !(J <= step.Bound+rounding) || math.IsInf(step.Bound, 0) || settings.Proposal == nil && J > step.Gap+rounding {
					t.Fatalf("%s, step %d: J = %g, with the bound %g and the gap %g", name, j+1, J, step.Bound, step.Gap)
				}
				if rule >= quadrature.FullyCorrective && step.TotalVariation > radius*(1+1e-9) {
					t.Fatalf("%s, step %d: total variation %g, beyond the radius %g", name, j+1, step.TotalVariation, radius)
				}
				if j > 0 && rule <= quadrature.LineSearch && half(step.MMD) > half(r.Path[j-1].MMD)+rounding {
					t.Fatalf("%s, step %d: the error rose from %g to %g", name, j+1, r.Path[j-1].MMD, step.MMD)
				}
			}
			testkit.Near(t, name+": J", half(r.MMD), half(testkit.Must(quadrature.MMD(t.Context(), k, mu, r.Measure))), 1e3*rounding)
			if rule <= quadrature.GreedyRefit && settings.Proposal == nil && (r.Status != quadrature.Converged || half(r.MMD) > 1e3*rounding) {
				t.Errorf("%s: %v at an MMD of %g", name, r.Status, r.MMD)
			}
			guarantees[r.Guarantee] = true
		}
	}
	if len(guarantees) != 5 {
		t.Errorf("the problems met only the bounds %v", guarantees)
	}
}

// The first step of each rule is plain, so this compares a later one with a search over all choices.
func TestEachRuleTakesItsOwnBestAtom(t *testing.T) {
	if testing.Short() {
		t.Skip("takes many runs")
	}
	rng, k := testkit.Rand(3), quadrature.Func(func(v, w []float64) complex128 {
		return twisted(0.4).Eval(v, w) * complex((1+v[1]*v[1])*(1+w[1]*w[1]), 0)
	})
	candidates, mu := normalPoints(rng, 25, 2, 1), randomMeasure(rng, normalPoints(rng, 30, 2, 1), 1, true)
	target, radius := testkit.Must(quadrature.MeasureTarget(t.Context(), k, mu)), 3.0
	for _, rule := range rules {
		for steps := 1; steps < 5; steps++ {
			run := func(steps int) *quadrature.GreedyResult {
				return testkit.Must(quadrature.Greedy(t.Context(), target, quadrature.GreedySettings{Rule: rule, Steps: steps, Candidates: candidates, Radius: radius}))
			}
			before, after := run(steps).Measure, run(steps+1)
			moved := func(v []float64, phase, eta float64) float64 {
				weights := []complex128{cmplx.Rect(eta*radius, phase)}
				for j := range before.Len() {
					weights = append(weights, complex(1-eta, 0)*before.Weight(j)[0])
				}
				nu := testkit.Must(quadrature.NewMeasure(append([][]float64{v}, before.Points()...), weights))
				return math.Sqrt(target.SquaredNorm() + real(slowInner(k, nu, nu)-2*slowInner(k, nu, mu)))
			}
			refitted := func(v []float64) float64 {
				nu := testkit.Must(quadrature.Refit(t.Context(), target, append(before.Points(), v), 0))
				return testkit.Must(quadrature.MMD(t.Context(), k, mu, nu))
			}
			residual := func(v []float64, keep float64) complex128 {
				return mu.Eval(k, v)[0] - complex(keep, 0)*before.Eval(k, v)[0]
			}
			best := func(score func(v []float64) float64) []float64 {
				return slices.MaxFunc(candidates, func(a, b []float64) int { return int(math.Copysign(1, score(a)-score(b))) })
			}
			steepest, eta := best(func(v []float64) float64 { return cmplx.Abs(residual(v, 1)) }), 1/float64(steps+1)
			phase, want := cmplx.Phase(residual(steepest, 1)), math.Inf(1)
			switch rule {
			case quadrature.ForwardSelection:
				want = refitted(best(func(v []float64) float64 { return -refitted(v) }))
			case quadrature.GreedyRefit:
				want = refitted(best(func(v []float64) float64 { return cmplx.Abs(residual(v, 1)) / math.Sqrt(real(k.Eval(v, v))) }))
			case quadrature.FixedStep:
				want = moved(steepest, phase, 2/float64(steps+2))
			case quadrature.Herding:
				want = moved(steepest, phase, eta)
			case quadrature.EqualWeights:
				for _, v := range candidates {
					want = min(want, moved(v, cmplx.Phase(residual(v, 1-eta)), eta))
				}
			default: // the squared error is a parabola in eta
				at := func(eta float64) float64 { return half(moved(steepest, phase, eta)) }
				curvature := 2 * (at(0) - 2*at(0.5) + at(1))
				want = moved(steepest, phase, min(1, max(0, (at(0)-at(1)+curvature)/(2*curvature))))
				if rule == quadrature.FullyCorrective {
					want = min(want, after.MMD)
				}
			}
			testkit.Near(t, fmt.Sprintf("%v, step %d", rule, steps+1), after.MMD, want, 1e-9)
		}
	}
}

func TestRatesOnFewCandidates(t *testing.T) {
	rng, k := testkit.Rand(2), realKernel("gaussian,rate=2")
	var candidates [][]float64
	for i := range 10 {
		candidates = append(candidates, []float64{float64(i)})
	}
	mu := randomMeasure(rng, candidates[2:7], 1, false)
	target := testkit.Must(quadrature.MeasureTarget(t.Context(), k, mu))
	run := func(rule quadrature.Rule, steps int, room float64) *quadrature.GreedyResult {
		return testkit.Must(quadrature.Greedy(t.Context(), target, quadrature.GreedySettings{
			Rule: rule, Steps: steps, Candidates: candidates, Radius: room * mu.TotalVariation(),
		}))
	}
	// The error swings from step to step, so a slope compares the worst of two stretches.
	slope := func(r *quadrature.GreedyResult) float64 {
		worst := func(steps []quadrature.Step) (J float64) {
			for _, step := range steps {
				J = max(J, half(step.MMD))
			}
			return J
		}
		return math.Log(worst(r.Path[2048:])/worst(r.Path[128:256])) / math.Log(16)
	}
	testkit.Near(t, "herding's slope", slope(run(quadrature.Herding, 4096, 2)), -2, 0.15)
	testkit.Near(t, "the fixed step's slope", slope(run(quadrature.FixedStep, 4096, 2)), -2, 0.15)
	testkit.Near(t, "line search's slope on the boundary", slope(run(quadrature.LineSearch, 4096, 1)), -1, 0.2)
	testkit.Near(t, "line search inside", run(quadrature.LineSearch, 200, 2).MMD, 0, 1e-6)
	for _, rule := range rules[:3] {
		testkit.Near(t, rule.String(), run(rule, 8, 1).MMD, 0, 1e-6)
	}
	if r := run(quadrature.FullyCorrective, 100, 0.5); r.Gap > 1e-12 || r.MMD < 0.1 || r.Status != quadrature.Converged {
		t.Errorf("too small a radius should stall at the hull's best, but got %+v, %v", r.Step, r.Status)
	}
}

// The routes through the residual, through the vector routines and through the kernel's values must agree.
func TestDataTargetIsLeastSquares(t *testing.T) {
	rng := testkit.Rand(4)
	x := normalPoints(rng, 37, 2, 1)
	y := [][]complex128{make([]complex128, len(x)), make([]complex128, len(x))}
	for i, row := range x {
		y[0][i], y[1][i] = complex(math.Sin(2*row[0]), row[1]), complex(row[0]*row[1], 0)
	}
	for _, phi := range []quadrature.Feature{
		quadrature.Neuron(model.GaussianDerivative), quadrature.Neuron(model.ReLU), quadrature.Neuron(model.Tanh), quadrature.Neuron(model.Sigmoid),
		quadrature.Wave{}, realKernel("l2,depth=1"),
	} {
		dim := 2
		if _, neuron := phi.(quadrature.Neuron); neuron {
			dim++
		}
		target := testkit.Must(quadrature.DataTarget(phi, x, y...))
		for at, rule := range slices.Repeat(rules, 2) {
			settings := quadrature.GreedySettings{Rule: rule, Steps: 6, Proposal: quadrature.Normal(dim, 1), Draws: 12, Radius: 3, Threads: 1}
			if at >= len(rules) {
				settings.Proposal, settings.Candidates = nil, normalPoints(rng, 20, dim, 1)
			}
			r, name := testkit.Must(quadrature.Greedy(t.Context(), target, settings)), fmt.Sprintf("%v, %v", phi, rule)
			var squares float64
			for i, row := range x {
				for o, value := range r.Measure.Eval(phi, row) {
					squares += math.Pow(cmplx.Abs(value-y[o][i]), 2) / float64(len(x))
				}
			}
			testkit.Near(t, name+": RMSE", r.MMD, math.Sqrt(squares), 1e-9)
			slow := testkit.Must(quadrature.Greedy(t.Context(), hidden{target, target.SquaredNorm()}, settings))
			testkit.Near(t, name+": through the kernel", slow.MMD, r.MMD, 1e-9)
			if settings.Threads = 3; !reflect.DeepEqual(r, testkit.Must(quadrature.Greedy(t.Context(), target, settings))) {
				t.Errorf("%s: the result depends on the threads", name)
			}
		}
	}
}

func TestRefitMeetsItsNormalEquations(t *testing.T) {
	rng, k := testkit.Rand(5), twisted(0.5)
	mu, points := randomMeasure(rng, normalPoints(rng, 40, 1, 1), 2, true), normalPoints(rng, 60, 1, 1)
	target := testkit.Must(quadrature.MeasureTarget(t.Context(), k, mu))
	greedy := testkit.Must(quadrature.Greedy(t.Context(), target, quadrature.GreedySettings{Steps: 12, Ridge: 0.01, Candidates: append(points, points...)}))
	for at, fit := range []*quadrature.Measure{greedy.Measure, testkit.Must(quadrature.Refit(t.Context(), target, points, 0.01))} {
		if want := []int{12, 60}[at]; fit.Len() != want {
			t.Errorf("%d atoms, want %d", fit.Len(), want)
		}
		for j, v := range fit.Points() {
			for o, want := range target.Embedding(v) {
				nearComplex(t, "K w + ridge w", fit.Eval(k, v)[o]+0.01*fit.Weight(j)[o], want, 1e-10)
			}
		}
	}
	singular := testkit.Must(quadrature.Refit(t.Context(), target, points, 0))
	if mmd := testkit.Must(quadrature.MMD(t.Context(), k, mu, singular)); singular.Len() >= 30 || mmd > 0.02 {
		t.Errorf("a singular refit kept %d atoms, at an MMD of %g", singular.Len(), mmd)
	}
}

func TestSlackAndTolerance(t *testing.T) {
	rng, k := testkit.Rand(6), realKernel("gaussian")
	mu := randomMeasure(rng, normalPoints(rng, 20, 2, 1), 1, false)
	known := testkit.Must(quadrature.MeasureTarget(t.Context(), k, mu))
	run := func(target quadrature.Target, s quadrature.GreedySettings) *quadrature.GreedyResult {
		s.Rule, s.Radius = quadrature.FixedStep, mu.TotalVariation()
		return testkit.Must(quadrature.Greedy(t.Context(), target, s))
	}
	exact := 8 * mu.TotalVariation() * mu.TotalVariation() / 1002
	far := quadrature.GreedySettings{Proposal: quadrature.Normal(2, 1e3), Draws: 1, Steps: 1000}
	if r := run(known, far); half(r.MMD) <= exact || half(r.MMD) > r.Bound || r.Slack == 0 {
		t.Errorf("useless candidates gave J = %g, the bound %g and the slack %g; the exact bound is %g", half(r.MMD), r.Bound, r.Slack, exact)
	}
	far.Steps = 10
	if r := run(hidden{known, math.NaN()}, far); !math.IsInf(r.Bound, 1) || !math.IsNaN(r.MMD) || r.Guarantee != "none" {
		t.Errorf("an unknown norm gave %+v", r.Step)
	}
	testkit.Near(t, "the bound with slack", run(known, quadrature.GreedySettings{Steps: 1000, Slack: 0.5}).Bound, 1.5*exact, 1e-12)
	if r := run(known, quadrature.GreedySettings{Steps: 1e5, Tolerance: 0.5}); r.Status != quadrature.Converged || r.Gap > 0.5 || r.Path[len(r.Path)-2].Gap <= 0.5 {
		t.Errorf("%v after %d steps, at the gap %g", r.Status, len(r.Path), r.Gap)
	}
}

func TestGreedyOnDegenerateTargets(t *testing.T) {
	x := [][]float64{{1}, {1}, {1}}
	for _, y := range [][]float64{{0, 0, 0}, {2, 2, 2}, {1, -1, 0}} {
		for _, rule := range rules {
			target := testkit.Must(quadrature.DataTarget(quadrature.Neuron(model.ReLU), x, y))
			r := testkit.Must(quadrature.Greedy(t.Context(), target, quadrature.GreedySettings{Rule: rule, Steps: 30, Proposal: quadrature.Normal(2, 1), Draws: 3, Radius: 2}))
			if text := fmt.Sprint(r.Step, r.Measure.Eval(quadrature.Neuron(model.ReLU), x[0])); strings.Contains(text, "NaN") || half(r.MMD) > r.Bound {
				t.Errorf("%v on %v: %s", rule, y, text)
			}
			if rule <= quadrature.FullyCorrective { // these reach the mean
				testkit.Near(t, rule.String(), r.MMD, math.Abs(y[0]-y[1])/math.Sqrt(6), 1e-6)
			}
		}
	}
}

func TestBadGreedySettingsAreErrors(t *testing.T) {
	target := testkit.Must(quadrature.DataTarget(quadrature.Wave{}, [][]float64{{1}}, []float64{1}))
	one := [][]float64{{1}}
	for want, settings := range map[string]quadrature.GreedySettings{
		"either candidates or a proposal": {},
		"needs a radius":                  {Rule: quadrature.Herding, Candidates: one},
		"takes no ridge":                  {Rule: quadrature.Herding, Candidates: one, Radius: 1, Ridge: 1},
		"not negative":                    {Candidates: one, Steps: -1},
		"unknown rule":                    {Candidates: one, Rule: 99},
		"coordinates":                     {Candidates: [][]float64{{1}, {1, 2}}},
		"the length it expects":           {Proposal: quadrature.Normal(2, 1)},
	} {
		_, err := quadrature.Greedy(t.Context(), target, settings)
		testkit.WantError(t, err, want)
	}
}
