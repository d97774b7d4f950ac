package paper

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/learn/problem"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/greedy"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
	"github.com/kernwright/kernwright/quadrature/internal/random"
)

var activations = map[model.Feature]func(z float64) float64{
	model.GaussianDerivative: func(z float64) float64 { return -z * math.Exp(-z*z/2) },
	model.ReLU:               func(z float64) float64 { return max(z, 0) },
	model.Tanh:               math.Tanh,
	model.Sigmoid:            func(z float64) float64 { return 1 / (1 + math.Exp(-z)) },
}

// scalarRMSE evaluates an expansion by the features' definitions.
func scalarRMSE(e model.Expansion, x *data.Matrix, y [][]float64, weights []float64) float64 {
	atoms := testkit.Rows(e.Atoms)
	var squares []float64
	for i, row := range testkit.Rows(x) {
		var square float64
		for o, output := range e.Outputs {
			miss := output.Bias - y[o][i]
			for j, atom := range output.Atoms {
				switch z := floats.Dot(atoms[atom], row); e.Feature {
				case model.Section:
					miss += output.Weights[j] * e.Kernel.Eval(row, atoms[atom])
				case model.Fourier:
					miss += output.Weights[j]*math.Cos(z) + output.Sines[j]*math.Sin(z)
				default:
					miss += output.Weights[j] * activations[e.Feature](z+e.Offsets[atom])
				}
			}
			square += miss * miss / float64(len(y))
		}
		squares = append(squares, square)
	}
	return math.Sqrt(stat.Mean(squares, weights))
}

func settingsFor(x *data.Matrix, method Method, feature model.Feature, atoms int) Settings {
	k := testkit.Kernel("gaussian")
	rated := testkit.Must(k.WithRate(problem.DefaultRate(k, x, 1)))
	return Settings{Method: method, Feature: feature, Atoms: atoms, Kernel: rated}
}

var (
	methods = []Method{UKQ, EKQ, SIR}
	// commonFeatures are those that every method takes.
	commonFeatures = []model.Feature{model.Section, model.GaussianDerivative, model.Fourier}
)

// A table has weighted rows off the origin, and two centred outputs.
type table struct {
	x       *data.Matrix
	y       [][]float64
	weights []float64
}

func newTable(n, dim int) table {
	rng := testkit.Rand(1)
	points := random.Points(random.Normal(dim, 2), rng, n)
	d := table{y: make([][]float64, 2)}
	for _, row := range points {
		d.weights = append(d.weights, float64(rng.IntN(3)))
		d.y[0] = append(d.y[0], math.Sin(row[0]/2))
		d.y[1] = append(d.y[1], math.Exp(-floats.Dot(row, row)/12))
		floats.AddConst(7, row)
	}
	for _, output := range d.y {
		floats.AddConst(-stat.Mean(output, d.weights), output)
	}
	d.x = measure.Matrix(points)
	return d
}

func TestEveryMethodLearns(t *testing.T) {
	for _, dim := range []int{1, 3} {
		if dim > 1 && testing.Short() {
			break
		}
		d := newTable(120, dim)
		for _, method := range methods {
			features := commonFeatures
			if method == UKQ {
				features = append(slices.Clone(features), model.ReLU, model.Tanh, model.Sigmoid)
			}
			for _, feature := range features {
				s := settingsFor(d.x, method, feature, 40)
				s.Candidates = []int{UKQ: 100, EKQ: 300, SIR: 2000}[method]
				checkLearns(t, d, s, 0.25)

				s.NoRefit = true
				if method == SIR { // whose error falls only as the root of the atoms
					s.Atoms = 200
					if feature == model.Section {
						s.Atoms = 1500
					}
				}
				checkLearns(t, d, s, 0.5)
			}
		}
	}
}

// checkLearns wants an RMSE within the given share of the targets' spread.
func checkLearns(t *testing.T, d table, s Settings, limit float64) {
	t.Helper()
	_, columns := d.x.Dims()
	name := fmt.Sprintf("%d columns, method %d, %v, no refit %v", columns, s.Method, s.Feature, s.NoRefit)
	s.Threads = 1
	r := testkit.Must(Fit(t.Context(), d.x, d.y, d.weights, s))
	if atoms, _ := r.Expansion.Atoms.Dims(); len(r.Path) != atoms || atoms > s.Atoms {
		t.Fatalf("%s: %d atoms, and a path of %d", name, atoms, len(r.Path))
	}
	notes := fmt.Sprint(r.Notes)
	if strings.Contains(notes, "effective size") != (s.Method == SIR) || strings.Contains(notes, "warning") {
		t.Errorf("%s: got the notes %s", name, notes)
	}
	rmse := scalarRMSE(r.Expansion, d.x, d.y, d.weights)
	testkit.Near(t, name, r.Path[len(r.Path)-1], rmse, 1e-6)
	spread := scalarRMSE(model.Expansion{Atoms: d.x, Outputs: make([]model.Output, 2)}, d.x, d.y, d.weights)
	if rmse > limit*spread {
		t.Errorf("%s: the RMSE is %.3f of the targets' spread", name, rmse/spread)
	}
	if s.Feature == model.GaussianDerivative {
		s.Threads = 3
		again := testkit.Must(Fit(t.Context(), d.x, d.y, d.weights, s))
		if !reflect.DeepEqual(r.Expansion, again.Expansion) {
			t.Errorf("%s: the model depends on the threads", name)
		}
	}
}

func TestAPathHoldsTheErrorsOfSmallerModels(t *testing.T) {
	rng := testkit.Rand(2)
	x := testkit.Matrix(rng, 300, 50, 0.1) // sparse
	y := [][]float64{testkit.Wave(rng, x, 0.1)}
	for rule := greedy.Rule(0); greedy.Known(rule); rule++ {
		s := settingsFor(x, UKQ, commonFeatures[rule%3], 6)
		s.Rule = &rule
		s.NoRefit = rule%2 == 1
		s.Radius = 3
		s.Candidates = 20
		if s.Feature != model.Section {
			s.ProposalWidth = 1
		}
		large := testkit.Must(Fit(t.Context(), x, y, nil, s))
		s.Atoms = 3
		small := testkit.Must(Fit(t.Context(), x, y, nil, s))
		testkit.Near(t, rule.String(), large.Path[2], scalarRMSE(small.Expansion, x, y, nil), 1e-9)
	}
}

func TestDegenerateData(t *testing.T) {
	for name, c := range map[string]struct {
		rows [][]float64
		y    []float64
	}{
		"one row":           {rows: [][]float64{{1, 2}}, y: []float64{0}},
		"a constant target": {rows: [][]float64{{1}, {2}, {3}}, y: []float64{0, 0, 0}},
		"equal rows":        {rows: [][]float64{{0.1}, {0.1}, {0.1}}, y: []float64{1, -1, 0}},
		"rows of zeros":     {rows: [][]float64{{0, 0}, {0, 0}}, y: []float64{1, -1}},
		"duplicates":        {rows: [][]float64{{1, 0}, {1, 0}, {2, 0}, {2, 0}}, y: []float64{1, 0.5, -1, -0.5}},
		"huge numbers":      {rows: [][]float64{{1e150}, {-1e150}, {0}}, y: []float64{1, -1, 0}},
	} {
		x := measure.Matrix(c.rows)
		y := [][]float64{c.y}
		for _, method := range methods {
			for at, feature := range slices.Repeat(commonFeatures, 2) {
				s := settingsFor(x, method, feature, 8)
				s.NoRefit = at >= len(commonFeatures)
				s.Candidates = 30
				s.Ridge = 1e-300
				r, err := Fit(t.Context(), x, y, nil, s)
				if err != nil {
					t.Fatalf("%s, method %d, %v: %v", name, method, feature, err)
				}
				rmse := scalarRMSE(r.Expansion, x, y, nil)
				if !number.AllFinite(append(r.Path, rmse)...) || !s.NoRefit && rmse > 1+1e-9 {
					t.Errorf("%s, method %d, %v: the RMSE is %v, after the path %v",
						name, method, feature, rmse, r.Path)
				}
			}
		}
	}
}

func TestBadSettingsNameAWayOut(t *testing.T) {
	x := measure.Matrix([][]float64{{1}, {30}})
	y := [][]float64{{1, -1}}
	herding := greedy.Herding
	for want, s := range map[string]Settings{
		"Feature=gaussian-derivative": {Method: EKQ, Feature: model.ReLU},
		"Rule and Radius":             {Method: SIR, Rule: &herding},
		"ProposalWidth does not":      {ProposalWidth: 1},
		"ukq or sir":                  {Method: EKQ, Feature: model.Fourier, Kernel: testkit.Kernel("l1,rate=1")},
		"Method=ukq":                  {Method: SIR, Kernel: testkit.Kernel("sigmoid,rate=1")},
		"use gaussian":                {Feature: model.Fourier, Kernel: testkit.Kernel("linear,rate=1")},
		"overflows on these rows":     {Kernel: testkit.Kernel("linear,rate=1,depth=3")},
		"lower Atoms":                 {Atoms: math.MaxInt},
		"lower Candidates":            {Candidates: 1 << 30},

		"1e-200 overflows or vanishes; pass a ProposalWidth": {Feature: model.Tanh, ProposalWidth: 1e-200},
		"1e+200 overflows or vanishes; pass a ProposalWidth": {Feature: model.Tanh, ProposalWidth: 1e200},
	} {
		s.Atoms = max(s.Atoms, 2)
		_, err := Fit(t.Context(), x, y, nil, s)
		testkit.WantError(t, err, want)
	}
}

func TestLargeTablesAreSampledAndThenRefitted(t *testing.T) {
	rng := testkit.Rand(3)
	x := testkit.Matrix(rng, 9000, 2, 1)
	y := [][]float64{testkit.Wave(rng, x, 0.1)}
	s := settingsFor(x, UKQ, model.Tanh, 12)
	s.Candidates = 30
	r := testkit.Must(Fit(t.Context(), x, y, nil, s))
	testkit.Near(t, "the RMSE on all rows", scalarRMSE(r.Expansion, x, y, nil), r.Path[11], 1e-9)
	if !strings.Contains(r.Notes[0].String(), "8192 random rows of the 9000") || r.Path[11] > 0.4 {
		t.Errorf("got the path %v, and the notes %q", r.Path, r.Notes)
	}
}
