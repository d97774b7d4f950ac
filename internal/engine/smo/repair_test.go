package smo

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/testkit"
)

func TestRepairIsFeasible(t *testing.T) {
	for seed := range uint64(500) {
		rng := testkit.Rand(seed)
		n := 1 + rng.IntN(12)
		b := make([]float64, n)
		lower := make([]float64, n)
		upper := make([]float64, n)
		var target float64
		for i := range b {
			lower[i] = -float64(rng.IntN(3))
			upper[i] = float64(rng.IntN(3))
			feasible := []float64{0, lower[i], upper[i], lower[i] + rng.Float64()*(upper[i]-lower[i])}
			b[i] = feasible[rng.IntN(len(feasible))]
			target += feasible[rng.IntN(len(feasible))]
		}
		Repair(b, lower, upper, target)
		for i, v := range b {
			if v < lower[i] || v > upper[i] {
				t.Fatalf("seed %d: %v is outside [%v, %v]", seed, v, lower[i], upper[i])
			}
		}
		testkit.Near(t, fmt.Sprint("sum at seed ", seed), floats.Sum(b), target, 1e-11)
	}
}
