package distil

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

// unitValue is a unit by its definition.
func unitValue(u Units, j int, x []float64) float64 {
	atom := u.Atoms.Row(j).Values
	if u.Feature == model.Section {
		return u.Kernel.Eval(atom, x)
	}
	z := dot(atom, x) + u.Offsets[j]
	return map[model.Feature]float64{
		model.GaussianDerivative: -z * math.Exp(-z*z/2), model.ReLU: max(z, 0), model.Tanh: math.Tanh(z),
		model.Sigmoid: 1 / (1 + math.Exp(-z)), model.Fourier: math.Cos(z),
	}[u.Feature]
}

// slowLoss is the mover's loss by its definition.
func slowLoss(n Net, s Sample, classes bool) (loss float64) {
	for _, row := range s.Rows {
		outputs := slices.Clone(n.Bias)
		for j := range n.count() {
			for o := range outputs {
				outputs[o] += n.Weights[j*s.Outputs+o] * unitValue(n.Units, j, s.X.Row(row).Values)
			}
		}
		var sum float64
		for _, v := range outputs {
			sum += math.Exp(v)
		}
		for o, y := range s.target(row) {
			if w := s.weight(row) / s.totalWeight(); classes {
				loss -= w * y * (outputs[o] - math.Log(sum))
			} else {
				loss += w * (outputs[o] - y) * (outputs[o] - y) / float64(s.Outputs)
			}
		}
	}
	return loss
}

// randomProblem has weighted rows off the origin, and three targets that sum to 1.
func randomProblem(t *testing.T, feature model.Feature, spec string, rows, units int) (*fitter, Net) {
	t.Helper()
	rng := testkit.Rand(1)
	random := func(n int, mean float64) []float64 {
		x := make([]float64, n)
		for i := range x {
			x[i] = mean + rng.NormFloat64()/2
		}
		return x
	}
	s := Sample{X: testkit.Must(data.NewDense(rows, 3, random(3*rows, 0.5))), Outputs: 3, Rows: rng.Perm(rows)}
	for range rows {
		a, b := rng.Float64()/2, rng.Float64()/2
		s.Y, s.Weights = append(s.Y, a, b, 1-a-b), append(s.Weights, 0.5+rng.Float64())
	}
	u := Units{Feature: feature, Kernel: testkit.Kernel(spec), Atoms: testkit.Must(data.NewDense(units, 3, random(3*units, 0.5)))}
	if feature != model.Section {
		u.Offsets = random(units, 0)
	}
	p := &Problem{Train: s, Held: s, Pool: u}
	p.turned = p
	return testkit.Must(p.newFitter(t.Context(), units)), Net{u, random(3*units, 0), random(3, 0)}
}

func TestGradientsMatchDifferencesOfTheDefinition(t *testing.T) {
	type family struct {
		feature model.Feature
		spec    string
	}
	families := []family{{model.GaussianDerivative, "gaussian"}, {model.ReLU, "gaussian"}, {model.Tanh, "gaussian"}, {model.Sigmoid, "gaussian"}, {model.Fourier, "gaussian"}}
	for _, spec := range []string{
		"gaussian,rate=0.7", "gaussian,rate=0.02,depth=3", "l1,rate=0.6,depth=1", "l2,rate=0.8", "gaussian,rate=0.4,layer=0:0.5:0.5,depth=2",
		"poly,rate=0.3,offset=0.5,degree=2", "linear,rate=0.3,depth=1", "sigmoid,rate=0.3,offset=-0.2",
	} {
		families = append(families, family{model.Section, spec})
	}
	for i, c := range families {
		f, start := randomProblem(t, c.feature, c.spec, lanes+9, group+3)
		f.Classes = i%2 == 0
		m := newMover(f, f.isa.Double, start)
		if m.weighs = true; !m.keepWidth {
			m.net.sharpness[0] = 0.2
		}
		m.loadAll()
		name, slow := c.feature.String()+" "+c.spec, func() float64 {
			n, _ := m.result()
			return slowLoss(n, f.Train, f.Classes)
		}
		testkit.Near(t, name, m.loss(t.Context(), f.Train, true), slow(), 1e-10*slow())
		n, g := m.net, m.gradient
		for part, pair := range [][2][]float64{{n.atoms, g.atoms}, {n.offsets, g.offsets}, {n.sharpness, g.sharpness}, {n.weights, g.weights}, {n.bias, g.bias}} {
			const h = 1e-6
			x := &pair[0][len(pair[0])-1]
			*x += h
			above := slow()
			*x -= 2 * h
			want := (above - slow()) / (2 * h)
			*x += h
			testkit.Near(t, name+", part "+string(rune('0'+part)), pair[1][len(pair[1])-1], want, 1e-6+1e-4*math.Abs(want))
		}
	}
}

// slowRidge solves by QR, and returns the weights with the biases after them.
func slowRidge(u Units, s Sample, ridge float64) Net {
	p := u.count()
	a, b := mat.NewDense(len(s.Rows)+p, p+1, nil), mat.NewDense(len(s.Rows)+p, s.Outputs, nil)
	for i, row := range s.Rows {
		root := math.Sqrt(s.weight(row) / s.totalWeight())
		for j := range p {
			a.Set(i, j, root*unitValue(u, j, s.X.Row(row).Values))
		}
		a.Set(i, p, root)
		b.SetRow(i, scaled(slices.Clone(s.target(row)), root))
	}
	for j := range p {
		a.Set(len(s.Rows)+j, j, math.Sqrt(ridge))
	}
	var w mat.Dense
	testkit.Must(0, w.Solve(a, b))
	all := mat.DenseCopyOf(&w).RawMatrix().Data
	return Net{u, all[:p*s.Outputs], all[p*s.Outputs:]}
}

func TestRidgeMatchesQR(t *testing.T) {
	f, n := randomProblem(t, model.Section, "gaussian,rate=2", slab*lanes+77, 70)
	m, want := f.moments(t.Context(), n.Units, f.Train), slowRidge(n.Units, f.Train, 1e-5)
	weights, bias := m.solve(1e-5)
	for i, w := range slices.Concat(weights, bias) {
		testkit.Near(t, "weight", w, slices.Concat(want.Weights, want.Bias)[i], 1e-8)
	}
	testkit.Near(t, "mean square", m.meanSquare(n.Weights, n.Bias), slowLoss(n, f.Train, false), 1e-10)
	m.invert(1e-3, func(j int, row []float64) {
		for i := range row {
			want := 0.0
			if i == j {
				want = 1
			}
			testkit.Near(t, "inverse times covariance", dot(row, m.covariance[i])+1e-3*row[i], want, 1e-10)
		}
	})
}

func TestForwardSelectionMatchesBruteForce(t *testing.T) {
	f, n := randomProblem(t, model.Section, "gaussian,rate=2", 60, 20)
	pool := n.pick(append(seq.Range(0, 20), 3, 5)) // with twins
	chosen, path := f.moments(t.Context(), pool, f.Train).selectForward(t.Context(), 30)
	if len(chosen) != 20 {
		t.Fatalf("chose %v from 20 distinct units", chosen)
	}
	for step := range 5 {
		losses := make([]float64, 20)
		for j := range losses {
			losses[j] = slowLoss(slowRidge(n.pick(append(slices.Clone(chosen[:step]), j)), f.Train, 1e-14), f.Train, false)
		}
		if best := slices.Index(losses, slices.Min(losses)); best != chosen[step] {
			t.Fatalf("step %d chose %d, want %d", step, chosen[step], best)
		}
		testkit.Near(t, "path", path[step], math.Sqrt(slices.Min(losses)), 1e-7)
	}
}

// Three bumps off the rows, in a plane within many columns: only moving finds them.
func TestMovingRecoversHiddenAtoms(t *testing.T) {
	for _, columns := range []int{2, 200} {
		const rows = 1200
		rng, k := testkit.Rand(2), testkit.Kernel("gaussian,rate=1.5")
		lift := func(u, v float64) []float64 {
			x := make([]float64, columns)
			for c := range x {
				x[c] = 3 + [2]float64{u, v}[c%2]/math.Sqrt(float64(columns/2))
			}
			return x
		}
		s := Sample{Outputs: 1, Rows: seq.Range(0, rows)}
		var values []float64
		for range rows {
			x := lift(rng.NormFloat64(), rng.NormFloat64())
			values, s.Y = append(values, x...), append(s.Y, 1+k.Eval(x, lift(1, 0))-2*k.Eval(x, lift(-0.5, 0.7))+k.Eval(x, lift(0, -1)))
		}
		s.X = testkit.Must(data.NewDense(rows, columns, values))
		p := &Problem{Train: s, Held: s, Pool: Units{Kernel: testkit.Kernel("gaussian,rate=0.8"), Atoms: s.X.Select(seq.Range(0, 100))}}
		p.Train.Rows, p.Held.Rows = s.Rows[:1000], s.Rows[1000:]
		r := testkit.Must(p.Fit(t.Context(), 6, 1, nil))
		testkit.Near(t, "rate", r.Kernel.Rate(), 1.5, 1e-2)
		testkit.Near(t, "error", math.Sqrt(slowLoss(r.Net, p.Held, false)), 0, 1e-3)
	}
}
