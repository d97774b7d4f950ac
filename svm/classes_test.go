package svm_test

import (
	"bytes"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
)

func TestBalancedWeightsAndThePositiveClass(t *testing.T) {
	m, _ := train(t, read("x,y\n1,no\n2,no\n3,no\n4,yes\n"), svm.Settings{Balanced: true})
	if p := m.Parts(); !slices.Equal(p.Training.ClassWeights, []float64{2.0 / 3, 2}) || p.Positive != "yes" {
		t.Errorf("class weights %v, positive class %q", p.Training.ClassWeights, p.Positive)
	}
}

// Reversing three classes reverses their pairs, and the sign of each.
func TestClassesOrderTheDecisions(t *testing.T) {
	d := labelled(testkit.Matrix(testkit.Rand(1), 150, 3, 1), 3)
	s := svm.Settings{Tolerance: 1e-7}
	plain, _ := train(t, d, s)

	s.Classes = slices.Clone(plain.Parts().Labels)
	same, _ := train(t, d, s)
	if !bytes.Equal(file(t, same), file(t, plain)) {
		t.Error("the classes in their own order give another file")
	}

	slices.Reverse(s.Classes)
	reversed, _ := train(t, d, s)
	if got := reloaded(t, reversed).Parts().Labels; !slices.Equal(got, s.Classes) {
		t.Fatalf("the labels are %q, want %q", got, s.Classes)
	}
	audit(t, reversed, d)
	want := predict(t, plain, d)
	for row, p := range predict(t, reversed, d) {
		for pair, decision := range p.Decisions {
			testkit.Near(t, "decision", decision, -want[row].Decisions[2-pair], 1e-4)
		}
	}
}

func TestClassesDecideTheTaskAndTheSpelling(t *testing.T) {
	d := read("x,y\n1,0.5\n2,1.5\n3,0.5\n") // which looks like quantities
	m, _ := train(t, d, svm.Settings{Classes: []string{"1.50", "0.50"}})
	if p := m.Parts(); p.Task != model.Classify || !slices.Equal(p.Labels, []string{"1.50", "0.50"}) {
		t.Errorf("the task is %v, with the labels %q", p.Task, p.Labels)
	}
}

func TestAClassWithoutRowsIsNeverPredicted(t *testing.T) {
	d := labelled(testkit.Matrix(testkit.Rand(2), 120, 3, 1), 2)
	classes := []string{"7", "1", "8", "0"}
	for name, s := range map[string]svm.Settings{"cost": {}, "nu": {Nu: 0.5}, "balanced": {Balanced: true}} {
		t.Run(name, func(t *testing.T) {
			s.Classes = []string{"1", "0"}
			two, _ := train(t, d, s)
			want := predict(t, two, d)

			s.Classes = classes
			four, _ := train(t, d, s)
			for row, p := range predict(t, reloaded(t, four), d) {
				if p.Label != want[row].Label {
					t.Fatalf("row %d is %q, want %q", row, p.Label, want[row].Label)
				}
			}
			for row, p := range predict(t, calibrated(t, d, s), d) {
				testkit.Near(t, "sum of the probabilities", floats.Sum(p.Probabilities), 1, 1e-9)
				if absent := p.Probabilities[0] + p.Probabilities[2]; absent > 0.1 {
					t.Fatalf("row %d has the probabilities %v", row, p.Probabilities)
				}
			}
		})
	}
}
