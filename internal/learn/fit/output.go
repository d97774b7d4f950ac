package fit

import (
	"math"

	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/model"
)

// An Output is the solution of one dual. Its exported fields are what LIBSVM prints.
type Output struct {
	// Trivial says that a class had no rows, so that nothing was solved.
	Trivial bool
	Steps   int
	// Atoms counts the support vectors, and Bounded those at their bound.
	Atoms, Bounded  int
	Objective, Bias float64
	// Nu is the share of the rows' costs that the weights use.
	Nu float64
	// Cost is that of the C-SVC which a nu-SVC amounts to, and otherwise 1.
	Cost float64
	// Epsilon is the tube that a nu-SVR has found, around the scaled target.
	Epsilon float64
	// Inner has the outputs of the inner folds that calibrated this one.
	Inner []Output

	status    smo.Status
	gap       float64
	minimised float64 // the solver's objective, which Objective rescales
	spread    float64 // of the decision values
	refined   bool    // float32 was not enough

	rows    []int     // the support vectors, in the dual's order
	weights []float64 // as the solver has them: times Cost, they are the model's

	// These are the decision values of the rows of cost 0, and of a novelty
	// detector's other rows. They are nil if there was no time to find them.
	heldDecisions, trainingDecisions []float64
}

// constantOutput votes for whichever of d's classes has training rows.
func (d dual) constantOutput(hasFirst, hasSecond bool) Output {
	o := Output{Trivial: true, Cost: 1}
	switch {
	case hasFirst:
		o.Bias = 1
	case hasSecond:
		o.Bias = -1
	}
	for _, cost := range d.costs {
		if cost == 0 {
			o.heldDecisions = append(o.heldDecisions, o.Bias)
		}
	}
	return o
}

// output keeps the support vectors of d's solution.
func (d dual) output(s smo.Solution) Output {
	scale := d.marginScale(s)
	o := Output{
		Steps:     s.Steps,
		Objective: s.Objective * scale * scale,
		Bias:      s.Bias * scale,
		Cost:      scale,
		Epsilon:   s.Tube,
		status:    s.Status,
		gap:       s.Gap,
		minimised: s.Objective,
		spread:    s.Spread * scale,
		refined:   s.Refined,
	}
	n := len(d.rows)
	var used float64 // of the costs
	for i, cost := range d.costs {
		b := s.B[i]
		if len(s.B) > n { // nu-SVR's negative part
			b += s.B[n+i]
		}
		if b == 0 {
			continue
		}
		o.rows = append(o.rows, d.rows[i])
		o.weights = append(o.weights, b)
		used += math.Abs(b)
		if math.Abs(b) >= cost {
			o.Bounded++
		}
	}
	o.Atoms = len(o.rows)
	o.Nu = used / number.Sum(d.costs)

	if s.Product == nil {
		return o
	}
	for i, cost := range d.costs {
		decision := (s.Product[i] + s.Bias) * scale
		if cost == 0 {
			o.heldDecisions = append(o.heldDecisions, decision)
		} else if d.formulation.problem.Task == model.Novelty {
			o.trainingDecisions = append(o.trainingDecisions, decision)
		}
	}
	return o
}

// marginScale returns the factor that gives a nu-SVC a margin of 1, as C-SVC has.
// It is 1 for the other formulations.
func (d dual) marginScale(s smo.Solution) float64 {
	const largest = 1e15 // a narrower margin is only rounding
	f := d.formulation
	if f.problem.Task != model.Classify || f.nu == 0 {
		return 1
	}
	if scale := 1 / math.Abs(s.Tube); scale < largest {
		return scale
	}
	return 1 / f.tolerance
}

// weightsOver returns the weight of each of its dual's rows, zeros included.
func (o Output) weightsOver(rows []int) []float64 {
	b := make([]float64, len(rows))
	next := 0
	for i, row := range rows {
		if next < len(o.rows) && o.rows[next] == row {
			b[i] = o.weights[next]
			next++
		}
	}
	return b
}

// summary returns o without its lists.
func (o Output) summary() Output {
	o.rows, o.weights = nil, nil
	o.heldDecisions, o.trainingDecisions = nil, nil
	return o
}
