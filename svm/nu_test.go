package svm_test

import (
	"bytes"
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
	"github.com/kernwright/kernwright/svm"
)

func predict(t *testing.T, m *model.Model, d *data.Dataset) []model.Prediction {
	t.Helper()
	predictions, _, err := m.Predict(t.Context(), d, model.PredictOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return predictions
}

// mass returns the sum and the largest of the sizes of a model's first weights.
func mass(m *model.Model) (sum, largest float64) {
	for _, w := range m.Parts().Expansion.Outputs[0].Weights {
		sum, largest = sum+math.Abs(w), max(largest, math.Abs(w))
	}
	return sum, largest
}

// A nu form solves the ordinary one at the cost or epsilon that it finds
// (Schölkopf, Smola, Williamson and Bartlett, Neural Computation 12, 2000).
func TestNuFormsAreTheOrdinaryOnes(t *testing.T) {
	rng := testkit.Rand(1)
	for _, x := range []*data.Matrix{testkit.Matrix(rng, 40, 3, 1), testkit.Matrix(rng, 700, 3, 1), testkit.Matrix(rng, 400, 60, 0.1)} {
		for i, spec := range []string{"gaussian", "gaussian,depth=3", "l2,depth=1"} {
			for _, classes := range []int{0, 2} {
				rows, _ := x.Dims()
				t.Run(fmt.Sprint(rows, spec, classes), func(t *testing.T) {
					d, nu := labelled(x, classes), 0.5+0.1*float64(i)
					s := svm.Settings{Kernel: testkit.Kernel(spec), Nu: nu, Tolerance: 1e-7}
					m, r := train(t, d, s)
					sum, largest := mass(m)
					if s.Nu = 0; classes == 0 {
						s.Epsilon, largest = new(m.Parts().Training.Epsilon), 1
					} else {
						s.Cost = largest
					}
					if testkit.Near(t, "nu", sum/largest/float64(rows), nu, 1e-9); r.Status != svm.Converged {
						t.Errorf("the result is %+v", r)
					}
					ordinary, _ := train(t, d, s)
					want := predict(t, ordinary, d)
					for row, p := range predict(t, m, d) {
						testkit.Near(t, "prediction", p.Value, want[row].Value, 1e-4)
					}
				})
			}
		}
	}
}

func TestNoveltyMeetsTheKKTConditions(t *testing.T) {
	const rows, nu = 600, 0.151
	x := testkit.Matrix(testkit.Rand(2), rows, 3, 1)
	for _, spec := range []string{"gaussian", "l1,depth=2"} {
		m, r := train(t, data.FromMatrix(x), svm.Settings{Task: model.Novelty, Nu: nu, Kernel: testkit.Kernel(spec), Scale: data.NoScale})
		p := testkit.Must(model.Load(file(t, m))).Parts()
		gram, b := testkit.Gram(p.Expansion.Kernel, x), make([]float64, rows)
		for j, row := range p.Training.AtomRows {
			b[row] = p.Expansion.Outputs[0].Weights[j]
		}
		sum, _ := mass(m)
		testkit.Near(t, "sum of weights", sum, nu*rows, 1e-9)
		var objective float64
		for i, got := range predict(t, m, data.FromMatrix(x)) {
			var kb float64
			for j, v := range gram[i] {
				kb += v * b[j]
			}
			decision := kb + p.Expansion.Outputs[0].Bias
			testkit.Near(t, "decision", got.Value, decision, 1e-4)
			if objective += b[i] * kb / 2; b[i] < 0 || b[i] > 1 || b[i] < 1 && decision < -1e-3 || b[i] > 0 && decision > 1e-3 || (got.Label == "1") != (got.Value > 0) {
				t.Fatalf("%s: row %d has the weight %v, and the prediction %v", spec, i, b[i], got)
			}
		}
		testkit.Near(t, "objective", r.Objective, objective, 1e-6*objective)
	}
}

func TestNuAtItsEnds(t *testing.T) {
	x := testkit.Matrix(testkit.Rand(3), 60, 2, 1)
	for name, c := range map[string]struct {
		d       *data.Dataset
		s       svm.Settings
		warning string
	}{
		"all bounded":     {read("x,y\n1,a\n2,a\n3,b\n4,b\n"), svm.Settings{Nu: 1}, ""},
		"all novel":       {data.FromMatrix(x), svm.Settings{Nu: 1, Task: model.Novelty}, ""},
		"no tube":         {labelled(x, 0), svm.Settings{Nu: 1}, ""},
		"constant target": {read("x,y\n1,0.5\n2,0.5\n"), svm.Settings{Nu: 0.5}, "is a constant"},
		"no margin":       {read("1 1:1\n-1 1:1\n"), svm.Settings{Nu: 0.5}, "margin"},
		"idle cost":       {labelled(x, 2), svm.Settings{Nu: 0.5, Cost: 2}, "cost has no effect"},
		"no time":         {data.FromMatrix(x), svm.Settings{Task: model.Novelty, TimeLimit: time.Nanosecond, Probability: true}, "before the first step"},
	} {
		m, r := train(t, c.d, c.s)
		warning := slices.IndexFunc(r.Notes, func(note diag.Note) bool { return note.Warning })
		if predict(t, m, c.d); (warning >= 0) != (c.warning != "") || warning >= 0 && !strings.Contains(r.Notes[warning].String(), c.warning) {
			t.Errorf("%s: the notes are %q", name, r.Notes)
		}
	}
}

func TestNuAndCalibrationDoNotDependOnThreadsOrMemory(t *testing.T) {
	x := testkit.Matrix(testkit.Rand(4), 500, 40, 1)
	for _, classes := range []int{0, 3} {
		m, _ := train(t, labelled(x, classes), svm.Settings{Nu: 0.4, Probability: true, Threads: 1})
		if other, _ := train(t, labelled(x, classes), svm.Settings{Nu: 0.4, Probability: true, Threads: 3, Memory: 1}); !bytes.Equal(file(t, other), file(t, m)) {
			t.Errorf("%d classes: the files differ", classes)
		}
	}
}
