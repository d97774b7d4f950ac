package fit

import (
	"math"
	"slices"

	"github.com/kernwright/kernwright/model"
)

// Sigmoid returns the sigmoid of the decision values with the least cross-entropy
// against the targets, each the probability of the pair's first class. Nil
// weights are 1. It takes Newton steps with backtracking, as Lin, Lin and Weng
// (Machine Learning 68, 2007) do for Platt's method.
func Sigmoid(decisions, targets, weights []float64) model.PairSigmoid {
	if weights == nil {
		weights = slices.Repeat([]float64{1}, len(decisions))
	}
	total := sum(weights)
	if !(total > 0) {
		return model.PairSigmoid{}
	}
	// Decisions within [-1, 1] around their mean keep the steps well conditioned.
	var mean, reach float64
	for i, d := range decisions {
		mean += d * weights[i] / total
	}
	for _, d := range decisions {
		reach = max(reach, math.Abs(d-mean))
	}
	if reach <= 1e-12*math.Abs(mean) {
		reach = math.Inf(1) // they are all the same
	}
	points := make([]point, len(decisions))
	for i, d := range decisions {
		points[i] = point{(d - mean) / reach, targets[i], weights[i] / total}
	}

	var s model.PairSigmoid
	for range 100 {
		next, lower := improve(s, points)
		if !lower {
			break
		}
		s = next
	}
	return model.PairSigmoid{A: s.A / reach, B: s.B - s.A/reach*mean}
}

type point struct{ decision, target, weight float64 }

// improve takes one Newton step, unless s is as good as rounding allows.
func improve(s model.PairSigmoid, points []point) (next model.PairSigmoid, lower bool) {
	const ridge = 1e-14
	ga, gb, haa, hab, hbb := 0.0, 0.0, ridge, 0.0, ridge
	for _, p := range points {
		q := s.At(p.decision)
		slope, curve := p.weight*(p.target-q), p.weight*q*(1-q)
		ga, gb = ga+slope*p.decision, gb+slope
		haa, hab, hbb = haa+curve*p.decision*p.decision, hab+curve*p.decision, hbb+curve
	}
	determinant := haa*hbb - hab*hab
	da, db := (hab*gb-hbb*ga)/determinant, (hab*ga-haa*gb)/determinant
	promised, before := -(ga*da + gb*db), crossEntropy(s, points)
	for step := 1.0; step*promised > 1e-15; step /= 2 {
		next = model.PairSigmoid{A: s.A + step*da, B: s.B + step*db}
		if crossEntropy(next, points) < before-1e-4*step*promised {
			return next, true
		}
	}
	return s, false
}

func crossEntropy(s model.PairSigmoid, points []point) (loss float64) {
	for _, p := range points {
		z := s.A*p.decision + s.B
		loss += p.weight * (p.target*z + max(-z, 0) + math.Log1p(math.Exp(-math.Abs(z))))
	}
	return loss
}
