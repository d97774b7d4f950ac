package quadrature

import (
	"context"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/quadrature/internal/greedy"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
)

// Refit returns the measure on the given points that minimises its squared MMD
// from the target plus ridge * sum_j |w_j|^2. A point that rounding cannot tell
// from the span of the earlier ones is left out. On noisy data, give a ridge such
// as 1e-5: without one the weights grow without limit as the points fill in.
func Refit(ctx context.Context, target Target, points [][]float64, ridge float64) (*Measure, error) {
	if target == nil || target.Kernel() == nil || len(points) == 0 {
		return nil, diag.Errorf("a refit needs a target with a kernel, and at least one point")
	}
	if ridge < 0 || !number.Finite(ridge) {
		return nil, diag.Errorf("the ridge must be finite and not negative, unlike %v", ridge)
	}
	if err := measure.CheckPoints(points); err != nil {
		return nil, err
	}
	host, err := gram.NewHost(0)
	if err != nil {
		return nil, err
	}
	distinctPoints := measure.Merged(points, nil).Points
	return wrapMeasure(greedy.Refit(ctx, newSpace(host, target), distinctPoints, ridge))
}
