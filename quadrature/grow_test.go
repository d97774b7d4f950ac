package quadrature_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
)

// score returns a regressor's RMSE, or a classifier's accuracy.
func score(t *testing.T, m *model.Model, d *data.Dataset) float64 {
	t.Helper()
	e := testkit.Must(m.Evaluate(t.Context(), d, model.PredictOptions{}))
	if e.Regression != nil {
		return e.Regression.RMSE
	}
	return e.Classification.Accuracy
}

func readCSV(text string, options data.ReadOptions) *data.Dataset {
	return testkit.Must(data.Read(strings.NewReader(text), "t.csv", options))
}

// tableOf reads a header and so many lines.
func tableOf(header string, rows int, options data.ReadOptions, line func(i int) string) *data.Dataset {
	lines := []string{header}
	for i := range rows {
		lines = append(lines, line(i))
	}
	return readCSV(strings.Join(lines, "\n")+"\n", options)
}

// The noise alone leaves an RMSE of 10, and a constant about 70. No model of
// three classes is right on more than 93% of rows.
func TestGrowWithEveryFeatureAndMethod(t *testing.T) {
	var cases []quadrature.Settings
	for feature := range model.Fourier + 1 {
		cases = append(cases, quadrature.Settings{Feature: &feature, Atoms: 12})
	}
	for _, method := range []quadrature.Method{quadrature.UKQ, quadrature.EKQ, quadrature.SIR} {
		cases = append(cases, quadrature.Settings{Method: method, Atoms: 50, Candidates: 200})
	}
	if testing.Short() {
		cases = []quadrature.Settings{cases[0], cases[model.ReLU], cases[len(cases)-1]}
	}
	rng := testkit.Rand(1)
	numbers, moreNumbers := sectors(rng, 400, 1), sectors(rng, 1000, 1)
	classes, moreClasses := sectors(rng, 400, 3), sectors(rng, 1000, 3)
	for _, s := range cases {
		regressor, r := grown(t, numbers, s)
		name := fmt.Sprint(s.Method, " ", regressor.Parts().Expansion.Feature)
		if got := score(t, regressor, moreNumbers); got > 18 || len(r.Path) != atomsOf(regressor) {
			t.Errorf("%s: RMSE %v, with %d atoms and a path of %d", name, got, atomsOf(regressor), len(r.Path))
		}
		testkit.Near(t, name+": the end of the path", r.Path[len(r.Path)-1], score(t, regressor, numbers), 1e-3)

		classifier, _ := grown(t, classes, s)
		if got := score(t, classifier, moreClasses); got < 0.88 {
			t.Errorf("%s: accuracy %v", name, got)
		}
	}
}

func TestGrowPicksItsSize(t *testing.T) {
	rng := testkit.Rand(2)
	train, test := sectors(rng, 500, 1), sectors(rng, 1000, 1)
	m, r := grown(t, train, quadrature.Settings{Threads: 1})
	if got := score(t, m, test); got > 13 || atomsOf(m) > 64 || len(r.Trials) < 5 || !says(r, "on held-out rows") {
		t.Errorf("RMSE %v with %d atoms, after %+v", got, atomsOf(m), r)
	}
	again, _ := grown(t, train, quadrature.Settings{Threads: 3, Atoms: atomsOf(m)})
	if !bytes.Equal(fileOf(m), fileOf(again)) {
		t.Error("that size on three threads gives another model")
	}
}

func TestTrialSizesLeaveTheGrownModelAsItIs(t *testing.T) {
	d := sectors(testkit.Rand(2), 100, 1)
	plain, _ := grown(t, d, quadrature.Settings{Atoms: 4})
	m, r := grown(t, d, quadrature.Settings{Atoms: 4, TrialSizes: []int{2, 1}})
	if !bytes.Equal(fileOf(m), fileOf(plain)) {
		t.Error("the trials changed the model")
	}
	if got := sizesOf(r.Trials); !slices.Equal(got, []int{1, 2, 4}) {
		t.Errorf("the trials have the sizes %v", got)
	}
}

func TestGrowWeighsRowsAndGivesProbabilities(t *testing.T) {
	// At every point, one row in four is a "b".
	d := readCSV("x,y\n"+strings.Repeat("0,a\n0,a\n0,a\n0,b\n1,a\n1,b\n1,a\n1,a\n", 50), data.ReadOptions{})
	m, _ := grown(t, d, quadrature.Settings{Atoms: 2})
	testkit.Near(t, "probability", answers(t, testkit.Must(m.WithProbabilities()), d)[0].Probabilities[1], 0.25, 0.03)
	weighted, _ := grown(t, d, quadrature.Settings{Atoms: 2, ClassWeights: map[string]float64{"b": 9}})
	if answers(t, weighted, d)[0].Label != "b" {
		t.Error("a heavy class does not win")
	}
}

func TestGrowOnDegenerateTables(t *testing.T) {
	tables := map[string]struct {
		rows   string
		copies int
		want   []float64
	}{
		"duplicates":      {rows: "1,0.5\n2,1.5\n4,0.25\n", copies: 20, want: []float64{0.5, 1.5, 0.25}},
		"constant target": {rows: "1,0.5\n2,0.5\n3,0.5\n", copies: 5, want: []float64{0.5, 0.5, 0.5}},
		"three rows":      {rows: "1,0.5\n2,1.5\n4,0.25\n", copies: 1, want: []float64{0.5, 1.5, 0.25}},
		"conflicts":       {rows: "1,0.5\n1,1.5\n2,4.5\n", copies: 30, want: []float64{1, 1, 4.5}},
		"huge":            {rows: "1e150,0.5\n2e150,1.5\n4e150,0.25\n", copies: 9, want: []float64{0.5, 1.5, 0.25}},
	}
	settings := []quadrature.Settings{
		{},
		{Atoms: 100},
		{Atoms: 100, Ridge: 1e-300, Feature: new(model.Tanh)},
		{Atoms: 20, Method: quadrature.UKQ},
	}
	for name, table := range tables {
		d := readCSV("x,y\n"+strings.Repeat(table.rows, table.copies), data.ReadOptions{})
		for _, s := range settings {
			s.Task = model.Regress
			m, r := grown(t, d, s)
			for i, want := range table.want {
				testkit.Near(t, fmt.Sprint(name, " by ", s.Method), answers(t, m, d)[i].Value, want, 0.15)
			}
			if slices.ContainsFunc(r.Path, math.IsNaN) {
				t.Errorf("%s: the path is %v", name, r.Path)
			}
		}
	}
	oneClass := readCSV("x,y\n1,a\n2,a\n", data.ReadOptions{})
	if m, _ := grown(t, oneClass, quadrature.Settings{}); score(t, m, oneClass) != 1 {
		t.Error("one class is not predicted")
	}
}

func TestGrowKeepsAModelWhenTimeIsUp(t *testing.T) {
	for _, classes := range []int{1, 3} {
		d := sectors(testkit.Rand(3), 300, classes)
		m, r := grown(t, d, quadrature.Settings{Atoms: 10, TimeLimit: time.Nanosecond})
		if atomsOf(m) != 10 || !says(r, "time limit") {
			t.Errorf("%d atoms, with %q", atomsOf(m), r.Notes)
		}
	}
}

func TestHeldOutLossHeedsTheWeights(t *testing.T) {
	d := tableOf("x,w,y", 200, data.ReadOptions{WeightColumn: "w"}, func(i int) string {
		x := float64(i) / 50
		if i%2 == 0 { // wrong, and next to weightless
			return fmt.Sprintf("%v,1e-9,%v", x, 10+math.Sin(x))
		}
		return fmt.Sprintf("%v,1,%v", x, math.Sin(x))
	})
	_, r := grown(t, d, quadrature.Settings{Atoms: 6})
	testkit.Near(t, "held-out RMSE", r.Trials[0].Loss, 0, 0.05)
}

func TestSeparableClassesTakeFewAtoms(t *testing.T) {
	rng := testkit.Rand(1)
	d := tableOf("x,y,ring", 200, data.ReadOptions{}, func(i int) string {
		y, x := math.Sincos(2 * math.Pi * rng.Float64())
		radius := float64(1+i%2) + 0.1*rng.NormFloat64()
		return fmt.Sprintf("%v,%v,r%d", radius*x, radius*y, i%2)
	})
	if m, _ := grown(t, d, quadrature.Settings{}); atomsOf(m) > 4 || score(t, m, d) < 0.99 {
		t.Errorf("%d atoms, with an accuracy of %v", atomsOf(m), score(t, m, d))
	}
}

func TestAClassTooSmallToHoldOutIsLearnt(t *testing.T) {
	const rareRows = 4
	for seed := range uint64(3) {
		rng := testkit.Rand(seed)
		d := tableOf("x,y,kind", 200, data.ReadOptions{}, func(i int) string {
			if i < rareRows {
				return fmt.Sprintf("%v,%v,rare", 1.6+0.1*rng.Float64(), 0.1*rng.Float64())
			}
			return fmt.Sprintf("%v,%v,common", 3*rng.Float64()-1.5, 3*rng.Float64()-1.5)
		})
		m, _ := grown(t, d, quadrature.Settings{Atoms: 3})
		for i, p := range answers(t, m, d)[:rareRows] {
			if p.Label != "rare" {
				t.Errorf("seed %d: row %d is %s", seed, i, p.Label)
			}
		}
	}
}

func TestGrowRefusals(t *testing.T) {
	d := sectors(testkit.Rand(4), 50, 1)
	for want, s := range map[string]quadrature.Settings{
		"for the paper's methods": {NoRefit: true},
		"at most 5000":            {Atoms: 5001},
		"at most 10000":           {Candidates: 10001},
		"from 1 to below":         {Atoms: 3, TrialSizes: []int{3}},
		"needs a target":          {Task: model.Novelty},
		"no classes":              {Balanced: true},
		"precomputed":             {Kernel: testkit.Kernel("precomputed")},
		"unknown method":          {Method: 9},
		"unknown feature":         {Feature: new(model.Feature(9))},
		"unknown task":            {Task: 9},
		"overflow":                {Atoms: 3, Kernel: testkit.Kernel("poly,rate=1e9,degree=90")},
	} {
		_, _, err := quadrature.Grow(t.Context(), d, s)
		testkit.WantError(t, err, want)
		if _, typed := errors.AsType[*diag.Error](err); !typed {
			t.Errorf("%q is not a typed error", err)
		}
	}
}
