// Package measure takes the figures that commands print about a model: its bytes,
// its speed, its score and its norms.
package measure

import (
	"context"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/model"
)

// A Cost is what a model takes to ship and to serve.
type Cost struct {
	Bytes int `json:"bytes"`
	// The times are for one row: among many on all the threads, or alone on one.
	BatchSeconds float64 `json:"batch_seconds"`
	RowSeconds   float64 `json:"row_seconds"`
}

// Figures add a score to a cost, if the rows have labels.
type Figures struct {
	Cost
	Accuracy *float64 `json:"accuracy,omitempty"`
	RMSE     *float64 `json:"rmse,omitempty"`
}

// A Comparison sets a small model beside the full one.
type Comparison struct {
	Full, Small Figures
	// Costs has the cost of the small model, and of each of the others.
	Costs map[*model.Model]*Cost
	// ScoredOn is the name of the rows, if there were any.
	ScoredOn string
}

// Compare scores and times a full and a small model on d, which may be nil, and
// times any others. They must all have the full model's encoding.
func Compare(
	ctx context.Context, full, small *model.Model, others []*model.Model, d *data.Dataset, threads int,
) (Comparison, error) {
	watch, err := newStopwatch(full, d, threads)
	if err != nil {
		return Comparison{}, err
	}
	fullFigures, err := figures(ctx, watch, full, d)
	if err != nil {
		return Comparison{}, err
	}
	smallFigures, err := figures(ctx, watch, small, d)
	if err != nil {
		return Comparison{}, err
	}
	c := Comparison{Full: fullFigures, Small: smallFigures, Costs: map[*model.Model]*Cost{small: &smallFigures.Cost}}
	if d != nil {
		c.ScoredOn = d.Name()
	}
	for _, m := range others {
		if m == small {
			continue
		}
		cost, err := watch.cost(ctx, m)
		if err != nil {
			return Comparison{}, err
		}
		c.Costs[m] = &cost
	}
	return c, nil
}

func figures(ctx context.Context, watch stopwatch, m *model.Model, d *data.Dataset) (Figures, error) {
	cost, err := watch.cost(ctx, m)
	f := Figures{Cost: cost}
	if err != nil || d == nil {
		return f, err
	}
	scores, err := m.Evaluate(ctx, d, model.PredictOptions{Threads: watch.threads})
	switch {
	case err != nil: // rows without labels, or with others than the model's, have no score
	case scores.Regression != nil:
		f.RMSE = &scores.Regression.RMSE
	default:
		f.Accuracy = &scores.Classification.Accuracy
	}
	return f, ctx.Err()
}
