package trial

import (
	"slices"

	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// Limits returns those of a regressor that was fitted to some targets: their range, and a little
// more for the targets of new rows. A sum of plain Gaussians that stays near that range by
// itself gets none, so that LIBSVM can hold it.
func Limits(e model.Expansion, targets []float64) *model.Limits {
	const margin, near = 0.1, 0.5 // shares of the range
	low, high := slices.Min(targets), slices.Max(targets)
	width := high - low
	isGaussian := e.Feature == model.Section && e.Kernel.Base() == kernel.Gaussian && e.Kernel.Depth() == 0
	if isGaussian && e.Projection == nil && staysWithin(e, low-near*width, high+near*width) {
		return nil
	}
	return &model.Limits{Low: low - margin*width, High: high + margin*width}
}
