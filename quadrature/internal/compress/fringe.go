package compress

import (
	"context"
	"math/rand/v2"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/predict"
	"github.com/kernwright/kernwright/model"
)

const (
	// fringeRows is the most rows that a fringe has.
	fringeRows = 20_000
	// One in so many synthetic rows lies beyond the data, so that the small model follows into the fringe.
	oneInFringe = 8
	// The mean reach of a row beyond the data, in distances to a neighbour. A small model
	// is at its worst just outside what it was fitted to, so it is tested further out.
	fittedReach, testedReach = 1, 2
)

// A fringe is synthetic rows that reach beyond the data, with a regressor's answers. Most of
// two regressors' mean square difference can come from rare rows just outside those that were
// fitted. A few hundred held-out rows often have none of them, so the fringe stands in.
type fringe struct {
	x           *data.Matrix
	fullAnswers []model.Prediction
}

// newFringe draws so many rows around the dense rows x.
func (c *compressor) newFringe(ctx context.Context, x *data.Matrix, neighbours [][]int, count int) (*fringe, error) {
	n, columns := x.Dims()
	values := make([]float64, count*columns)
	for i := range count {
		drawBeyond(c.rng, values[i*columns:][:columns], x, i%n, neighbours[i%n], testedReach)
	}
	rows, err := data.NewDense(count, columns, values)
	if err != nil {
		return nil, err
	}
	fullAnswers, err := predict.Of(c.full).Predict(ctx, rows, predict.Options{Threads: c.settings.Threads})
	return &fringe{x: rows, fullAnswers: fullAnswers}, err
}

// drawBeyond sets dst to a point past a row of x, as seen from one of its neighbours. Rows
// lie far apart where their law has a long tail, so there the new ones reach far.
func drawBeyond(rng *rand.Rand, dst []float64, x *data.Matrix, origin int, neighbours []int, meanReach float64) {
	from, neighbour := x.Row(origin).Values, x.Row(neighbours[rng.IntN(len(neighbours))]).Values
	reach := meanReach * rng.ExpFloat64()
	for k := range dst {
		dst[k] = from[k] + reach*(from[k]-neighbour[k])
	}
}

// differences returns how far a small model is from the full one on each row of f, which may be nil.
func (f *fringe) differences(ctx context.Context, small *model.Model, threads int) ([]float64, error) {
	if f == nil {
		return nil, nil
	}
	got, err := predict.Of(small).Predict(ctx, f.x, predict.Options{Threads: threads})
	if err != nil {
		return nil, err
	}
	return differences(f.fullAnswers, got), nil
}
