package squares

import (
	"math"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/learn/problem"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
)

func TestASquaredFitIsNeverNegativeNorPastACap(t *testing.T) {
	const n, rounding = 400, 1e-12
	for _, ceiling := range []float64{3.5, math.Inf(1)} {
		for seed := range uint64(8) {
			x := testkit.Matrix(testkit.Rand(seed), n, 2, 1)
			var y, means []float64
			for _, row := range testkit.Rows(x) {
				y = append(y, min(math.Exp(row[0]+row[1]/2), ceiling))
				means = append(means, min(math.Exp(row[0]), ceiling))
			}
			p := testkit.Must(problem.Prepare(testkit.Must(data.FromMatrix(x).WithTarget(y)), problem.Settings{}))
			targets := testkit.Must(NewTargets(p, nil)).WithRoot(nil).WithBounds()
			if !targets.Root() {
				t.Fatalf("ceiling %v, seed %d: the root is not taken", ceiling, seed)
			}
			var fits []float64
			for _, mean := range means {
				fits = append(fits, targets.Scaler.Apply(math.Sqrt(mean)))
			}
			parts := targets.Parts()
			targets.Calibrate(&parts, seq.Range(0, n), [][]float64{fits})

			answer := func(u float64) float64 { return parts.Target.Invert(u + parts.Bend*u*u) }
			low, high := answer(parts.Limits.Low), answer(parts.Limits.High)
			if !(low >= -rounding && low < 0.5 && high > 3.4 && high <= ceiling+rounding) {
				t.Errorf("ceiling %v, seed %d: the answers run from %v to %v", ceiling, seed, low, high)
			}
		}
	}
}
