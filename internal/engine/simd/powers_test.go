package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAddPowers(t *testing.T) {
	for _, isa := range Available() {
		rng := rand.New(rand.NewPCG(2, 1))
		var p Powers[float32]
		for c, columns := range []int{1, 1, 1, 2, 7, 32} {
			for _, rows := range []int{37, 0, 1, 4, 70, 6} {
				lanes := Strip * (1 + c%3)
				scale := []float64{-1, 8, MostPower}[c%3] / float64(columns)
				panel := guarded[float32](t, rng, lanes*columns, -1, 1)
				src := guarded[float32](t, rng, rows*columns, -1, 1)
				weights := guarded[float64](t, rng, rows, -1e60, 1e60)
				dst := guarded[float64](t, rng, lanes, -1e60, 1e60)
				before := slices.Clone(dst)

				row := func(j int) []float32 { return src[j*columns:][:columns] }
				p.Set(weights, row, columns, scale)
				isa.Single.AddPowers(dst, panel, &p)
				for i, want := range before {
					var size float64
					for j, w := range weights {
						var dot float64
						for k, y := range row(j) {
							dot += scale * float64(y) * float64(panel[PanelIndex(i, columns)+k*Strip])
						}
						want += w * math.Exp2(dot)
						size += math.Abs(w * math.Exp2(dot))
					}
					units := 6 + 2*math.Abs(scale)*float64(columns)
					near(t, isa.Name, dst[i], want, units*roundoff[float32]()*size)
				}
			}
		}
	}
}
