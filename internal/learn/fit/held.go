package fit

import (
	"context"
	"slices"

	"github.com/kernwright/kernwright/internal/pairs"
	"github.com/kernwright/kernwright/model"
)

// Predict returns the predictions of one of the session's solutions for some of
// its held rows, which must rise. Unlike [Solution.Held], it draws on the shared
// distances, and breaks a tied vote as a model of the other rows alone would.
func (s *Session) Predict(ctx context.Context, solution *Solution, rows []int) ([]model.Prediction, error) {
	if len(solution.outputs) > 1 && s.serves(solution) {
		return s.decide(ctx, solution, rows)
	}
	all, err := solution.Held(ctx)
	if err != nil {
		return nil, err
	}
	predictions := all[:0]
	for row, held := range solution.terms.held {
		if !held {
			continue
		}
		if _, wanted := slices.BinarySearch(rows, row); wanted {
			predictions = append(predictions, all[0])
		}
		all = all[1:]
	}
	if len(solution.outputs) > 1 {
		solution.terms.vote(predictions)
	}
	return predictions, nil
}

// PredictGuests is Predict for the guests. It returns nil if the shared distances
// cannot serve them, which leaves them to the solution's model.
func (s *Session) PredictGuests(ctx context.Context, solution *Solution) ([]model.Prediction, error) {
	if !s.serves(solution) || s.shared.guests == nil || len(solution.outputs) == 0 || s.problem.Task == model.Novelty {
		return nil, nil
	}
	return s.decide(ctx, solution, s.shared.guests)
}

// serves reports whether there are shared distances, in a precision that suits the solution.
func (s *Session) serves(solution *Solution) bool {
	return s.shared != nil && s.single != nil && !slices.ContainsFunc(solution.outputs, func(o solved) bool { return o.refined })
}

// vote gives each prediction the label that its decisions choose.
func (t *terms) vote(predictions []model.Prediction) {
	var order []int // of the classes, as they first appear
	for row, c := range t.Class {
		if !t.isHeld(row) && !slices.Contains(order, c) {
			order = append(order, c)
		}
	}
	for i, p := range predictions {
		most := -1
		for _, c := range order {
			votes := 0
			for _, other := range order {
				if other != c && (p.Decisions[pairs.Index(c, other, len(t.Labels))] > 0) == (c < other) {
					votes++
				}
			}
			if votes > most {
				most, predictions[i].Label = votes, t.Labels[c]
			}
		}
	}
}

// decide predicts rows from the session's kernel values. It takes a block of them
// at a time, so that even a small cache holds an atom's values for all its outputs.
func (s *Session) decide(ctx context.Context, solution *Solution, rows []int) ([]model.Prediction, error) {
	const blockRows = 1024
	members, outputs := s.shared.groups(s.problem), solution.outputs
	order := slices.Concat(members...)
	position, groups := make([]int, len(order)), make([]int, len(members))
	for g := range groups {
		groups[g] = g
	}
	var wanted []int
	for at, row := range order {
		position[row] = at
		if _, found := slices.BinarySearch(rows, row); found {
			wanted = append(wanted, at)
		}
	}
	m := s.single.Open(groups...)
	defer m.Close()
	predictions, product := make([]model.Prediction, len(rows)), make([]float64, blockRows)
	var columns []int
	for block := range slices.Chunk(wanted, blockRows) {
		m.Isolate(block)
		values := make([]float64, len(block)*len(outputs))
		for o, output := range outputs {
			columns = columns[:0]
			for _, row := range output.rows {
				columns = append(columns, position[row])
			}
			if err := m.Multiply(ctx, product[:len(block)], columns, output.weights); err != nil {
				return nil, err
			}
			for i := range block {
				values[i*len(outputs)+o] = product[i]*output.Cost + output.Bias
			}
		}
		for i, at := range block {
			place, _ := slices.BinarySearch(rows, order[at])
			predictions[place].Decisions = slices.Clip(values[i*len(outputs):][:len(outputs)])
		}
	}
	if len(outputs) > 1 {
		solution.terms.vote(predictions)
		return predictions, nil
	}
	for i, p := range predictions {
		predictions[i] = solution.terms.decide(p.Decisions)
	}
	return predictions, nil
}
