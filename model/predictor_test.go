package model_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

func TestOneRawRowWithoutAllocating(t *testing.T) {
	table := trained(t, read(drinks), "gaussian,depth=2")
	sparse := trained(t, read("1.5 3:1 90:2\n2.5 7:1\n4.5 90:1\n"), "gaussian")
	scaled := trained(t, read("a,b,y\n1,200,0.5\n2,100,1.5\n4,300,1\n"), "l1")

	numbers := []float64{2, 0.5}
	checkOneRow(t, scaled, "a,b\n2,0.5\n", func(p *model.Predictor) (model.Prediction, error) {
		return p.Predict(numbers)
	})
	named := map[string]data.Value{"colour": data.Text("brown"), "size": {}}
	checkOneRow(t, table, "size,colour\n,brown\n", func(p *model.Predictor) (model.Prediction, error) {
		return p.PredictNamed(named)
	})
	positions, values := []int32{2, 89, 200}, []float64{1, 2, 0.5}
	checkOneRow(t, sparse, "3:1 90:2 201:0.5\n", func(p *model.Predictor) (model.Prediction, error) {
		return p.PredictSparse(positions, values)
	})
	checkOneRow(t, table, "size,colour\n4.5,yellow\n", func(p *model.Predictor) (model.Prediction, error) {
		return p.PredictValues([]data.Value{{}, data.Text("4.5"), data.Text("yellow")})
	})
}

// checkOneRow wants a call to predict as the model does on a file of the same row, and not to allocate.
func checkOneRow(t *testing.T, m *model.Model, text string, call func(*model.Predictor) (model.Prediction, error)) {
	t.Helper()
	rounded := func(p model.Prediction) string { return fmt.Sprintf("%s %.9f %.9f", p.Label, p.Value, p.Decisions) }
	predictor := m.NewPredictor()
	got := testkit.Must(call(predictor))
	want := predict(t, m, read(text))[0]
	if rounded(got) != rounded(want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if n := testing.AllocsPerRun(10, func() { testkit.Must(call(predictor)) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestBadRows(t *testing.T) {
	table := trained(t, read(drinks), "gaussian").NewPredictor()
	indexed := trained(t, read("1 1:1 2:1\n2 2:3\n"), "gaussian").NewPredictor()
	layered := trained(t, read("x,y\n1,a\n2,b\n"), "linear,rate=0.1,depth=3").NewPredictor()
	errorOf := func(_ model.Prediction, err error) error { return err }
	for want, err := range map[string]error{
		"has 2 values, but the model takes 3": errorOf(table.Predict([]float64{1, 2})),
		`column "size": cannot read "NaN"`:    errorOf(table.Predict([]float64{1, math.NaN(), 3})),
		`no column "colour"`:                  errorOf(table.PredictNamed(map[string]data.Value{"size": {}})),
		"no sparse rows":                      errorOf(table.PredictSparse(nil, nil)),
		"has 1 values":                        errorOf(indexed.Predict([]float64{1})),
		"+Inf":                                errorOf(indexed.Predict([]float64{1, math.Inf(1)})),
		"out of order":                        errorOf(indexed.PredictSparse([]int32{1, 0}, []float64{1, 1})),
		"no column names":                     errorOf(indexed.PredictNamed(nil)),
		"overflows":                           errorOf(layered.Predict([]float64{50})),
	} {
		testkit.WantError(t, err, want)
	}
}
