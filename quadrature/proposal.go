package quadrature

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kernwright/kernwright/kernel"
)

// A Proposal draws a new point, with no other source of chance than rng.
type Proposal func(rng *rand.Rand) []float64

// Normal draws points of dim coordinates from Normal(0, width^2 I).
func Normal(dim int, width float64) Proposal {
	return func(rng *rand.Rand) []float64 {
		v := make([]float64, max(dim, 0))
		for i := range v {
			v[i] = width * rng.NormFloat64()
		}
		return v
	}
}

// Frequencies draws the points v of a [Wave] from the spectrum of a kernel of a
// distance, so that the mean of exp(i v.(x-y)) is K(x, y) / K(x, x). It is exact at
// every depth. A kernel that falls to a floor gives v = 0 with that probability.
func Frequencies(k kernel.Kernel, dim int) (Proposal, error) {
	if !k.Base().ShiftInvariant() {
		return nil, fmt.Errorf("%v is not a function of a distance, so it has no frequencies; use gaussian, l1 or l2", k.Base())
	}
	rate, standard := RealKernel(k).(realKernel).Rate(), Normal(dim, 1)
	return func(rng *rand.Rand) []float64 {
		v, rate := standard(rng), rate*drawMultiple(k, rng)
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

// drawMultiple draws m, where k is a mixture of its base at m times the rate.
// The layers are the generating functions of a branching process, outermost first.
func drawMultiple(k kernel.Kernel, rng *rand.Rand) float64 {
	m, layer := 1.0, k.Layer()
	for depth := k.Depth(); depth > 0 && m > 0; depth-- {
		if layer == nil {
			upTo, _ := k.WithDepth(depth) // no deeper than k, so valid
			m = distuv.Poisson{Lambda: m * upTo.LogDivisor(), Src: rng}.Rand()
			continue
		}
		inner, _ := k.WithDepth(depth - 1)
		odds := make([]float64, len(layer))
		for power, c := range layer {
			odds[power] = c * math.Pow(inner.At(0), float64(power))
		}
		// Each of the m picks a power: a multinomial draw, as binomials in turn.
		left := m
		m = 0
		for power, own := range odds {
			took := left
			if share := own / floats.Sum(odds[power:]); left > 0 && share < 1 {
				took = distuv.Binomial{N: left, P: share, Src: rng}.Rand()
			}
			m, left = m+took*float64(power), left-took
		}
	}
	return m
}

func newRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(max(seed, 1), 0x9e3779b97f4a7c15)) }

func (p Proposal) draw(rng *rand.Rand, n int) [][]float64 {
	points := make([][]float64, n)
	for i := range points {
		points[i] = p(rng)
	}
	return points
}
