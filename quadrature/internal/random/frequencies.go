package random

import (
	"cmp"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/tower"
	"github.com/kernwright/kernwright/kernel"
)

// Frequencies draws points v from the spectrum of a kernel of a distance, so that
// the mean of exp(i v.(x-y)) is K(x, y) / K(x, x). A kernel without a rate has rate 1.
func Frequencies(k kernel.Kernel, dim int) (Proposal, error) {
	if !k.Base().ShiftInvariant() {
		return nil, diag.Errorf("%v is not a function of a distance, so it has no frequencies", k.Base()).
			Advise("use gaussian, l1 or l2")
	}
	baseRate := cmp.Or(k.Rate(), 1)
	standard := Normal(dim, 1)
	return func(rng *rand.Rand) []float64 {
		v := standard(rng)
		rate := baseRate * rateMultiple(k, rng)
		switch k.Base() {
		case kernel.Gaussian:
			floats.Scale(math.Sqrt(2*rate), v)
		case kernel.L2: // a ratio of normals is Cauchy
			floats.Scale(rate/rng.NormFloat64(), v)
		default:
			for i := range v {
				v[i] *= rate / rng.NormFloat64()
			}
		}
		return v
	}, nil
}

// rateMultiple draws m, where k is a mixture of its base at m times the rate. The
// layers, outermost first, are the generating functions of a branching process.
func rateMultiple(k kernel.Kernel, rng *rand.Rand) float64 {
	m := 1.0
	layer := k.Layer()
	for depth := k.Depth(); depth > 0 && m > 0; depth-- {
		if layer == nil {
			c := tower.Constants(depth)[depth-1]
			m = distuv.Poisson{Lambda: m * c, Src: rng}.Rand()
			continue
		}
		below, _ := k.WithDepth(depth - 1) // shallower than k, so valid
		odds := make([]float64, len(layer))
		for power, c := range layer {
			odds[power] = c * math.Pow(below.At(0), float64(power))
		}
		m = sumOfDraws(rng, odds, m)
	}
	return m
}

// sumOfDraws returns the sum of n indices that are drawn with the given odds. It
// makes the multinomial draw as one binomial draw after another.
func sumOfDraws(rng *rand.Rand, odds []float64, n float64) float64 {
	var sum float64
	for index, own := range odds {
		count := n
		if share := own / floats.Sum(odds[index:]); n > 0 && share < 1 {
			count = distuv.Binomial{N: n, P: share, Src: rng}.Rand()
		}
		sum += count * float64(index)
		n -= count
	}
	return sum
}
