package quadrature_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/quadrature"
)

// tableOf reads a header and so many lines.
func tableOf(header string, rows int, options data.ReadOptions, line func(i int) string) *data.Dataset {
	lines := []string{header}
	for i := range rows {
		lines = append(lines, line(i))
	}
	return testkit.Must(data.Read(strings.NewReader(strings.Join(lines, "\n")+"\n"), "t.csv", options))
}

func TestHeldOutLossHeedsTheWeights(t *testing.T) {
	d := tableOf("x,w,y", 200, data.ReadOptions{WeightColumn: "w"}, func(i int) string {
		x := float64(i) / 50
		if i%2 == 0 { // wrong, and next to weightless
			return fmt.Sprintf("%v,1e-9,%v", x, 10+math.Sin(x))
		}
		return fmt.Sprintf("%v,1,%v", x, math.Sin(x))
	})
	_, r := grown(t, d, quadrature.Settings{Atoms: 6})
	testkit.Near(t, "held-out RMSE", r.Trials[0].Loss, 0, 0.05)
}

func TestSeparableClassesTakeFewAtoms(t *testing.T) {
	rng := testkit.Rand(1)
	d := tableOf("x,y,ring", 200, data.ReadOptions{}, func(i int) string {
		y, x := math.Sincos(2 * math.Pi * rng.Float64())
		radius := float64(1+i%2) + 0.1*rng.NormFloat64()
		return fmt.Sprintf("%v,%v,r%d", radius*x, radius*y, i%2)
	})
	if m, _ := grown(t, d, quadrature.Settings{}); atomsOf(m) > 4 || score(t, m, d) < 0.99 {
		t.Errorf("%d atoms, with an accuracy of %v", atomsOf(m), score(t, m, d))
	}
}

func TestAClassTooSmallToHoldOutIsLearnt(t *testing.T) {
	for seed := range uint64(3) {
		rng := testkit.Rand(seed)
		d := tableOf("x,y,kind", 200, data.ReadOptions{}, func(i int) string {
			if i < 4 {
				return fmt.Sprintf("%v,%v,rare", 1.6+0.1*rng.Float64(), 0.1*rng.Float64())
			}
			return fmt.Sprintf("%v,%v,common", 3*rng.Float64()-1.5, 3*rng.Float64()-1.5)
		})
		m, _ := grown(t, d, quadrature.Settings{Atoms: 3})
		for i, p := range answers(t, m, d)[:4] {
			if p.Label != "rare" {
				t.Errorf("seed %d: row %d is %s", seed, i, p.Label)
			}
		}
	}
}
