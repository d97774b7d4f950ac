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

	status    smo.Status
	gap       float64
	minimised float64 // the solver's objective, which Objective rescales
	spread    float64 // of the decision values
	refined   bool    // float32 was not enough

	rows    []int32   // the support vectors, in the dual's order
	weights []float64 // as the model has them: the solver's times Cost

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
	o.heldDecisions = d.memory.floats(zeros(d.costs))
	for i := range o.heldDecisions {
		o.heldDecisions[i] = o.Bias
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
	variables := s.B[:len(d.rows)]
	for i, negative := range s.B[len(d.rows):] { // only nu-SVR has these parts
		variables[i] += negative
	}
	o.Atoms = len(variables) - zeros(variables)
	o.rows = d.memory.rows(o.Atoms)[:0]
	o.weights = d.memory.floats(o.Atoms)[:0]
	var used float64 // of the costs
	for i, cost := range d.costs {
		b := variables[i]
		if b == 0 {
			continue
		}
		o.rows = append(o.rows, int32(d.rows[i]))
		o.weights = append(o.weights, b*scale)
		used += math.Abs(b)
		if math.Abs(b) >= cost {
			o.Bounded++
		}
	}
	o.Nu = used / number.Sum(d.costs)

	if s.Product == nil {
		return o
	}
	o.heldDecisions = d.memory.floats(zeros(d.costs))[:0]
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

// earlierVariables returns the variable of each of d's rows in d.from, zeros included.
func (d dual) earlierVariables() []float64 {
	o := &d.from
	b := d.memory.floats(len(d.rows))
	next := 0
	for i, row := range d.rows {
		if next < len(o.rows) && int(o.rows[next]) == row {
			b[i] = o.weights[next] / o.Cost
			next++
		}
	}
	return b
}

// zeros counts those among the values.
func zeros(values []float64) int {
	n := 0
	for _, v := range values {
		if v == 0 {
			n++
		}
	}
	return n
}

// summary returns o without its lists.
func (o Output) summary() Output {
	o.rows, o.weights = nil, nil
	o.heldDecisions, o.trainingDecisions = nil, nil
	return o
}
