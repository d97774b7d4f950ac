package problem

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/kernel"
)

// Rated returns k, with a rate and an offset that suit the rows if it has no rate.
func (p *Problem) Rated(k kernel.Kernel) (kernel.Kernel, error) {
	switch {
	case k.Rate() != 0:
		return k, nil
	case p.Precomputed != nil:
		return k.WithRate(precomputedRate(k, p.Precomputed))
	case p.Settings.Plain:
		return p.sample().rated(k, p.Place())
	default:
		return p.sample().rated(p.WithOffset(k), p.Place())
	}
}

// A sample is the rows from which a rate is chosen.
type sample struct {
	x      *data.Matrix
	counts []float64 // how many rows each stands for; nil if one
	seed   uint64
}

func (p *Problem) sample() sample { return sample{x: p.X, counts: p.counts(), seed: p.Settings.Seed} }

func (s sample) rated(k kernel.Kernel, place diag.Place) (kernel.Kernel, error) {
	rated, err := k.WithRate(s.rate(k))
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
	return sample{x: x, seed: seed}.rate(k)
}

func (s sample) rate(k kernel.Kernel) float64 {
	switch {
	case k.Base() == kernel.Linear && k.Depth() == 0:
		return 1
	case k.Base().ShiftInvariant():
		return threeDigits(s.distanceRate(k.Base()) / k.Slope())
	default:
		return s.dotProductRate(k)
	}
}

// distanceRate puts the median pair of distinct rows at exp(-2) for the
// Gaussian, which on normal data is scikit-learn's gamma="scale", and at exp(-1)
// for the two exponential bases.
func (s sample) distanceRate(base kernel.Base) float64 {
	const sampledPairs = 2000
	draw := s.drawer()
	var distances []float64 // squared, unless the base is L1
	for range sampledPairs {
		a := s.x.Row(draw())
		b := s.x.Row(draw())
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

// drawer returns a function that draws rows at random, just as it would if each were repeated by its count.
func (s sample) drawer() func() int {
	n, _ := s.x.Dims()
	rng := rand.New(rand.NewPCG(s.seed, 0))
	if s.counts == nil {
		return func() int { return rng.IntN(n) }
	}
	ends := floats.CumSum(make([]float64, n), s.counts)
	total := max(int(math.Round(ends[n-1])), 1)
	return func() int {
		row, _ := slices.BinarySearch(ends, float64(rng.IntN(total))+0.5)
		return min(row, n-1)
	}
}

// dotProductRate brings the mean of <x, x> to 1. Under layers it goes by the largest: it
// brings that to 1, or with an offset it gives the kernel its [growth] up to there.
func (s sample) dotProductRate(k kernel.Kernel) float64 {
	mean, largest := s.squaredLengths()
	switch {
	case largest == 0:
		return 1
	case k.Depth() == 0:
		return threeDigits(1 / mean)
	case k.Offset() == 0:
		return 1 / largest
	default:
		top := math.Exp(growth(k)) * k.At(max(1-k.Offset(), 0))
		return threeDigits(productAt(k, top) / largest)
	}
}

func (s sample) squaredLengths() (mean, largest float64) {
	n, _ := s.x.Dims()
	squares := make([]float64, n)
	for i := range squares {
		squares[i] = gram.Distance(s.x.Row(i), data.Row{}, false)
	}
	return stat.Mean(squares, s.counts), slices.Max(squares)
}

// threeDigits rounds x, so that a user can type it again.
func threeDigits(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64) // out of range gives Inf
	return rounded
}
