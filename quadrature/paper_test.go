package quadrature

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
	"github.com/kernwright/kernwright/internal/learn/fit"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

// expansionRMSE evaluates an expansion by the features' scalar definitions.
func expansionRMSE(e model.Expansion, x *data.Matrix, y [][]float64, weights []float64) float64 {
	phi := map[model.Feature]Feature{model.Section: RealKernel(e.Kernel), model.Fourier: Wave{}}[e.Feature]
	if phi == nil {
		phi = Neuron(e.Feature)
	}
	rows := testkit.Rows(x)
	squares := make([]float64, len(rows))
	for o, output := range e.Outputs {
		mu := outputMeasure(e, o)
		for i, row := range rows {
			squares[i] += math.Pow(real(mu.Eval(phi, row)[0])+output.Bias-y[o][i], 2) / float64(len(y))
		}
	}
	return math.Sqrt(stat.Mean(squares, weights))
}

func paperSettingsFor(x *data.Matrix, method paperMethod, feature model.Feature, atoms int) paperSettings {
	k := testkit.Kernel("gaussian")
	return paperSettings{method: method, feature: feature, atoms: atoms, kernel: testkit.Must(k.WithRate(fit.DefaultRate(k, x, 1)))}
}

var paperFeatures = [][]model.Feature{
	paperUKQ: {model.Section, model.GaussianDerivative, model.Fourier, model.ReLU, model.Tanh, model.Sigmoid},
	paperEKQ: {model.Section, model.GaussianDerivative, model.Fourier},
	paperSIR: {model.Section, model.GaussianDerivative, model.Fourier},
}

// The rows lie off the origin and have weights, and there are two outputs.
func TestThePapersMethodsLearn(t *testing.T) {
	const n = 120
	for _, dim := range []int{1, 3} {
		if dim > 1 && testing.Short() {
			break
		}
		rng := testkit.Rand(1)
		rows, weights, y := Normal(dim, 2).draw(rng, n), make([]float64, n), grid[float64](2, n)
		for i, row := range rows {
			weights[i], y[0][i], y[1][i] = float64(rng.IntN(3)), math.Sin(row[0]/2), math.Exp(-floats.Dot(row, row)/12)
			floats.AddConst(7, row)
		}
		for _, output := range y {
			floats.AddConst(-stat.Mean(output, weights), output)
		}
		x := denseRows(rows)
		spread := expansionRMSE(model.Expansion{Atoms: x, Outputs: make([]model.Output, 2)}, x, y, weights)
		for method, features := range paperFeatures {
			for at, feature := range slices.Repeat(features, 2) {
				s := paperSettingsFor(x, paperMethod(method), feature, 40)
				s.noRefit, s.candidates, s.threads = at >= len(features), []int{100, 300, 2000}[method], 1
				limit := 0.25
				if s.noRefit {
					if limit = 0.5; method == int(paperSIR) { // whose error falls only as the root of the atoms
						s.atoms = map[bool]int{true: 1500, false: 200}[feature == model.Section]
					}
				}
				name := fmt.Sprintf("%d columns, method %d, %v, no refit %v", dim, method, feature, s.noRefit)
				e, path, notes, err := growByPaper(t.Context(), x, y, weights, s)
				if atoms, _ := testkit.Must(e, err).Atoms.Dims(); len(path) != atoms || atoms > s.atoms {
					t.Fatalf("%s: %d atoms, and a path of %d", name, atoms, len(path))
				}
				if text := fmt.Sprint(notes); strings.Contains(text, "effective size") != (s.method == paperSIR) || strings.Contains(text, "warning") {
					t.Errorf("%s: got the notes %s", name, text)
				}
				rmse := expansionRMSE(e, x, y, weights)
				if testkit.Near(t, name, path[len(path)-1], rmse, 1e-6); rmse > limit*spread {
					t.Errorf("%s: the RMSE is %.3f of the targets' spread", name, rmse/spread)
				}
				if s.threads = 3; feature == model.GaussianDerivative {
					if again, _, _, _ := growByPaper(t.Context(), x, y, weights, s); !reflect.DeepEqual(e, again) {
						t.Errorf("%s: the model depends on the threads", name)
					}
				}
			}
		}
	}
}

func TestAPathHoldsTheErrorsOfSmallerModels(t *testing.T) {
	rng := testkit.Rand(2)
	x := testkit.Matrix(rng, 300, 50, 0.1) // sparse
	y := [][]float64{testkit.Wave(rng, x, 0.1)}
	for rule := range EqualWeights + 1 {
		s := paperSettingsFor(x, paperUKQ, paperFeatures[paperUKQ][rule%3], 6)
		s.rule, s.noRefit, s.radius, s.candidates, s.width = &rule, rule%2 == 1, 3, 20, float64(min(rule%3, 1))
		_, path, _, err := growByPaper(t.Context(), x, y, nil, s)
		s.atoms = 3
		small, _, _, other := growByPaper(t.Context(), x, y, nil, s)
		if err != nil || other != nil {
			t.Fatal(err, other)
		}
		testkit.Near(t, rule.String(), path[2], expansionRMSE(small, x, y, nil), 1e-9)
	}
}

func TestThePapersMethodsOnDegenerateData(t *testing.T) {
	for name, c := range map[string]struct {
		rows [][]float64
		y    []float64
	}{
		"one row":           {[][]float64{{1, 2}}, []float64{0}},
		"a constant target": {[][]float64{{1}, {2}, {3}}, []float64{0, 0, 0}},
		"equal rows":        {[][]float64{{0.1}, {0.1}, {0.1}}, []float64{1, -1, 0}},
		"rows of zeros":     {[][]float64{{0, 0}, {0, 0}}, []float64{1, -1}},
		"duplicates":        {[][]float64{{1, 0}, {1, 0}, {2, 0}, {2, 0}}, []float64{1, 0.5, -1, -0.5}},
		"huge numbers":      {[][]float64{{1e150}, {-1e150}, {0}}, []float64{1, -1, 0}},
	} {
		x, y := denseRows(c.rows), [][]float64{c.y}
		for method, features := range paperFeatures {
			for at, feature := range slices.Repeat(features[:3], 2) {
				s := paperSettingsFor(x, paperMethod(method), feature, 8)
				s.noRefit, s.candidates, s.ridge = at >= 3, 30, 1e-300
				e, path, _, err := growByPaper(t.Context(), x, y, nil, s)
				if err != nil {
					t.Fatalf("%s, method %d, %v: %v", name, method, feature, err)
				}
				if rmse := expansionRMSE(e, x, y, nil); !allFinite(append(path, rmse)) || !s.noRefit && rmse > 1+1e-9 {
					t.Errorf("%s, method %d, %v: the RMSE is %v, after the path %v", name, method, feature, rmse, path)
				}
			}
		}
	}
}

func TestUnsupportedChoicesNameAnother(t *testing.T) {
	x, y, herding := denseRows([][]float64{{1}, {30}}), [][]float64{{1, -1}}, Herding
	for want, s := range map[string]paperSettings{
		"--feature gaussian-derivative": {method: paperEKQ, feature: model.ReLU},
		"--step and --radius":           {method: paperSIR, rule: &herding},
		"--proposal-width":              {width: 1},
		"ukq or sir":                    {method: paperEKQ, feature: model.Fourier, kernel: testkit.Kernel("l1,rate=1")},
		"--method ukq":                  {method: paperSIR, kernel: testkit.Kernel("sigmoid,rate=1")},
		"use gaussian":                  {feature: model.Fourier, kernel: testkit.Kernel("linear,rate=1")},
		"overflows":                     {kernel: testkit.Kernel("linear,rate=1,depth=3")},
	} {
		s.atoms = 2
		_, _, _, err := growByPaper(t.Context(), x, y, nil, s)
		testkit.WantError(t, err, want)
	}
}

func TestLargeTablesAreSampledAndThenRefitted(t *testing.T) {
	rng := testkit.Rand(3)
	x := testkit.Matrix(rng, 9000, 2, 1)
	y := [][]float64{testkit.Wave(rng, x, 0.1)}
	s := paperSettingsFor(x, paperUKQ, model.Tanh, 12)
	s.candidates = 30
	e, path, notes, err := growByPaper(t.Context(), x, y, nil, s)
	testkit.Near(t, "the RMSE on all rows", expansionRMSE(testkit.Must(e, err), x, y, nil), path[11], 1e-9)
	if !strings.Contains(notes[0].String(), "8192 random rows of the 9000") || path[11] > 0.4 {
		t.Errorf("got the path %v, and the notes %q", path, notes)
	}
}

func TestPaperMethodsRefuseSettingsThatOverflow(t *testing.T) {
	testkit.WantError(t, paperSettings{atoms: math.MaxInt}.check(1), "lower --atoms")
	for _, width := range []float64{1e-200, 1e200} {
		testkit.WantError(t, paperSettings{method: paperSIR, feature: model.GaussianDerivative, atoms: 8, width: width}.check(1), "--proposal-width")
	}
}
