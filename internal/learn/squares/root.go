package squares

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/model"
)

// WithRoot returns targets that aim at the square root of a skewed target, such as a price or a
// count. Its noise grows with its size, and that of its root much less. Other targets stay as they are.
// [Targets.WithBounds] must follow it.
func (t Targets) WithRoot(weights []float64) Targets {
	const leastSkew, fewestRows = 0.75, 100
	y := t.problem.Y
	if len(y) < fewestRows || slices.Min(y) < 0 {
		return t
	}
	values := make([]float64, len(y))
	roots := make([]float64, len(y))
	for row := range y {
		values[row] = t.Scaler.Invert(t.Values[0][row] + t.Means[0]) // so that a wild cell stays clipped
		roots[row] = math.Sqrt(max(values[row], 0))
	}
	skew := stat.Skew(values, weights)
	if !(skew > leastSkew && math.Abs(stat.Skew(roots, weights)) < skew) {
		return t
	}
	mean, spread := stat.MeanStdDev(roots, weights)
	t.Scaler = data.Scaler{Center: mean, Spread: spread}
	floats.AddConst(-mean, roots)
	floats.Scale(1/spread, roots)
	t.Values = [][]float64{roots}
	t.Means = []float64{0}
	t.root = true
	return t
}

// Root reports whether the target is a square root.
func (t Targets) Root() bool { return t.root }

// undoRoot has a model answer in the target's units. With m the fit to the root, the target's
// mean is m^2 plus the root's variance. Both are quadratics in the output u, the second
// by a fit to the held rows' squared errors. The model's limits keep their sum rising.
func (t Targets) undoRoot(parts *model.Parts, outputs, misses, weights []float64) {
	center, spread := t.Scaler.Center, t.Scaler.Spread
	quadratic := []float64{center * center, 2 * center * spread, spread * spread}
	squared := floats.MulTo(make([]float64, len(misses)), misses, misses)
	floats.Scale(spread*spread, squared)
	variance, ok := fitQuadratic(outputs, squared, weights)
	if ok && quadratic[1]+variance[1] > 0 {
		floats.Add(quadratic, variance)
	} else {
		quadratic[0] += stat.Mean(squared, weights)
	}

	parts.Target = data.Scaler{Center: quadratic[0], Spread: quadratic[1]}
	parts.Bend = quadratic[2] / quadratic[1]
	limits := model.Limits{Low: -center / spread, High: slices.Max(t.Values[0]) + headroom}
	if vertex := -1 / (2 * parts.Bend); parts.Bend > 0 {
		limits.Low = max(limits.Low, vertex)
	} else if parts.Bend < 0 {
		limits.High = min(limits.High, vertex)
	}
	parts.Limits = &limits
}

// limitSquare narrows the limits until no answer is negative or passes a bound. A root
// within the bounds is not enough, as the variance that is added to its square may have either sign.
func (t Targets) limitSquare(parts *model.Parts) {
	outputFor := func(root float64) float64 { // solves u + bend u^2 = z, where that rises
		z := parts.Target.Apply(root * root)
		u := 2 * z / (1 + math.Sqrt(max(1+4*parts.Bend*z, 0)))
		return clamp(u, *parts.Limits)
	}
	bounds := t.bounds[0]
	parts.Limits.Low = outputFor(max(t.Scaler.Invert(bounds.Low), 0))
	if !math.IsInf(bounds.High, 1) {
		parts.Limits.High = outputFor(t.Scaler.Invert(bounds.High))
	}
}

// fitQuadratic returns the coefficients of least squares, from the constant up. A slight
// ridge keeps the two slopes near 0 where x hardly varies.
func fitQuadratic(x, y, weights []float64) (coefficients []float64, ok bool) {
	const ridge = 0.01
	normal := mat.NewSymDense(3, nil)
	side := mat.NewVecDense(3, nil)
	for i, v := range x {
		powers := mat.NewVecDense(3, []float64{1, v, v * v})
		normal.SymRankOne(normal, weights[i], powers)
		side.AddScaledVec(side, weights[i]*y[i], powers)
	}
	for power := 1; power <= 2; power++ {
		normal.SetSym(power, power, normal.At(power, power)+ridge*floats.Sum(weights))
	}
	var solution mat.VecDense
	err := solution.SolveVec(normal, side)
	return solution.RawVector().Data, err == nil
}
