package fit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/model"
)

// A Trial is one solve of a session. Its zero fields are as in the settings.
type Trial struct {
	Cost    float64
	Epsilon *float64 // in the user's units
	Nu      float64

	// Held marks rows to leave out. The target's scaler and the balanced weights
	// come from the others, as if the held rows were not there.
	Held []bool
	// From is where to start: any solution on the same rows and labels. It
	// changes the time taken, and not the rule for convergence.
	From *Solution

	Progress func(done float64)
}

// terms are the numbers that a trial puts into its duals.
type terms struct {
	*Problem
	held    []bool
	base    float64   // the cost of a row of weight 1
	cost    []float64 // of each row; 0 if it is held
	scaler  data.Scaler
	epsilon float64 // of the scaled target
	record  model.Training
}

func (p *Problem) terms(trial Trial) (*terms, error) {
	t := &terms{Problem: p, held: slices.Clone(trial.Held), cost: make([]float64, p.Data.Len())}
	t.base, t.record = 1, model.Training{Nu: cmp.Or(trial.Nu, p.Nu), Tolerance: p.Tolerance}
	if p.Task == model.Regress || t.record.Nu == 0 {
		t.record.Cost = cmp.Or(trial.Cost, p.Cost)
		t.base = t.record.Cost
	}
	for row := range t.cost {
		if !t.isHeld(row) && p.weight(row) > 0 {
			t.cost[row] = p.weight(row) * t.base
			t.record.Rows++
		}
	}
	if t.record.Rows == 0 {
		return nil, fmt.Errorf("%s: every row is held out or has weight 0, which leaves none to train on", p.Data.Name())
	}
	if p.Task == model.Regress {
		return t, t.scaleTarget(cmp.Or(trial.Epsilon, p.Epsilon))
	}
	t.record.ClassWeights = p.weighClasses(t.cost)
	return t, t.checkNu()
}

// ErrInfeasible is in the error for a nu that the classes cannot meet. The words are LIBSVM's.
var ErrInfeasible = errors.New("specified nu is infeasible")

// checkNu refuses a nu that some pair of classes cannot meet. It counts held rows
// too, since a fold that falls just short can do with a little less.
func (t *terms) checkNu() error {
	if t.record.Nu == 0 || t.Task != model.Classify {
		return nil
	}
	totals := make([]float64, len(t.Labels))
	for row, c := range t.Class {
		totals[c] += t.weight(row)
	}
	for c, w := range t.record.ClassWeights {
		totals[c] *= w
	}
	if t.Balanced && t.classFactor == nil { // whichever rows are held
		return nil
	}
	large := slices.Index(totals, slices.Max(totals))
	small := large
	for c, total := range totals {
		if total > 0 && total < totals[small] {
			small = c
		}
	}
	if most := 2 * totals[small] / (totals[small] + totals[large]); t.record.Nu > most*(1+1e-12) {
		return fmt.Errorf("%s: the %w: %q is so much rarer than %q that nu must be at most %.4g, not %v",
			t.Data.Name(), ErrInfeasible, t.Labels[small], t.Labels[large], most, t.record.Nu)
	}
	return nil
}

func (t *terms) isHeld(row int) bool { return t.held != nil && t.held[row] }

func (t *terms) scaleTarget(epsilon *float64) (err error) {
	y := make([]float64, 0, t.record.Rows)
	for row, v := range t.Y {
		if !t.isHeld(row) {
			y = append(y, v)
		}
	}
	if t.scaler, err = data.FitScaler(y, t.Scale); err != nil {
		return fmt.Errorf("%s: target %q: %w", t.Data.Name(), t.targetName, err)
	}
	t.epsilon, t.record.Epsilon = 0.1, 0.1*t.scaler.Spread
	if epsilon != nil {
		t.epsilon, t.record.Epsilon = *epsilon/t.scaler.Spread, *epsilon
	}
	return nil
}
