package gram_test

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/testkit"
)

func TestMultiplierMatchesGonum(t *testing.T) {
	const rows, columns = 2*simd.Strip + 5, 7
	rng := testkit.Rand(1)
	randomMatrix := func(height int) *mat.Dense {
		m := mat.NewDense(height, columns, nil)
		m.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, m)
		return m
	}
	for _, isa := range simd.Available() {
		a := randomMatrix(rows)
		multiplier := gram.NewMultiplier(isa.Double, rows, columns)
		multiplier.SetRows(a.RawMatrix().Data)
		for _, count := range []int{13, 1} { // the second product reuses the memory of the first
			a.Set(rows-1, 3, float64(count))
			multiplier.Set(rows-1, 3, float64(count))
			vectors := randomMatrix(count)
			got := mat.NewDense(count, rows, nil)
			multiplier.Multiply(t.Context(), par.New(2), got.RawMatrix().Data, vectors.RawMatrix().Data)
			var want mat.Dense
			want.Mul(vectors, a.T())
			if !mat.EqualApprox(got, &want, 1e-13) {
				t.Errorf("%s: the products with %d vectors differ from gonum's", isa.Name, count)
			}
		}
	}
}
