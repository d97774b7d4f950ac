package quadrature_test

import (
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
	"github.com/kernwright/kernwright/svm"
)

// The rows do not explain the labels, so no two atoms can stand for the three pairs' weights.
func TestASearchKeepsWeightsThatCannotBeFewer(t *testing.T) {
	const n, columns, classes = 90, 20, 3
	rng := testkit.Rand(1)
	y := make([]float64, n)
	for i := range y {
		y[i] = float64(i % classes)
	}
	d := testkit.Must(data.FromMatrix(testkit.Matrix(rng, n, columns, 1)).WithTarget(y))
	inMemory := trained(t, d, svm.Settings{Kernel: testkit.Kernel("linear"), Task: model.Classify})
	full := testkit.Must(model.Load(fileOf(inMemory)))

	others := data.FromMatrix(testkit.Matrix(rng, 400, columns, 1))
	small, report := compressed(t, full, d, quadrature.Settings{MaxLoss: 0.02, Certify: others})
	if atomsOf(small) != classes || apart(t, small, full, others) != 0 || !says(report, "unchanged") {
		t.Errorf("%d atoms, with the notes %q", atomsOf(small), report.Notes.Strings())
	}
	if c := small.Parts().Certificate; c == nil || c.DisagreementBound > 0.02 {
		t.Errorf("the certificate is %+v", c)
	}
}
