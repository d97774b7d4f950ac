package quadrature_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
)

func grown(t *testing.T, d *data.Dataset, s quadrature.Settings) (*model.Model, quadrature.Report) {
	t.Helper()
	m, r, err := quadrature.Grow(t.Context(), d, s)
	if err != nil {
		t.Fatal(err)
	}
	return testkit.Must(model.Load(fileOf(m))), r
}

func score(t *testing.T, m *model.Model, d *data.Dataset) float64 {
	t.Helper()
	e := testkit.Must(m.Evaluate(t.Context(), d, model.PredictOptions{}))
	if e.Regression != nil {
		return e.Regression.RMSE
	}
	return e.Classification.Accuracy
}

// The noise alone leaves an RMSE of 10, and a constant about 70. No model of three classes is right on more than 93% of rows.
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
	numbers, moreNumbers, classes, moreClasses := sectors(rng, 400, 1), sectors(rng, 1000, 1), sectors(rng, 400, 3), sectors(rng, 1000, 3)
	for _, s := range cases {
		m, r := grown(t, numbers, s)
		name := fmt.Sprint(s.Method, " ", m.Parts().Expansion.Feature)
		if got := score(t, m, moreNumbers); got > 18 || len(r.Path) != atomsOf(m) {
			t.Errorf("%s: RMSE %v, with %d atoms and a path of %d", name, got, atomsOf(m), len(r.Path))
		}
		testkit.Near(t, name+": the end of the path", r.Path[len(r.Path)-1], score(t, m, numbers), 1e-3)
		if m, _ = grown(t, classes, s); score(t, m, moreClasses) < 0.88 {
			t.Errorf("%s: accuracy %v", name, score(t, m, moreClasses))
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
	if again, _ := grown(t, train, quadrature.Settings{Threads: 3, Atoms: atomsOf(m)}); !bytes.Equal(fileOf(m), fileOf(again)) {
		t.Error("that size on three threads gives another model")
	}
}

func TestGrowWeighsRowsAndGivesProbabilities(t *testing.T) {
	// At every point, one row in four is a "b".
	text := "x,y\n" + strings.Repeat("0,a\n0,a\n0,a\n0,b\n1,a\n1,b\n1,a\n1,a\n", 50)
	d := testkit.Must(data.Read(strings.NewReader(text), "t.csv", data.ReadOptions{}))
	m, _ := grown(t, d, quadrature.Settings{Atoms: 2})
	testkit.Near(t, "probability", answers(t, testkit.Must(m.WithProbabilities()), d)[0].Probabilities[1], 0.25, 0.03)
	if m, _ = grown(t, d, quadrature.Settings{Atoms: 2, ClassWeights: map[string]float64{"b": 9}}); answers(t, m, d)[0].Label != "b" {
		t.Error("a heavy class does not win")
	}
}

func TestGrowOnDegenerateTables(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want []float64
	}{
		"duplicates":      {"x,y\n" + strings.Repeat("1,0.5\n2,1.5\n4,0.25\n", 20), []float64{0.5, 1.5, 0.25}},
		"constant target": {"x,y\n" + strings.Repeat("1,0.5\n2,0.5\n3,0.5\n", 5), []float64{0.5, 0.5, 0.5}},
		"three rows":      {"x,y\n1,0.5\n2,1.5\n4,0.25\n", []float64{0.5, 1.5, 0.25}},
		"conflicts":       {"x,y\n" + strings.Repeat("1,0.5\n1,1.5\n2,4.5\n", 30), []float64{1, 1, 4.5}},
		"huge":            {"x,y\n" + strings.Repeat("1e150,0.5\n2e150,1.5\n4e150,0.25\n", 9), []float64{0.5, 1.5, 0.25}},
	} {
		d := testkit.Must(data.Read(strings.NewReader(c.text), "t.csv", data.ReadOptions{}))
		for _, s := range []quadrature.Settings{{Atoms: 100}, {}, {Atoms: 100, Ridge: 1e-300, Feature: new(model.Tanh)}, {Atoms: 20, Method: quadrature.UKQ}} {
			s.Task = model.Regress
			m, r := grown(t, d, s)
			for i, want := range c.want {
				testkit.Near(t, fmt.Sprint(name, " by ", s.Method), answers(t, m, d)[i].Value, want, 0.15)
			}
			if slices.ContainsFunc(r.Path, math.IsNaN) {
				t.Errorf("%s: the path is %v", name, r.Path)
			}
		}
	}
	one := testkit.Must(data.Read(strings.NewReader("x,y\n1,a\n2,a\n"), "t.csv", data.ReadOptions{}))
	if m, _ := grown(t, one, quadrature.Settings{}); score(t, m, one) != 1 {
		t.Error("one class is not predicted")
	}
}

func TestGrowKeepsAModelWhenTimeIsUp(t *testing.T) {
	for _, classes := range []int{1, 3} {
		m, r := grown(t, sectors(testkit.Rand(3), 300, classes), quadrature.Settings{Atoms: 10, TimeLimit: time.Nanosecond})
		if atomsOf(m) != 10 || !says(r, "time limit") {
			t.Errorf("%d atoms, with %q", atomsOf(m), r.Notes)
		}
	}
}

func TestGrowRefusals(t *testing.T) {
	d := sectors(testkit.Rand(4), 50, 1)
	for want, s := range map[string]quadrature.Settings{
		"for the paper's methods": {NoRefit: true},
		"at most 5000":            {Atoms: 5001},
		"needs a target":          {Task: model.Novelty},
		"precomputed":             {Kernel: testkit.Kernel("precomputed")},
		"unknown method":          {Method: 9},
		"unknown feature":         {Feature: new(model.Feature(9))},
		"unknown task":            {Task: 9},
		"overflow":                {Atoms: 3, Kernel: testkit.Kernel("poly,rate=1e9,degree=90")},
	} {
		_, _, err := quadrature.Grow(t.Context(), d, s)
		testkit.WantError(t, err, want)
	}
}
