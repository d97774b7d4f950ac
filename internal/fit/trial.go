package fit

import (
	"cmp"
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
	cost    []float64 // of each row; 0 if it is held
	scaler  data.Scaler
	epsilon float64 // of the scaled target
	record  model.Training
}

func (p *Problem) terms(trial Trial) (*terms, error) {
	t := &terms{Problem: p, held: slices.Clone(trial.Held), cost: slices.Repeat([]float64{1}, p.Data.Len())}
	t.record = model.Training{Cost: cmp.Or(trial.Cost, p.Cost), Tolerance: p.Tolerance}
	copy(t.cost, p.weights)
	for row := range t.cost {
		if t.isHeld(row) {
			t.cost[row] = 0
		} else {
			t.cost[row] *= t.record.Cost
			t.record.Rows++
		}
	}
	if t.record.Rows == 0 {
		return nil, fmt.Errorf("%s: every row is held out, which leaves none to train on", p.Data.Name())
	}
	if p.Task == model.Regress {
		return t, t.scaleTarget(cmp.Or(trial.Epsilon, p.Epsilon))
	}
	if t.record.ClassWeights = p.classWeights(t.cost); t.record.ClassWeights != nil {
		for row, c := range p.Class {
			t.cost[row] *= t.record.ClassWeights[c]
		}
	}
	return t, nil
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
