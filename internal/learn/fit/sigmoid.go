package fit

import (
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/model"
)

// An example is one term of the cross-entropy that a sigmoid minimises.
type example struct{ decision, target, weight float64 }

// Sigmoid returns the sigmoid of the decision values with the least cross-entropy
// against the targets, each the probability of the pair's first class. Nil
// weights are 1. It takes Newton steps with backtracking, as Lin, Lin and Weng
// (Machine Learning 68, 2007) do for Platt's method.
func Sigmoid(decisions, targets, weights []float64) model.PairSigmoid {
	const maxSteps = 100
	if weights == nil {
		weights = slices.Repeat([]float64{1}, len(decisions))
	}
	total := number.Sum(weights)
	if !(total > 0) {
		return model.PairSigmoid{}
	}

	// Decisions within [-1, 1] around their mean keep the steps well conditioned.
	var mean, radius float64
	for i, d := range decisions {
		mean += d * weights[i] / total
	}
	for _, d := range decisions {
		radius = max(radius, math.Abs(d-mean))
	}
	if radius <= roundingSlack*math.Abs(mean) {
		radius = math.Inf(1) // they are all the same
	}
	examples := make([]example, len(decisions))
	for i, d := range decisions {
		examples[i] = example{decision: (d - mean) / radius, target: targets[i], weight: weights[i] / total}
	}

	var s model.PairSigmoid
	loss := math.Ln2 // of any targets, at probabilities of a half
	for range maxSteps {
		next, lower := newtonStep(s, loss, examples)
		if lower == loss {
			break
		}
		s, loss = next, lower
	}
	return model.PairSigmoid{A: s.A / radius, B: s.B - s.A/radius*mean}
}

// newtonStep lowers the cross-entropy from that of s, unless s is as good as rounding allows.
func newtonStep(s model.PairSigmoid, before float64, examples []example) (next model.PairSigmoid, after float64) {
	const (
		ridge         = 1e-14 // keeps the Hessian invertible
		leastDecrease = 1e-15
		armijo        = 1e-4 // the share of the predicted decrease that a step must make
	)
	var gradA, gradB, hessAB float64
	hessAA, hessBB := ridge, ridge
	for _, e := range examples {
		p := s.At(e.decision)
		slope := e.weight * (e.target - p)
		curvature := e.weight * p * (1 - p)
		gradA += slope * e.decision
		gradB += slope
		hessAA += curvature * e.decision * e.decision
		hessAB += curvature * e.decision
		hessBB += curvature
	}
	determinant := hessAA*hessBB - hessAB*hessAB
	stepA := (hessAB*gradB - hessBB*gradA) / determinant
	stepB := (hessAB*gradA - hessAA*gradB) / determinant

	decrease := -(gradA*stepA + gradB*stepB)
	for length := 1.0; length*decrease > leastDecrease; length /= 2 {
		next = model.PairSigmoid{A: s.A + length*stepA, B: s.B + length*stepB}
		after = crossEntropy(next, examples)
		if after < before-armijo*length*decrease {
			return next, after
		}
	}
	return s, before
}

// crossEntropy sums t z + log(1 + exp(-z)), with z = A d + B, in a form that cannot overflow.
func crossEntropy(s model.PairSigmoid, examples []example) float64 {
	var loss float64
	for _, e := range examples {
		z := s.A*e.decision + s.B
		loss += e.weight * (e.target*z + max(-z, 0) + math.Log1p(math.Exp(-math.Abs(z))))
	}
	return loss
}
