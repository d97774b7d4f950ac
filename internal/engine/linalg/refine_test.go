package linalg

import (
	"context"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// counted multiplies by a matrix, and counts its calls.
func counted(a mat.Matrix, calls *int) Map {
	return func(_ context.Context, vectors [][]float64) ([][]float64, error) {
		*calls++
		var images [][]float64
		for _, v := range vectors {
			var image mat.VecDense
			image.MulVec(a, mat.NewVecDense(len(v), v))
			images = append(images, image.RawVector().Data)
		}
		return images, nil
	}
}

func TestRefineAgreesWithLUHoweverRoughItsMatrix(t *testing.T) {
	const n = 60
	rng := rand.New(rand.NewPCG(1, 0))
	_, a := laplacian[float64](rng, n)
	sides := [][]float64{normals(rng, n), make([]float64, n)}
	var want mat.VecDense
	if err := want.SolveVec(a, mat.NewVecDense(n, sides[0])); err != nil {
		t.Fatal(err)
	}
	identity := func(_ context.Context, vectors [][]float64) ([][]float64, error) { return vectors, nil }

	// The last shift makes the matrix negative definite.
	for shift, isNear := range map[float64]bool{1e-8: true, 10: false, -1e3: false} {
		rough := mat.DenseCopyOf(a)
		for i := range n {
			rough.Set(i, i, a.At(i, i)+shift)
		}
		var exactCalls, otherCalls int
		cg := CG{
			Multiply:       counted(a, &exactCalls),
			Precondition:   identity,
			Tolerance:      1e-12,
			MostIterations: 1000,
		}
		got, err := cg.Refine(t.Context(), counted(rough, &otherCalls), sides)
		if err != nil || got.Residual > cg.Tolerance {
			t.Fatalf("shift %g: residual %g, error %v", shift, got.Residual, err)
		}
		if !floats.EqualApprox(got.X[0], want.RawVector().Data, 1e-9) || floats.Norm(got.X[1], 2) != 0 {
			t.Errorf("shift %g: the solution is not LU's", shift)
		}
		if isNear != (exactCalls <= 3) {
			t.Errorf("shift %g: %d exact products", shift, exactCalls)
		}
	}
}
