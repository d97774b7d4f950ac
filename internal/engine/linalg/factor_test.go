package linalg

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
)

// laplacian returns a kernel matrix of n random points on a line, plus a ridge, in two forms.
func laplacian[T simd.Float](rng *rand.Rand, n int) (*Symmetric[T], *mat.SymDense) {
	const ridge = 0.5
	points := normals(rng, n)
	tiled := NewSymmetric[T](n)
	plain := mat.NewSymDense(n, nil)
	row := make([]float64, n)
	for i := range n {
		for j := range n {
			row[j] = math.Exp(-4 * math.Abs(points[i]-points[j]))
			plain.SetSym(i, j, row[j])
		}
		plain.SetSym(i, i, row[i]+ridge)
		SetRow(tiled, i, row, ridge)
	}
	return tiled, plain
}

func normals(rng *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = rng.NormFloat64()
	}
	return values
}

func agreesWithLU[T simd.Float](t *testing.T, isa simd.ISA, n int, tolerance float64) {
	rng := rand.New(rand.NewPCG(uint64(n), 0))
	tiled, plain := laplacian[T](rng, n)
	f, err := Factorise(t.Context(), isa, par.New(3), tiled)
	if err != nil {
		t.Fatal(err)
	}
	var want mat.Dense
	if err := want.Inverse(plain); err != nil {
		t.Fatal(err)
	}
	if logDet, _ := mat.LogDet(plain); math.Abs(f.LogDet()-logDet) > tolerance*float64(n) {
		t.Errorf("%s, %d rows: the log determinant is %v, want %v", isa.Name, n, f.LogDet(), logDet)
	}

	sides := make([][]float64, simd.Strip+2)
	for s := range sides {
		sides[s] = normals(rng, n)
	}
	for s, got := range f.Solve(sides) {
		var x mat.VecDense
		x.MulVec(&want, mat.NewVecDense(n, sides[s]))
		if !floats.EqualApprox(got, x.RawVector().Data, 10*tolerance) {
			t.Errorf("%s, %d rows: solution %d differs", isa.Name, n, s)
		}
	}

	var z Inverse[T]
	for _, from := range []int{n / 2, 0} {
		if err := f.Invert(t.Context(), &z, from); err != nil {
			t.Fatal(err)
		}
		for i := from; i < n; i++ {
			for j := from; j < n; j++ {
				if !(math.Abs(float64(z.At(i, j))-want.At(i, j)) <= tolerance) {
					t.Fatalf("%s, %d rows: (%d, %d) is %v, want %v", isa.Name, n, i, j, z.At(i, j), want.At(i, j))
				}
			}
		}
	}
	row := make([]T, n)
	z.Row(row, n/3)
	if row[n-1] != z.At(n/3, n-1) || row[0] != z.At(n/3, 0) {
		t.Errorf("%s, %d rows: Row and At differ", isa.Name, n)
	}
}

func TestFactorAgreesWithLU(t *testing.T) {
	for _, isa := range simd.Available() {
		for _, n := range []int{1, tileSide, tileSide + 1, 3*tileSide + 17} {
			agreesWithLU[float64](t, isa, n, 1e-12)
			agreesWithLU[float32](t, isa, n, 1e-4)
		}
	}
}

func TestFactorDoesNotDependOnThreads(t *testing.T) {
	var solutions [2][]float64
	for i, threads := range []int{1, 5} {
		rng := rand.New(rand.NewPCG(1, 0))
		a, _ := laplacian[float32](rng, 400)
		f, err := Factorise(t.Context(), simd.Available()[0], par.New(threads), a)
		if err != nil {
			t.Fatal(err)
		}
		solutions[i] = f.Solve([][]float64{normals(rng, 400)})[0]
	}
	if !slices.Equal(solutions[0], solutions[1]) {
		t.Error("the solutions differ")
	}
}

func TestFactoriseFails(t *testing.T) {
	isa := simd.Available()[0]
	a, _ := laplacian[float64](rand.New(rand.NewPCG(1, 0)), 200)
	SetRow(a, 150, make([]float64, 200), -1)
	if _, err := Factorise(t.Context(), isa, par.New(2), a); !errors.Is(err, ErrNotDefinite) {
		t.Errorf("indefinite: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Factorise(ctx, isa, par.New(2), a); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func BenchmarkFactorise(b *testing.B) {
	const n = 3000
	a, _ := laplacian[float32](rand.New(rand.NewPCG(1, 0)), n)
	original := slices.Clone(a.values)
	for b.Loop() {
		copy(a.values, original)
		if _, err := Factorise(b.Context(), simd.Available()[0], par.New(1), a); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(n*n*n/3*float64(b.N)/1e9/b.Elapsed().Seconds(), "GFLOP/s")
}
