package fit

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/kernel"
)

// DefaultRate returns a rate that suits k on the rows x. It is 0 or +Inf if
// their distances overflow or underflow.
func DefaultRate(k kernel.Kernel, x *data.Matrix, seed uint64) float64 {
	if k.Base() == kernel.Linear && k.Depth() == 0 {
		return 1
	}
	if k.Base().ShiftInvariant() {
		return tidy(distanceRate(k.Base(), x, seed) / k.Slope())
	}
	var mean, longest float64
	rows, _ := x.Dims()
	for i := range rows {
		length := gram.Distance(x.Row(i), data.Row{}, false)
		mean, longest = mean+length/float64(rows), max(longest, length)
	}
	switch {
	case longest == 0:
		return 1
	case k.Depth() > 0:
		return 1 / longest // keeps every product within [-1, 1]
	default:
		return tidy(1 / mean)
	}
}

// distanceRate puts the median pair of distinct rows at exp(-2) for the
// Gaussian, which on normal data is scikit-learn's gamma="scale", and at exp(-1)
// for the two exponential bases.
func distanceRate(base kernel.Base, x *data.Matrix, seed uint64) float64 {
	const pairs = 2000
	rows, _ := x.Dims()
	rng := rand.New(rand.NewPCG(seed, 0))
	var distances []float64
	for range pairs {
		if d := gram.Distance(x.Row(rng.IntN(rows)), x.Row(rng.IntN(rows)), base == kernel.L1); d > 0 {
			distances = append(distances, d)
		}
	}
	if len(distances) == 0 {
		return 1
	}
	slices.Sort(distances)
	switch median := distances[len(distances)/2]; base {
	case kernel.Gaussian:
		return 2 / median
	case kernel.L2:
		return 1 / math.Sqrt(median)
	default:
		return 1 / median
	}
}

// tidy rounds to three digits, which a user can type again.
func tidy(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64) // out of range gives Inf
	return rounded
}
