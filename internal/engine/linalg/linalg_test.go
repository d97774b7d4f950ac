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

	"github.com/kernwright/kernwright/internal/engine/simd"
)

// size spans several strips, and ends within one.
const size = 75

// randomGram returns X'X for a random X, and its padded rows.
func randomGram(rng *rand.Rand) (*mat.Dense, [][]float64) {
	x := mat.NewDense(2*size, size, nil)
	x.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, x)
	var a mat.Dense
	a.Mul(x.T(), x)
	rows := make([][]float64, size)
	for i := range rows {
		rows[i] = make([]float64, simd.Pad(size))
		copy(rows[i], a.RawRowView(i))
	}
	return &a, rows
}

func TestSolveRidgeAgreesWithLU(t *testing.T) {
	for _, isa := range simd.Available() {
		rng := rand.New(rand.NewPCG(1, 2))
		a, rows := randomGram(rng)
		ridge := make([]float64, size)
		sides := [][]float64{make([]float64, size), make([]float64, size)}
		for i := range size {
			ridge[i] = rng.Float64()
			a.Set(i, i, a.At(i, i)+ridge[i])
			sides[0][i] = rng.NormFloat64()
			sides[1][i] = 1
			floats.AddConst(math.NaN(), rows[i][:i]) // the lower triangle must not be read
		}
		got, err := SolveRidge(t.Context(), isa.Double, rows, ridge, sides)
		if err != nil {
			t.Fatal(err)
		}
		for s, b := range sides {
			var want mat.VecDense
			if err := want.SolveVec(a, mat.NewVecDense(size, b)); err != nil {
				t.Fatal(err)
			}
			if !floats.EqualApprox(got[s], want.RawVector().Data, 1e-13) {
				t.Errorf("%s, side %d: got %v, want %v", isa.Name, s, got[s], want.RawVector().Data)
			}
		}
	}
}

func TestSolveRidgeFails(t *testing.T) {
	ops := simd.Available()[0].Double
	ridge := []float64{0, 0}
	sides := [][]float64{{1, 2}}
	for name, a := range map[string][][]float64{
		"singular":   {{3, 3}, {3, 3}},
		"indefinite": {{1, 2}, {2, 1}},
		"not finite": {{1, math.NaN()}, {math.NaN(), 1}},
	} {
		if _, err := SolveRidge(t.Context(), ops, a, ridge, sides); !errors.Is(err, ErrNotDefinite) {
			t.Errorf("%s: %v", name, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := SolveRidge(ctx, ops, [][]float64{{1, 0}, {0, 1}}, ridge, sides); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func TestInvertAgreesWithLU(t *testing.T) {
	a, rows := randomGram(rand.New(rand.NewPCG(3, 4)))
	var want mat.Dense
	if err := want.Inverse(a); err != nil {
		t.Fatal(err)
	}
	factor := NewCholesky(simd.Available()[0].Double)
	for j, row := range rows {
		factor.Append(row, j, 0, 0)
	}
	got := mat.NewDense(size, size, nil)
	factor.Invert(size, got.SetRow)
	if !mat.EqualApprox(got, &want, 1e-13) {
		t.Error("the inverses differ")
	}
}

func TestPivotsInAnyOrderRebuildTheMatrix(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	want, rows := randomGram(rng)
	factor := NewCholesky(simd.Available()[0].Double)
	u := mat.NewDense(size, size, nil)
	for at, j := range rng.Perm(size) {
		factor.Pivot(rows[j], j, 0, 0)
		u.SetRow(at, factor.Row(at)[:size])
	}
	var got mat.Dense
	got.Mul(u.T(), u)
	if !mat.EqualApprox(&got, want, 1e-11) {
		t.Error("U'U is not the matrix")
	}
}

func TestDependentPivotIsLeftOut(t *testing.T) {
	// The second unknown repeats the first. The last column is the right-hand side.
	system := [][]float64{{4, 4, 0, 8}, {4, 4, 0, 8}, {0, 0, 1, 3}}
	factor := NewCholesky(simd.Available()[0].Double)
	for j, entries := range system {
		row := make([]float64, simd.Strip)
		copy(row, entries)
		factor.Append(row, j, 0, 1e-12)
	}
	if w := factor.Solve(3, 3); !slices.Equal(factor.Pivots(), []int{0, 2}) || !slices.Equal(w, []float64{2, 0, 3}) {
		t.Errorf("pivots %v, solution %v", factor.Pivots(), w)
	}
}
