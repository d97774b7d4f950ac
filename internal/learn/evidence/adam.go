package evidence

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// adam is the state of Kingma and Ba's method for some parameters.
type adam struct {
	// shared gives all the parameters one step size, so that a matrix moves along its gradient.
	shared bool

	steps         float64
	mean, squares []float64
}

// The decays suit a few dozen steps.
const meanDecay, squareDecay = 0.8, 0.95

// ascend moves the parameters up their gradient, each by about the rate at most.
func (a *adam) ascend(parameters, gradient []float64, rate float64) {
	const tiny = 1e-8
	if a.steps == 0 {
		a.mean = make([]float64, len(parameters))
		a.squares = make([]float64, len(parameters))
	}
	a.steps++
	for i, g := range gradient {
		a.mean[i] += (1 - meanDecay) * (g - a.mean[i])
		a.squares[i] += (1 - squareDecay) * (g*g - a.squares[i])
	}
	meanBias := 1 - math.Pow(meanDecay, a.steps)
	squareBias := 1 - math.Pow(squareDecay, a.steps)
	meanSquare := stat.Mean(a.squares, nil)
	for i, square := range a.squares {
		if a.shared {
			square = meanSquare
		}
		parameters[i] += rate * a.mean[i] / meanBias / (math.Sqrt(square/squareBias) + tiny)
	}
}
