package linalg

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Map multiplies each of some vectors by a symmetric, positive definite matrix.
type Map func(ctx context.Context, vectors [][]float64) ([][]float64, error)

// CG solves A x = b by preconditioned conjugate gradients, for several b at once,
// which then share each pass over A.
type CG struct {
	// Multiply applies A, and Precondition something near its inverse.
	Multiply, Precondition Map
	// Tolerance is the |b - A x| / |b| at which a system is solved.
	Tolerance      float64
	MostIterations int
	// Report, if it is not nil, gets the largest such ratio after each iteration.
	Report func(residual float64)
}

// An Iterate is what conjugate gradients have reached.
type Iterate struct {
	X [][]float64
	// Residual is the largest |b - A x| / |b|, as the recurrence has it. Rounding
	// can leave the true one higher.
	Residual   float64
	Iterations int
}

// A descent is the state of one system.
type descent struct {
	x, residual, direction []float64
	size                   float64 // |b|
	product                float64 // of the residual with its preconditioned self
}

func (d *descent) relativeResidual() float64 {
	if d.size == 0 {
		return 0
	}
	return floats.Norm(d.residual, 2) / d.size
}

// Solve starts from 0. With an error, it returns the iterate that it had reached.
func (cg CG) Solve(ctx context.Context, sides [][]float64) (Iterate, error) {
	var at Iterate
	descents := make([]*descent, len(sides))
	for s, b := range sides {
		descents[s] = &descent{
			x:         make([]float64, len(b)),
			residual:  slices.Clone(b),
			direction: make([]float64, len(b)),
			size:      floats.Norm(b, 2),
		}
		at.X = append(at.X, descents[s].x)
	}
	for {
		var open []*descent
		at.Residual = 0
		for _, d := range descents {
			residual := d.relativeResidual()
			at.Residual = max(at.Residual, residual)
			if residual > cg.Tolerance {
				open = append(open, d)
			}
		}
		if cg.Report != nil {
			cg.Report(at.Residual)
		}
		if len(open) == 0 || at.Iterations == cg.MostIterations {
			return at, nil
		}
		if err := cg.step(ctx, open); err != nil {
			return at, err
		}
		at.Iterations++
	}
}

func (cg CG) step(ctx context.Context, open []*descent) error {
	vectors := make([][]float64, len(open))
	for i, d := range open {
		vectors[i] = d.residual
	}
	preconditioned, err := cg.Precondition(ctx, vectors)
	if err != nil {
		return err
	}
	for i, d := range open {
		product := floats.Dot(d.residual, preconditioned[i])
		if d.product != 0 {
			floats.Scale(product/d.product, d.direction)
		}
		floats.Add(d.direction, preconditioned[i])
		d.product = product
		vectors[i] = d.direction
	}
	images, err := cg.Multiply(ctx, vectors)
	if err != nil {
		return err
	}
	for i, d := range open {
		curvature := floats.Dot(d.direction, images[i])
		if !(curvature > 0 && d.product > 0) {
			return ErrNotDefinite
		}
		floats.AddScaled(d.x, d.product/curvature, d.direction)
		floats.AddScaled(d.residual, -d.product/curvature, images[i])
	}
	return nil
}
