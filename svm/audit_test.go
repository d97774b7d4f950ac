package svm_test

import (
	"math"
	"slices"
	"sort"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// An auditor adds up the KKT gap and the objective of a model's duals.
type auditor struct {
	parts       model.Parts
	rows, atoms [][]float64
	weights     []float64 // of the rows, or nil
	atomRows    []int

	gap, objective float64
}

// A variable is a row's part in one dual: its y, and its bounds at a cost of 1.
type variable struct{ y, lower, upper float64 }

// audit saves and loads a model, and recomputes its KKT gap and objective on
// the training rows with the scalar float64 kernel.
func audit(t *testing.T, m *model.Model, d *data.Dataset) {
	t.Helper()
	p := m.Parts()
	if k := p.Expansion.Kernel; k.Base() != kernel.Linear || k.Depth() > 0 { // or else the file has only weights
		p = reloaded(t, m).Parts()
	}
	target := testkit.Must(d.Target())
	a := newAuditor(t, p, target)
	if p.Task == model.Regress {
		y := testkit.Must(target.Numbers())
		a.auditOutput(t, p.Expansion.Outputs[0], p.Training.Epsilon/p.Target.Spread, func(row int) variable {
			return variable{y: p.Target.Apply(y[row]), lower: -1, upper: 1}
		})
	} else {
		a.auditPairs(t, target)
	}
	tolerance := p.Training.Tolerance
	if !p.Training.Converged || a.gap >= tolerance {
		t.Errorf("converged is %v, and the true gap %v at tolerance %v", p.Training.Converged, a.gap, tolerance)
	}
	testkit.Near(t, "reported gap", p.Training.KKTGap, a.gap, tolerance/10)
	testkit.Near(t, "reported objective", p.Training.Objective, a.objective, 1e-5*math.Abs(a.objective))
}

// newAuditor also checks that each atom is the training row that the model says it is.
func newAuditor(t *testing.T, p model.Parts, target *data.Target) *auditor {
	t.Helper()
	d := dataops.TargetRows(target)
	x, _, err := p.Encoding.Apply(d)
	if err != nil {
		t.Fatal(err)
	}
	a := &auditor{parts: p, rows: testkit.Rows(x), atoms: testkit.Rows(p.Expansion.Atoms), weights: d.Weights()}
	for j, origin := range p.Training.AtomRows {
		row := sort.Search(d.Len(), func(i int) bool { return dataops.Origin(target, i) >= origin })
		if !slices.Equal(a.atoms[j], a.rows[row]) {
			t.Fatalf("atom %d is not training row %d", j, origin)
		}
		a.atomRows = append(a.atomRows, row)
	}
	return a
}

func (a *auditor) auditPairs(t *testing.T, target *data.Target) {
	t.Helper()
	found, class, err := target.Classes()
	if err != nil {
		t.Fatal(err)
	}
	labels, outputs := a.parts.Labels, a.parts.Expansion.Outputs
	weights := slices.Repeat([]float64{1}, len(labels))
	copy(weights, a.parts.Training.ClassWeights)
	for first := range labels {
		for second := first + 1; second < len(labels); second++ {
			a.auditOutput(t, outputs[0], 0, func(row int) variable {
				switch found[class[row]] {
				case labels[first]:
					return variable{y: 1, upper: weights[first]}
				case labels[second]:
					return variable{y: -1, lower: -weights[second]}
				default:
					return variable{}
				}
			})
			outputs = outputs[1:]
		}
	}
}

// auditOutput audits one dual.
func (a *auditor) auditOutput(t *testing.T, o model.Output, epsilon float64, variableOf func(row int) variable) {
	t.Helper()
	training := a.parts.Training
	b := make([]float64, len(a.rows))
	for j, atom := range o.Atoms {
		b[a.atomRows[atom]] = o.Weights[j]
	}
	kb := make([]float64, len(a.rows))
	testkit.Must(0, par.New(0).For(t.Context(), len(b), func(i int) {
		if v := variableOf(i); v.lower < v.upper {
			for j, atom := range o.Atoms {
				kb[i] += o.Weights[j] * a.parts.Expansion.Kernel.Eval(a.rows[i], a.atoms[atom])
			}
		}
	}))

	var sum float64
	top, bottom := math.Inf(-1), math.Inf(1)
	for i := range b {
		v := variableOf(i)
		cost := training.Cost
		if a.weights != nil {
			cost *= a.weights[i]
		}
		lower, upper := v.lower*cost, v.upper*cost
		if b[i] < lower || b[i] > upper {
			t.Fatalf("row %d has the weight %v, outside [%v, %v]", i, b[i], lower, upper)
		}
		if b[i] < upper {
			top = max(top, v.y-kb[i]-math.Copysign(epsilon, b[i]))
		}
		if b[i] > lower {
			bottom = min(bottom, v.y-kb[i]+math.Copysign(epsilon, 0-b[i]))
		}
		sum += b[i]
		a.objective += b[i]*(kb[i]/2-v.y) + epsilon*math.Abs(b[i])
	}
	testkit.Near(t, "sum of weights", sum, 0, 1e-9*training.Cost)
	testkit.Near(t, "bias", o.Bias, (top+bottom)/2, math.Abs(top-bottom)/2+training.Tolerance/10)
	a.gap = max(a.gap, top-bottom)
}
