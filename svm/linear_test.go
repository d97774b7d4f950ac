package svm_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/svm"
)

// The rows of most of these tests are enough for the solver to work on the weights.
const linearRows = 2200

func linearSettings(cost float64) svm.Settings {
	return svm.Settings{Kernel: testkit.Kernel("linear,rate=0.5"), Cost: cost, Scale: data.NoScale}
}

func TestLinearKernelConverges(t *testing.T) {
	if testing.Short() {
		t.Skip("the audit takes every pair of rows")
	}
	rng := testkit.Rand(1)
	narrow := testkit.Matrix(rng, linearRows, 6, 1)
	weights := make([]float64, linearRows)
	for i := range weights {
		weights[i] = float64(1 + rng.IntN(4))
	}
	unscaled := slices.Concat(testkit.Rows(narrow)[:500]...)
	for i := range unscaled {
		unscaled[i] = (unscaled[i] + 3) * math.Pow(3, float64(i%6))
	}
	for name, c := range map[string]struct {
		d    *data.Dataset
		cost float64
	}{
		"regression":         {labelled(narrow, 0), 1},
		"weighted rows":      {testkit.Must(labelled(narrow, 2).WithWeights(weights)), 100},
		"three classes":      {labelled(testkit.Matrix(rng, 3*linearRows/2, 4, 1), 3), 1},
		"small and unscaled": {labelled(dense(500, 6, unscaled), 2), 10},
		"sparse":             {labelled(testkit.Matrix(rng, linearRows, 20, 0.1), 2), 1},
	} {
		t.Run(name, func(t *testing.T) {
			m, r := train(t, c.d, linearSettings(c.cost))
			audit(t, m, c.d)
			if r.Steps > 50*c.d.Len() {
				t.Errorf("%d steps", r.Steps)
			}
		})
	}
}

// A polynomial of degree 1 is the same kernel, which the solver takes by its values.
func TestLinearKernelAgreesWithItsValues(t *testing.T) {
	x := testkit.Matrix(testkit.Rand(2), linearRows, 5, 1)
	sparse := testkit.Matrix(testkit.Rand(2), linearRows, 2000, 0.005)
	for name, c := range map[string]struct {
		d *data.Dataset
		s svm.Settings
	}{
		"calibrated":      {labelled(x, 2), svm.Settings{Cost: 0.1, Probability: true, Balanced: true}},
		"nu-SVC":          {labelled(x, 2), svm.Settings{Nu: 0.8}},
		"nu-SVR":          {labelled(x, 0), svm.Settings{Nu: 0.3, Cost: 0.1}},
		"wide and sparse": {labelled(sparse, 2), svm.Settings{Cost: 0.3}},
	} {
		t.Run(name, func(t *testing.T) {
			c.s.Scale, c.s.Tolerance = data.NoScale, 1e-6
			c.s.Kernel = testkit.Kernel("poly,degree=1,offset=0,rate=0.5")
			want, byValues := train(t, c.d, c.s)
			c.s.Kernel = testkit.Kernel("linear,rate=0.5")
			got, byWeights := train(t, c.d, c.s)
			if byWeights.Status != svm.Converged {
				t.Error(byWeights.Status)
			}
			testkit.Near(t, "objective", byWeights.Objective, byValues.Objective, 1e-5*math.Abs(byValues.Objective))
			wanted := predict(t, want, c.d)
			for i, p := range predict(t, got, c.d) {
				testkit.Near(t, "decision", p.Value, wanted[i].Value, 1e-3)
			}

			c.s.Threads, c.s.Memory = 3, 1
			if again, _ := train(t, c.d, c.s); !bytes.Equal(file(t, again), file(t, got)) {
				t.Error("the model depends on the threads or the memory")
			}
		})
	}
}
