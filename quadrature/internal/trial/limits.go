package trial

import (
	"slices"

	"github.com/kernwright/kernwright/model"
)

// Limits returns those of a regressor that was fitted to some targets: their range,
// and a little more for the targets of new rows.
func Limits(targets []float64) *model.Limits {
	const shareOfRange = 0.1
	low, high := slices.Min(targets), slices.Max(targets)
	margin := shareOfRange * (high - low)
	return &model.Limits{Low: low - margin, High: high + margin}
}
