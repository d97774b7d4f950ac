package linalg

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// roughGain is the most that one round asks of the rough matrix, as a share of its residual.
	roughGain = 1e-5
	// leastGain is the share of the true residual that a round may leave, for the next to be rough too.
	leastGain = 0.1
)

// Refine is [CG.Solve] by iterative refinement. Each round solves for the true residual
// with rough, a cheaper matrix that is near A. If it proves not near enough, A takes over.
func (cg CG) Refine(ctx context.Context, rough Map, sides [][]float64) (Iterate, error) {
	at := Iterate{Residual: largestRatio(sides, sides)}
	for _, b := range sides {
		at.X = append(at.X, make([]float64, len(b)))
	}
	residuals := sides
	for at.Residual > cg.Tolerance && at.Iterations < cg.MostIterations {
		before := at.Residual
		// Half of the tolerance is left for the rough matrix's error.
		err := cg.correct(ctx, &at, rough, residuals, max(roughGain, cg.Tolerance/before/2))
		if err != nil && !errors.Is(err, ErrNotDefinite) {
			return at, err
		}
		residuals, err = cg.residuals(ctx, at.X, sides)
		if err != nil {
			return at, err
		}
		at.Residual = largestRatio(residuals, sides)
		if at.Residual > max(cg.Tolerance, leastGain*before) {
			err = cg.correct(ctx, &at, cg.Multiply, residuals, cg.Tolerance/at.Residual)
			return at, err
		}
	}
	return at, nil
}

// correct adds to an iterate the solution of a matrix for its residuals, until only a share of them is left.
func (cg CG) correct(ctx context.Context, at *Iterate, a Map, residuals [][]float64, share float64) error {
	round := CG{
		Multiply:       a,
		Precondition:   cg.Precondition,
		Tolerance:      share,
		MostIterations: cg.MostIterations - at.Iterations,
	}
	if cg.Report != nil {
		round.Report = func(left float64) { cg.Report(at.Residual * left) }
	}
	correction, err := round.Solve(ctx, residuals)
	for s, x := range at.X {
		floats.Add(x, correction.X[s])
	}
	at.Residual *= correction.Residual
	at.Iterations += correction.Iterations
	return err
}

// residuals returns each b - A x.
func (cg CG) residuals(ctx context.Context, x, sides [][]float64) ([][]float64, error) {
	images, err := cg.Multiply(ctx, x)
	if err != nil {
		return nil, err
	}
	for s, image := range images {
		floats.SubTo(image, sides[s], image)
	}
	return images, nil
}

// largestRatio returns the largest |r| / |b| over the sides b that are not 0.
func largestRatio(residuals, sides [][]float64) float64 {
	ratios := make([]float64, len(sides))
	for s, b := range sides {
		if size := floats.Norm(b, 2); size > 0 {
			ratios[s] = floats.Norm(residuals[s], 2) / size
		}
	}
	return slices.Max(ratios)
}
