package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// Lengths on both sides of a block, and counts of sources on both sides of a group and of a pass.
var (
	dotLengths = []int{DotStep, 400, dotBlock + DotStep}
	dotSources = []int{1, 2, 3, 8, 70}
)

const testedRows = 2 * DotRows

// checkDots compares AddDots with float64, where the first vectors are the rows and
// the others the sources. The tolerance is a share of the sum of the terms' sizes.
func checkDots(t *testing.T, o *Ops[float32], m Metric, vectors [][]float32, values [][]float64, tolerance float64) {
	t.Helper()
	const lanes, factor = testedRows + 5, -2
	rows, sources := vectors[:testedRows], vectors[testedRows:]
	dst := guarded[float32](t, rand.New(rand.NewPCG(1, 1)), lanes*len(sources), 0, 0)
	for at := range dst {
		dst[at] = float32(at % 7)
	}
	o.AddDots(dst, lanes, m, rows, sources, factor)
	for at, got := range dst {
		want := float64(at % 7)
		size := want
		i, j := at%lanes, testedRows+at/lanes
		if i < testedRows {
			for k, v := range values[i] {
				want += factor * v * values[j][k]
				size += math.Abs(factor * v * values[j][k])
			}
		}
		near(t, "a dot product", got, want, tolerance*size)
	}
}

func TestDotsOfNumbers(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 9))
	for _, isa := range Available() {
		for _, length := range dotLengths {
			for _, sources := range dotSources {
				vectors := make([][]float32, testedRows+sources)
				values := make([][]float64, len(vectors))
				for i := range vectors {
					vectors[i] = guarded[float32](t, rng, length, -1, 1)
					for _, v := range vectors[i] {
						values[i] = append(values[i], float64(v))
					}
				}
				checkDots(t, isa.Single, Dot, vectors, values, 4*roundoff[float32]())
			}
		}
	}
}

func TestDotsOfPairs(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 9))
	check := func(o *Ops[float32], length, sources int, draw func() int16, tolerance float64) {
		vectors := make([][]float32, testedRows+sources)
		values := make([][]float64, len(vectors))
		for i := range vectors {
			vectors[i] = guarded[float32](t, rng, length, 0, 0)
			for k := range 2 * length {
				v := draw()
				Integers(vectors[i])[k] = v
				values[i] = append(values[i], float64(v))
			}
		}
		checkDots(t, o, Paired, vectors, values, tolerance)
	}
	for _, isa := range Available() {
		if !isa.Single.Has(Paired) {
			continue
		}
		for _, length := range dotLengths {
			for _, sources := range dotSources {
				check(isa.Single, length, sources, func() int16 { return int16(rng.IntN(257) - 128) }, 0)
				check(isa.Single, length, sources, func() int16 { return -MaxPaired }, 4*roundoff[float32]())
			}
		}
	}
}

func TestDotsAreSymmetricToTheBit(t *testing.T) {
	const n = 2 * DotRows // so that some sources are in a group, and one is not
	rng := rand.New(rand.NewPCG(3, 3))
	vectors := make([][]float32, n)
	for i := range vectors {
		vectors[i] = guarded[float32](t, rng, dotBlock+3*DotStep, -1, 1)
	}
	for _, isa := range Available() {
		dst := slices.Repeat([]float32{0.3}, n*n)
		isa.Single.AddDots(dst, n, Dot, vectors, vectors, 0.7)
		for at, v := range dst {
			near(t, isa.Name+": a mirror image", dst[at%n*n+at/n], float64(v), 0)
		}
	}
}

func BenchmarkDots(b *testing.B) {
	const rows, sources, length = 256, 192, 400
	vectors := slices.Collect(slices.Chunk(make([]float32, (rows+sources)*length), length))
	dst := make([]float32, rows*sources)
	o := Available()[0].Single
	for name, m := range map[string]Metric{"numbers": Dot, "pairs": Paired} {
		b.Run(name, func(b *testing.B) {
			if !o.Has(m) {
				b.Skip("this processor has no 16-bit product")
			}
			for b.Loop() {
				o.AddDots(dst, rows, m, vectors[:rows], vectors[rows:], 1)
			}
			b.ReportMetric(rows*sources*length*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "elements/ns")
		})
	}
}
