package fit

import (
	"context"
	"slices"

	"github.com/kernwright/kernwright/internal/gram"
	"github.com/kernwright/kernwright/internal/simd"
	"github.com/kernwright/kernwright/metric"
	"github.com/kernwright/kernwright/model"
)

// Predict returns the predictions of one of the session's solutions for some of
// its held rows, which must rise. Unlike [Solution.Held], it draws on the shared
// distances, and breaks a tied vote as a model of the other rows alone would.
func (s *Session) Predict(ctx context.Context, solution *Solution, rows []int) ([]model.Prediction, error) {
	t := solution.terms
	predictions, err := s.held(ctx, solution, rows)
	if err != nil || len(t.Labels) <= 2 {
		return predictions, err
	}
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
				if other != c && (p.Decisions[metric.Pair(c, other, len(t.Labels))] > 0) == (c < other) {
					votes++
				}
			}
			if votes > most {
				most, predictions[i].Label = votes, t.Labels[c]
			}
		}
	}
	return predictions, nil
}

func (s *Session) held(ctx context.Context, solution *Solution, rows []int) ([]model.Prediction, error) {
	refined := slices.ContainsFunc(solution.outputs, func(o solved) bool { return o.refined })
	if len(solution.outputs) > 1 && s.sharing && s.single != nil && !refined {
		return decisions(ctx, s.single, solution, rows)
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
	return predictions, nil
}

// decisions fills in just the Decisions of the rows. It takes a block of rows at a
// time, so that even a small cache holds an atom's values for all its outputs.
func decisions[T simd.Float](ctx context.Context, store *gram.Store[T], s *Solution, rows []int) ([]model.Prediction, error) {
	const blockRows = 1024
	order := slices.Concat(s.terms.groups...)
	position, groups := make([]int, len(order)), make([]int, len(s.terms.groups))
	var wanted []int
	for at, row := range order {
		position[row], groups[s.terms.group(row)] = at, s.terms.group(row)
		if _, found := slices.BinarySearch(rows, row); found {
			wanted = append(wanted, at)
		}
	}
	m := store.Open(groups...)
	defer m.Close()
	predictions, product := make([]model.Prediction, len(rows)), make([]float64, blockRows)
	var columns []int
	for block := range slices.Chunk(wanted, blockRows) {
		m.Isolate(block)
		values := make([]float64, len(block)*len(s.outputs))
		for o, output := range s.outputs {
			columns = columns[:0]
			for _, row := range output.rows {
				columns = append(columns, position[row])
			}
			if err := m.Multiply(ctx, product[:len(block)], columns, output.weights); err != nil {
				return nil, err
			}
			for i := range block {
				values[i*len(s.outputs)+o] = product[i]*output.Cost + output.Bias
			}
		}
		for i, at := range block {
			place, _ := slices.BinarySearch(rows, order[at])
			predictions[place].Decisions = slices.Clip(values[i*len(s.outputs):][:len(s.outputs)])
		}
	}
	return predictions, nil
}
