package distil

import (
	"context"

	"github.com/kernwright/kernwright/internal/engine/gram"
)

// whitening preconditions the steps of the weights. Units overlap so much that
// plain steps would crawl, so these are Adam's in coordinates in which the units'
// values have mean zero and the identity as their covariance.
type whitening struct {
	means   []float32
	inverse *gram.Multiplier[float32] // of the units' covariance

	gradient  []float32 // in the weights of the centred units: by output, then by unit
	direction []float32 // the inverse times that
}

func newWhitening(host gram.Host, units, outputs int) whitening {
	return whitening{
		means:     make([]float32, units),
		inverse:   gram.NewMultiplier(host.ISA.Single, units, units),
		gradient:  make([]float32, units*outputs),
		direction: make([]float32, units*outputs),
	}
}

// whiten measures the units' covariance, which changes as they move, on the first rows of s.
func (a *adam) whiten(ctx context.Context, s Sample) {
	const fewestRows, rowsPerUnit, relativeRidge = 3000, 4, 0.03
	n, finite := a.moving.net()
	if !finite {
		return
	}
	m := newMoments(ctx, a.host, n.Units, a.points(s.first(max(fewestRows, rowsPerUnit*n.Units.count()))))
	m.factorise(relativeRidge*m.unitVariance()).Invert(m.units, func(j int, row []float64) {
		for i, v := range row {
			a.whitening.inverse.Set(i, j, float32(v))
		}
	})
	convert(a.whitening.means, m.mean[:m.units])
}

// stepWeights moves the weights and the biases. The biases also take up what the
// weights' step would add to the outputs' means.
func (a *adam) stepWeights(ctx context.Context, pace float64) {
	white, momentum := &a.whitening, &a.momentum
	parameters, gradient := &a.moving.network.Parameters, &a.moving.network.Gradient
	units, outputs := a.moving.spec.Units, a.moving.spec.Outputs
	for j, mean := range white.means {
		for o := range outputs {
			white.gradient[o*units+j] = gradient.Weights[j*outputs+o] - mean*gradient.Bias[o]
		}
	}
	white.inverse.Multiply(ctx, a.host.Pool, white.direction, white.gradient)

	squaredLength := dot(gradient.Bias, gradient.Bias) // of the whitened gradient
	for j := range units {
		for o := range outputs {
			direction := white.direction[o*units+j]
			squaredLength += direction * white.gradient[o*units+j]
			momentum.Weights[j*outputs+o] = withGradient(momentum.Weights[j*outputs+o], direction)
		}
	}
	rate := a.weightSquare.update(max(squaredLength, 0)/float32((units+1)*outputs), pace*a.weightStep)

	for o := range outputs {
		momentum.Bias[o] = withGradient(momentum.Bias[o], gradient.Bias[o])
		parameters.Bias[o] -= rate * momentum.Bias[o]
	}
	for j, mean := range white.means {
		for o, v := range momentum.Weights[j*outputs:][:outputs] {
			parameters.Weights[j*outputs+o] -= rate * v
			parameters.Bias[o] += rate * v * mean
		}
	}
}
