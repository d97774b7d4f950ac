package paper

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/linalg"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/closedform"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
)

// A ridgeFit is the kernel ridge regression on the sample, from which EKQ and SIR start.
type ridgeFit struct {
	matrix [][]float64 // the kernel's
	points [][]float64 // the centred rows, or for sections their indices
	alpha  [][]float64 // by output
}

// ridgeUnder fits the sample under k.
func (f *fitter) ridgeUnder(ctx context.Context, k kernel.Kernel) (ridgeFit, error) {
	rows := gram.Points{X: f.sample.x}
	matrix, err := f.host.Operator(gram.Map{Kernel: k}, rows).Rows(ctx, rows)
	if err != nil {
		return ridgeFit{}, err
	}
	alpha, err := f.solveRidge(ctx, matrix)
	return ridgeFit{matrix: matrix, points: f.ridgePoints(), alpha: alpha}, err
}

// ridgeOfNeurons fits the sample under the kernel of neurons whose slopes have the given
// width. The fit has only the upper triangle of its matrix.
func (f *fitter) ridgeOfNeurons(ctx context.Context, slopeWidth float64) (ridgeFit, error) {
	k := closedform.NeuronKernel(slopeWidth)
	points := f.ridgePoints()
	matrix := make([][]float64, len(points))
	err := f.host.Pool.For(ctx, len(points), func(i int) {
		matrix[i] = make([]float64, len(points))
		for j := i; j < len(points); j++ {
			matrix[i][j] = real(k(points[i], points[j]))
		}
	})
	if err != nil {
		return ridgeFit{}, err
	}
	alpha, err := f.solveRidge(ctx, matrix)
	return ridgeFit{matrix: matrix, points: points, alpha: alpha}, err
}

func (f *fitter) ridgePoints() [][]float64 {
	if f.settings.Feature == model.Section {
		return sectionPoints(f.sample.size())
	}
	points := make([][]float64, f.sample.size())
	for i := range points {
		points[i] = f.sample.centred(i)
	}
	return points
}

// solveRidge minimises the weighted mean squared error plus a ridge. The ridge is enough
// to smooth noise away, which would only inflate the fit's total variation.
func (f *fitter) solveRidge(ctx context.Context, matrix [][]float64) ([][]float64, error) {
	const (
		ridgeFactor = 0.003 // times the mean diagonal, over the root of the rows
		leastShare  = 1e-9
	)
	n := float64(len(matrix))
	var meanDiagonal float64
	for i, row := range matrix {
		if !number.AllFinite(row...) {
			return nil, measure.ErrOverflow
		}
		meanDiagonal += row[i] / n
	}
	ridge := ridgeFactor * cmp.Or(meanDiagonal, 1) / math.Sqrt(n)
	ridges := make([]float64, len(matrix))
	for i, share := range f.sample.shares {
		ridges[i] = ridge / max(share, leastShare)
	}
	alpha, err := linalg.SolveRidge(ctx, f.host.ISA.Double, matrix, ridges, f.sample.y)
	if errors.Is(err, linalg.ErrNotDefinite) {
		return nil, diag.Errorf("the kernel matrix of these rows is not positive definite").
			Advise("pass %v", diag.Method.To("ukq"))
	}
	return alpha, err
}

// asMeasure returns the measure with the weights alpha on the fit's points.
func (r ridgeFit) asMeasure() (*measure.Measure, error) {
	mu, err := measure.New(r.points, r.alpha...)
	if err != nil { // some number is not finite
		return nil, measure.ErrOverflow
	}
	return mu, nil
}
