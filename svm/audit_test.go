package svm_test

import (
	"bytes"
	"math"
	"slices"
	"sort"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
)

func train(t *testing.T, d *data.Dataset, s svm.Settings) (*model.Model, svm.Result) {
	t.Helper()
	m, r, err := svm.Train(t.Context(), d, s)
	if err != nil {
		t.Fatal(err)
	}
	return m, r
}

func file(t *testing.T, m *model.Model) []byte {
	t.Helper()
	var b bytes.Buffer
	if err := m.Write(&b); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

// audit saves and loads a model, and recomputes its KKT gap and objective on
// the training rows with the scalar float64 kernel.
func audit(t *testing.T, m *model.Model, d *data.Dataset) {
	t.Helper()
	p := testkit.Must(model.Load(file(t, m))).Parts()
	target := testkit.Must(d.Target())
	d = target.Dataset()
	x, _, err := p.Encoding.Apply(d)
	if err != nil {
		t.Fatal(err)
	}
	a := auditor{Parts: p, rows: testkit.Rows(x), atoms: testkit.Rows(p.Expansion.Atoms), weights: d.Weights()}
	for j, origin := range p.Training.AtomRows {
		row := sort.Search(d.Len(), func(i int) bool { return target.Origin(i) >= origin })
		if a.atomRows = append(a.atomRows, row); !slices.Equal(a.atoms[j], a.rows[row]) {
			t.Fatalf("atom %d is not training row %d", j, origin)
		}
	}

	if p.Task == model.Regress {
		y := testkit.Must(target.Numbers())
		a.output(t, p.Expansion.Outputs[0], p.Training.Epsilon/p.Target.Spread, func(i int) (float64, float64, float64) {
			return p.Target.Apply(y[i]), -1, 1
		})
	} else {
		a.pairs(t, target)
	}
	tolerance := p.Training.Tolerance
	if !p.Training.Converged || a.gap >= tolerance {
		t.Errorf("converged is %v, and the true gap %v at tolerance %v", p.Training.Converged, a.gap, tolerance)
	}
	testkit.Near(t, "reported gap", p.Training.KKTGap, a.gap, tolerance/10)
	testkit.Near(t, "reported objective", p.Training.Objective, a.objective, 1e-5*math.Abs(a.objective))
}

type auditor struct {
	model.Parts
	rows, atoms    [][]float64
	weights        []float64
	atomRows       []int
	gap, objective float64
}

func (a *auditor) pairs(t *testing.T, target *data.Target) {
	t.Helper()
	labels, class, _ := target.Classes()
	outputs := a.Expansion.Outputs
	for first := range a.Labels {
		for second := first + 1; second < len(a.Labels); second++ {
			a.output(t, outputs[0], 0, func(i int) (y, lower, upper float64) {
				c, w := slices.Index(a.Labels, labels[class[i]]), 1.0
				if a.Training.ClassWeights != nil {
					w = a.Training.ClassWeights[c]
				}
				switch c {
				case first:
					return 1, 0, w
				case second:
					return -1, -w, 0
				}
				return 0, 0, 0
			})
			outputs = outputs[1:]
		}
	}
}

// output audits one dual, in which pose gives each row's y and its bounds at cost 1.
func (a *auditor) output(t *testing.T, o model.Output, epsilon float64, pose func(i int) (y, lower, upper float64)) {
	t.Helper()
	b, kb := make([]float64, len(a.rows)), make([]float64, len(a.rows))
	for j, atom := range o.Atoms {
		b[a.atomRows[atom]] = o.Weights[j]
	}
	_ = par.New(0).For(t.Context(), len(b), func(i int) {
		if _, lower, upper := pose(i); lower < upper {
			for j, atom := range o.Atoms {
				kb[i] += o.Weights[j] * a.Expansion.Kernel.Eval(a.rows[i], a.atoms[atom])
			}
		}
	})
	top, bottom, sum := math.Inf(-1), math.Inf(1), 0.0
	for i := range b {
		y, lower, upper := pose(i)
		cost := a.Training.Cost
		if a.weights != nil {
			cost *= a.weights[i]
		}
		if b[i] < lower*cost || b[i] > upper*cost {
			t.Fatalf("row %d has the weight %v, outside [%v, %v]", i, b[i], lower*cost, upper*cost)
		}
		if b[i] < upper*cost {
			top = max(top, y-kb[i]-math.Copysign(epsilon, b[i]))
		}
		if b[i] > lower*cost {
			bottom = min(bottom, y-kb[i]+math.Copysign(epsilon, 0-b[i]))
		}
		sum, a.objective = sum+b[i], a.objective+b[i]*(kb[i]/2-y)+epsilon*math.Abs(b[i])
	}
	testkit.Near(t, "sum of weights", sum, 0, 1e-9*a.Training.Cost)
	testkit.Near(t, "bias", o.Bias, (top+bottom)/2, math.Abs(top-bottom)/2+a.Training.Tolerance/10)
	a.gap = max(a.gap, top-bottom)
}
