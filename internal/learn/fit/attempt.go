package fit

import (
	"context"
	"math"
	"time"

	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/model"
)

// An attempt is one run of the solver on a dual.
type attempt struct {
	dual dual
	// cost has one element for each of the dual's rows, and 0 for one that is held.
	cost     []float64
	from     solved
	growth   float64 // of the costs, since from
	pause    time.Time
	progress func(gap float64)
}

// A Fit describes the solution of one dual, in the terms that LIBSVM prints.
type Fit struct {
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
	// Inner has the fits that calibrated this one.
	Inner []Fit
}

// solved is a dual's solution, cut down to its support vectors.
type solved struct {
	Fit
	status  smo.Status
	refined bool // float32 was not enough
	gap     float64
	value   float64 // of the objective that the solver lowers
	spread  float64 // of the decision values
	rows    []int
	weights []float64 // as the solver has them: times Cost, they are the model's
	// held and fitted are the decision values of the rows of cost 0, and of a novelty
	// detector's other rows. They are nil if there was no time to find them.
	held, fitted []float64
}

// costs returns the cost of each of a dual's rows.
func (t *terms) costs(d dual) []float64 {
	rows := t.rows(d)
	cost := make([]float64, len(rows))
	for i, row := range rows {
		cost[i] = t.cost[row]
	}
	return cost
}

func (t *terms) solve(ctx context.Context, k smo.Kernel, a attempt) solved {
	rows := t.rows(a.dual)
	in := &instance{kernel: k, cost: a.cost, first: len(t.groups[a.dual[0]]), from: a.from.over(rows), growth: a.growth}
	in.Tolerance, in.Pause, in.Progress = t.Tolerance, a.pause, a.progress
	if first, second := sum(a.cost[:in.first]) > 0, sum(a.cost[in.first:]) > 0; !first || !second && t.Task == model.Classify {
		return trivial(a.cost, first, second)
	}
	switch nu := t.record.Nu; {
	case t.Task == model.Novelty:
		in.oneClass(nu)
	case t.Task == model.Classify && nu > 0:
		in.nuSVC(nu)
	case t.Task == model.Classify:
		in.cSVC()
	case nu > 0:
		in.nuSVR(t.targets(a.cost), nu)
	default:
		in.epsilonSVR(t.targets(a.cost), t.epsilon)
	}
	return t.cutDown(smo.Solve(ctx, &in.Problem, in.kernel), rows, a.cost)
}

// trivial returns the constant that votes for whichever class has rows.
func trivial(cost []float64, first, second bool) solved {
	s := solved{Fit: Fit{Trivial: true, Cost: 1}}
	if first {
		s.Bias = 1
	} else if second {
		s.Bias = -1
	}
	for _, c := range cost {
		if c == 0 {
			s.held = append(s.held, s.Bias)
		}
	}
	return s
}

// targets returns a regression's scaled targets. A held row's plays no part.
func (t *terms) targets(cost []float64) []float64 {
	y := make([]float64, len(cost))
	for row, c := range cost {
		if c > 0 {
			y[row] = t.scaler.Apply(t.Y[row])
		}
	}
	return y
}

func (t *terms) cutDown(s smo.Solution, rows []int, cost []float64) solved {
	scale := 1.0
	if t.Task == model.Classify && t.record.Nu > 0 {
		// The margin becomes 1. One that rounding may have set is kept positive.
		if scale = 1 / math.Abs(s.Tube); !(scale < 1e15) {
			scale = 1 / t.Tolerance
		}
	}
	out := solved{status: s.Status, refined: s.Refined, gap: s.Gap, value: s.Objective, spread: s.Spread * scale}
	out.Fit = Fit{Steps: s.Steps, Objective: s.Objective * scale * scale, Bias: s.Bias * scale, Cost: scale, Epsilon: s.Tube}
	for i, c := range cost {
		b := s.B[i]
		if len(s.B) > len(cost) {
			b += s.B[len(cost)+i]
		}
		if b != 0 {
			out.rows, out.weights, out.Nu = append(out.rows, rows[i]), append(out.weights, b), out.Nu+math.Abs(b)
			if math.Abs(b) >= c {
				out.Bounded++
			}
		}
		switch {
		case s.Product == nil:
		case c == 0:
			out.held = append(out.held, (s.Product[i]+s.Bias)*scale)
		case t.Task == model.Novelty:
			out.fitted = append(out.fitted, s.Product[i]+s.Bias)
		}
	}
	out.Atoms, out.Nu = len(out.rows), out.Nu/sum(cost)
	return out
}

// over returns the solution over all its dual's rows.
func (s solved) over(rows []int) []float64 {
	b, next := make([]float64, len(rows)), 0
	for i, row := range rows {
		if next < len(s.rows) && s.rows[next] == row {
			b[i], next = s.weights[next], next+1
		}
	}
	return b
}
