package quadrature

import (
	"math/rand/v2"

	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/quadrature/internal/random"
)

// A Proposal draws a new point, with no other source of chance than rng.
type Proposal func(rng *rand.Rand) []float64

// Normal draws points of dim coordinates from Normal(0, width^2 I).
func Normal(dim int, width float64) Proposal {
	return random.Normal(dim, width)
}

// Frequencies draws the points v of a [Wave] from the spectrum of a kernel of a
// distance, so that the mean of exp(i v.(x-y)) is K(x, y) / K(x, x). It is exact at
// every depth. A kernel that falls to a floor gives v = 0 with that probability.
func Frequencies(k kernel.Kernel, dim int) (Proposal, error) {
	return random.Frequencies(k, dim)
}
