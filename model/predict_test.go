package model_test

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

func TestPredictionsMatchTheDefinition(t *testing.T) {
	weightSizes := map[string]float64{
		"gaussian,rate=0.02,depth=3": 1,
		"l1,rate=0.3":                1,
		"poly,rate=0.5":              1,
		"gaussian,rate=0.5":          1e5,
	}
	rng := testkit.Rand(2)
	for _, shape := range []struct {
		columns int
		fill    float64
	}{{3, 1}, {70, 1}, {60, 0.1}} {
		atoms := testkit.Matrix(rng, 270, shape.columns, shape.fill)
		x := testkit.Matrix(rng, 270, shape.columns, shape.fill)
		for spec, size := range weightSizes {
			checkPredictions(t, atoms, x, spec, size)
		}
	}
}

func TestRowsOnAndOffTheAtomsLattice(t *testing.T) {
	const rows, columns = 270, 71
	rng := testkit.Rand(3)
	mixed := testkit.Rows(testkit.Pixels(rng, rows, columns))
	for i := 0; i < rows; i += 2 {
		mixed[i][i%columns] += 0.4 / 255
	}
	x := testkit.Must(data.NewDense(rows, columns, slices.Concat(mixed...)))
	checkPredictions(t, testkit.Pixels(rng, rows, columns), x, "gaussian,rate=0.1", 10)
}

// checkPredictions compares a random model with the sums of its scalar kernel, on every ninth row.
func checkPredictions(t *testing.T, atoms, x *data.Matrix, spec string, size float64) {
	t.Helper()
	parts := randomParts(atoms, spec, size)
	m := testkit.Must(model.New(parts))
	predictor := m.NewPredictor()
	predictions := predict(t, m, data.FromMatrix(x))
	atomRows, rows := testkit.Rows(atoms), testkit.Rows(x)
	name := fmt.Sprint(spec, " on ", len(rows[0]), " columns")
	for i := 0; i < len(rows); i += 9 {
		batch := predictions[i]
		single := testkit.Must(predictor.Predict(rows[i]))
		for o, output := range parts.Expansion.Outputs {
			want := output.Bias
			for j, atom := range output.Atoms {
				want += output.Weights[j] * parts.Expansion.Kernel.Eval(rows[i], atomRows[atom])
			}
			testkit.Near(t, name+": batch", batch.Decisions[o], want, 1e-4)
			testkit.Near(t, name+": single row", single.Decisions[o], batch.Decisions[o], 1e-12*size)
		}
	}
}

func TestATieGoesToTheEarliestLabel(t *testing.T) {
	parts := randomParts(testkit.Must(data.NewDense(1, 1, []float64{0})), "linear,rate=1", 0)
	parts.Labels = []string{"7", "3", "5"}
	for want, biases := range map[string][3]float64{"7": {1, -1, 1}, "3": {-1, -1, 1}, "5": {0, 0, 0}} {
		parts.Expansion.Outputs = []model.Output{{Bias: biases[0]}, {Bias: biases[1]}, {Bias: biases[2]}}
		p := testkit.Must(testkit.Must(model.New(parts)).NewPredictor().Predict([]float64{1}))
		if p.Label != want {
			t.Errorf("outputs %v vote for %s, want %s", biases, p.Label, want)
		}
	}
}

func TestDecisionsAreThoseOfThePredictions(t *testing.T) {
	for _, name := range slices.Concat(plainFixtures, calibratedFixtures) {
		m, d, _ := openFixture(t, name, ".want")
		var want []float64
		for _, p := range predict(t, m, d) {
			if m.Parts().Task == model.Regress {
				want = append(want, p.Value)
			} else {
				want = append(want, p.Decisions...)
			}
		}
		got, _, err := m.Decisions(t.Context(), d, model.PredictOptions{})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v and the error %v, want %v", name, got, err, want)
		}
	}
}

func TestANilDatasetIsAnError(t *testing.T) {
	m := trained(t, read(drinks), "gaussian")
	_, _, err := m.Predict(t.Context(), nil, model.PredictOptions{})
	testkit.WantError(t, err, "no dataset")
	_, _, err = m.Decisions(t.Context(), nil, model.PredictOptions{})
	testkit.WantError(t, err, "no dataset")
	_, err = m.Evaluate(t.Context(), nil, model.PredictOptions{})
	testkit.WantError(t, err, "no dataset")
}

func TestTheFirstRowThatOverflowsIsNamed(t *testing.T) {
	m := trained(t, read("x,y\n1,a\n2,b\n"), "linear,rate=0.1,depth=3")
	_, _, err := m.Predict(t.Context(), read("x\n1\n50\n60\n"), model.PredictOptions{})
	testkit.WantError(t, err, "test.csv:3: the kernel overflows")
	e, typed := errors.AsType[*diag.Error](err)
	if !typed || e.Place != (diag.Place{File: "test.csv", Line: 3}) {
		t.Errorf("got %#v", err)
	}
}

func TestConcurrentPrediction(t *testing.T) {
	const last = 599
	x := testkit.Matrix(testkit.Rand(3), last+1, 4, 1)
	parts := randomParts(x, "gaussian,rate=1", 1)
	want := predict(t, testkit.Must(model.New(parts)), data.FromMatrix(x))[last]
	shared := testkit.Must(model.New(parts))
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			single := testkit.Must(shared.NewPredictor().Predict(x.Row(last).Values))
			batch := predict(t, shared, data.FromMatrix(x))[last]
			if !slices.Equal(batch.Decisions, want.Decisions) || single.Label != want.Label {
				t.Errorf("got %v and %v, want %v", batch, single, want)
			}
		})
	}
	all.Wait()
}

func TestMoreThreadsThanRows(t *testing.T) {
	d := read(drinks)
	m := trained(t, d, "gaussian")
	got, _, err := m.Predict(t.Context(), d, model.PredictOptions{Threads: math.MaxInt, Decisions: true})
	if err != nil || !reflect.DeepEqual(got, predict(t, m, d)) {
		t.Errorf("error %v, or other predictions", err)
	}
}
