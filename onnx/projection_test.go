package onnx_test

import (
	"fmt"
	"testing"

	"github.com/kernwright/kernwright/auto"
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

// learnedTrials has blends over projections, for a regression and for two and three classes.
func learnedTrials(t *testing.T) (trials []trial) {
	rng := testkit.Rand(1)
	x := testkit.Matrix(rng, 60, 3, 1)
	y := testkit.Wave(rng, x, 0.1)
	for _, classes := range []int{0, 2, 3} {
		d := testkit.Must(data.FromMatrix(x).WithTarget(y))
		if classes > 0 {
			labels := make([]string, len(y))
			for i, v := range y {
				labels[i] = fmt.Sprint("c", min(max(int((v+1)/2*float64(classes)), 0), classes-1))
			}
			d = testkit.Must(data.FromMatrix(x).WithLabels(labels))
		}
		m, _, err := auto.Fit(t.Context(), d, auto.Settings{Balanced: classes == 3})
		if err != nil {
			t.Fatal(err)
		}
		// Only dates bring waves, so the last ramp becomes one.
		parts := m.Parts()
		p := *parts.Expansion.Projection
		last := len(p.Ramps) - 1
		parts.Expansion.Projection = &model.Projection{Ramps: p.Ramps[:last], Waves: p.Ramps[last:], Map: p.Map}
		if classes == 0 {
			parts.Bend = 0.2
		}
		fresh := testkit.Matrix(rng, 40, 3, 1)
		trials = append(trials, arrayTrial(fmt.Sprint("learned, classes ", classes), parts, fresh))
	}
	return trials
}
