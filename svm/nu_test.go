package svm_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
)

// weightSizes returns the sum and the largest of the sizes of a model's first weights.
func weightSizes(m *model.Model) (sum, largest float64) {
	for _, w := range m.Parts().Expansion.Outputs[0].Weights {
		sum += math.Abs(w)
		largest = max(largest, math.Abs(w))
	}
	return sum, largest
}

// A nu form solves the ordinary one at the cost or epsilon that it finds
// (Schölkopf, Smola, Williamson and Bartlett, Neural Computation 12, 2000).
func TestNuFormsAreTheOrdinaryOnes(t *testing.T) {
	rng := testkit.Rand(1)
	for _, x := range []*data.Matrix{
		testkit.Matrix(rng, 40, 3, 1),
		testkit.Matrix(rng, 700, 3, 1),
		testkit.Matrix(rng, 400, 60, 0.1),
	} {
		for i, spec := range []string{"gaussian", "gaussian,depth=3", "l2,depth=1"} {
			for _, classes := range []int{0, 2} {
				rows, _ := x.Dims()
				t.Run(fmt.Sprint(rows, spec, classes), func(t *testing.T) {
					d := labelled(x, classes)
					nu := 0.5 + 0.1*float64(i)
					s := svm.Settings{Kernel: testkit.Kernel(spec), Nu: nu, Tolerance: 1e-7}
					m, r := train(t, d, s)
					if r.Status != svm.Converged {
						t.Errorf("the result is %+v", r)
					}
					sum, largest := weightSizes(m)
					s.Nu = 0
					s.Cost = largest
					if classes == 0 {
						s.Cost = 1
						s.Epsilon = new(m.Parts().Training.Epsilon)
					}
					testkit.Near(t, "nu", sum/s.Cost/float64(rows), nu, 1e-9)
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
		s := svm.Settings{Task: model.Novelty, Nu: nu, Kernel: testkit.Kernel(spec), Scale: data.NoScale}
		m, r := train(t, data.FromMatrix(x), s)
		p := reloaded(t, m).Parts()
		gram := testkit.Gram(p.Expansion.Kernel, x)
		b := make([]float64, rows)
		for j, row := range p.Training.AtomRows {
			b[row] = p.Expansion.Outputs[0].Weights[j]
		}
		sum, _ := weightSizes(m)
		testkit.Near(t, "sum of weights", sum, nu*rows, 1e-9)
		var objective float64
		for i, got := range predict(t, m, data.FromMatrix(x)) {
			var kb float64
			for j, v := range gram[i] {
				kb += v * b[j]
			}
			decision := kb + p.Expansion.Outputs[0].Bias
			testkit.Near(t, "decision", got.Value, decision, 1e-4)
			objective += b[i] * kb / 2
			outOfBounds := b[i] < 0 || b[i] > 1
			violates := b[i] < 1 && decision < -1e-3 || b[i] > 0 && decision > 1e-3
			mislabelled := (got.Label == "1") != (got.Value > 0)
			if outOfBounds || violates || mislabelled {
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
	} {
		m, r := train(t, c.d, c.s)
		predict(t, m, c.d) // which must not fail
		warning := ""
		if first := slices.IndexFunc(r.Notes, func(note diag.Note) bool { return note.Warning }); first >= 0 {
			warning = r.Notes[first].String()
		}
		if !strings.Contains(warning, c.warning) || c.warning == "" && warning != "" {
			t.Errorf("%s: the notes are %q", name, r.Notes)
		}
	}
}

func TestNuAndCalibrationDoNotDependOnThreadsOrMemory(t *testing.T) {
	x := testkit.Matrix(testkit.Rand(4), 500, 40, 1)
	for _, classes := range []int{0, 3} {
		m, _ := train(t, labelled(x, classes), svm.Settings{Nu: 0.4, Probability: true, Threads: 1})
		other, _ := train(t, labelled(x, classes), svm.Settings{Nu: 0.4, Probability: true, Threads: 3, Memory: 1})
		if !bytes.Equal(file(t, other), file(t, m)) {
			t.Errorf("%d classes: the files differ", classes)
		}
	}
}
