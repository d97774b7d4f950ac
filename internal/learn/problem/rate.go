package problem

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/kernel"
)

// Rated returns k, with a rate that suits the rows if it has none.
func (p *Problem) Rated(k kernel.Kernel) (kernel.Kernel, error) {
	switch {
	case k.Rate() != 0:
		return k, nil
	case p.Precomputed != nil:
		return k.WithRate(precomputedRate(k, p.Precomputed))
	default:
		return withDefaultRate(k, p.X, p.Settings.Seed, p.Place())
	}
}

func withDefaultRate(k kernel.Kernel, x *data.Matrix, seed uint64, place diag.Place) (kernel.Kernel, error) {
	rated, err := k.WithRate(DefaultRate(k, x, seed))
	if err != nil {
		return kernel.Kernel{}, diag.Errorf("distances between rows overflow or vanish, "+
			"so no %v suits them", diag.Rate).
			At(place).
			Advise("scale the features with %v", diag.Scale.To("standard"))
	}
	return rated, nil
}

// DefaultRate returns a rate that suits k on the rows x. It is 0 or +Inf if
// their distances overflow or underflow.
func DefaultRate(k kernel.Kernel, x *data.Matrix, seed uint64) float64 {
	switch {
	case k.Base() == kernel.Linear && k.Depth() == 0:
		return 1
	case k.Base().ShiftInvariant():
		return threeDigits(distanceRate(k.Base(), x, seed) / k.Slope())
	default:
		return dotProductRate(k.Depth(), x)
	}
}

// distanceRate puts the median pair of distinct rows at exp(-2) for the
// Gaussian, which on normal data is scikit-learn's gamma="scale", and at exp(-1)
// for the two exponential bases.
func distanceRate(base kernel.Base, x *data.Matrix, seed uint64) float64 {
	const sampledPairs = 2000
	n, _ := x.Dims()
	rng := rand.New(rand.NewPCG(seed, 0))
	var distances []float64 // squared, unless the base is L1
	for range sampledPairs {
		a := x.Row(rng.IntN(n))
		b := x.Row(rng.IntN(n))
		if d := gram.Distance(a, b, base == kernel.L1); d > 0 {
			distances = append(distances, d)
		}
	}
	if len(distances) == 0 {
		return 1
	}
	slices.Sort(distances)
	median := distances[len(distances)/2]
	switch base {
	case kernel.Gaussian:
		return 2 / median
	case kernel.L2:
		return 1 / math.Sqrt(median)
	default:
		return 1 / median
	}
}

// dotProductRate brings the mean of <x, x> to 1. Under layers it brings the
// largest to 1, which keeps every product within [-1, 1].
func dotProductRate(depth int, x *data.Matrix) float64 {
	var mean, largest float64
	n, _ := x.Dims()
	for i := range n {
		squaredLength := gram.Distance(x.Row(i), data.Row{}, false)
		mean += squaredLength / float64(n)
		largest = max(largest, squaredLength)
	}
	switch {
	case largest == 0:
		return 1
	case depth > 0:
		return 1 / largest
	default:
		return threeDigits(1 / mean)
	}
}

// threeDigits rounds x, so that a user can type it again.
func threeDigits(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64) // out of range gives Inf
	return rounded
}
