package trial

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/model"
)

// staysWithin reports whether a search finds no peak of a sum of Gaussians above high, and no trough below low.
func staysWithin(e model.Expansion, low, high float64) bool {
	output := e.Outputs[0]
	atoms := len(output.Atoms)
	if atoms == 0 {
		return true
	}
	distances := mat.NewSymDense(atoms, nil)
	for i, a := range output.Atoms {
		for j, b := range output.Atoms[:i] {
			distances.SetSym(i, j, e.Kernel.Rate()*gram.Distance(e.Atoms.Row(int(a)), e.Atoms.Row(int(b)), false))
		}
	}
	upward := landscape{distances: distances, weights: output.Weights}
	downward := landscape{distances: distances, weights: floats.ScaleTo(make([]float64, atoms), -1, output.Weights)}
	return !upward.risesAbove(high-output.Bias) && !downward.risesAbove(output.Bias-low)
}

// A landscape is f(x) = sum_j w_j exp(-|x - a_j|^2). Its peaks lie among the points x = sum_j c_j a_j whose c sum
// to 1, so the atoms' squared distances D are all that it needs: |x - a_j|^2 = (Dc)_j - c'Dc/2.
type landscape struct {
	distances *mat.SymDense
	weights   []float64
}

// risesAbove climbs from each of the heaviest atoms.
func (l landscape) risesAbove(level float64) bool {
	const mostStarts = 32
	starts := seq.Range(0, len(l.weights))
	floats.Argsort(slices.Clone(l.weights), starts)
	starts = starts[max(len(starts)-mostStarts, 0):]
	return slices.ContainsFunc(starts, func(atom int) bool { return l.climb(atom) > level })
}

// climb returns the greatest height on a path of steepest ascent from an atom, in ever shorter steps.
func (l landscape) climb(atom int) float64 {
	const firstStep, lastStep, shrink = 0.25, 0.01, 0.9
	n := len(l.weights)
	c, dc := mat.NewVecDense(n, nil), mat.NewVecDense(n, nil)
	direction := mat.NewVecDense(n, nil)
	c.SetVec(atom, 1)
	highest := math.Inf(-1)
	for step := firstStep; step > lastStep; step *= shrink {
		dc.MulVec(l.distances, c)
		spread := mat.Dot(c, dc) / 2
		for j, w := range l.weights {
			direction.SetVec(j, w*math.Exp(spread-dc.AtVec(j)))
		}
		height := mat.Sum(direction)
		highest = max(highest, height)

		// The gradient lies along sum_j w_j k_j (a_j - x). Its coefficients v sum to 0, so its length^2 is -v'Dv/2.
		direction.AddScaledVec(direction, -height, c)
		squaredLength := -mat.Inner(direction, l.distances, direction) / 2
		if squaredLength <= 0 {
			break
		}
		c.AddScaledVec(c, step/math.Sqrt(squaredLength), direction)
	}
	return highest
}
