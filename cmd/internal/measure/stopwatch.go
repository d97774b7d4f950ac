package measure

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/predict"
	"github.com/kernwright/kernwright/model"
)

const (
	batchRows  = 4096
	singleRows = 32

	// A time is the least of a few runs, of which the first warms up.
	minRuns   = 2
	maxRuns   = 8
	runBudget = 200 * time.Millisecond // for the runs beyond minRuns
)

// A stopwatch times models of one encoding on the same rows. These are encoded
// beforehand, since that costs every model the same.
type stopwatch struct {
	x       *data.Matrix // batchRows of them
	threads int
}

// newStopwatch takes the rows of d or, if that is nil, the model's atoms.
func newStopwatch(m *model.Model, d *data.Dataset, threads int) (stopwatch, error) {
	encoding, x := m.Parts().Encoding, m.Parts().Expansion.Atoms
	if d != nil {
		encoded, _, err := encoding.Apply(d)
		if err != nil {
			return stopwatch{}, err
		}
		x = encoded
	}
	if n, _ := x.Dims(); n == 0 { // a constant model, which is timed on a row of zeros
		x = rows.Sparse(encoding.Features(), []int{0, 0}, nil, nil)
	}
	n, _ := x.Dims()
	batch := make([]int, batchRows)
	for i := range batch {
		batch[i] = i % n
	}
	return stopwatch{x: x.Select(batch), threads: threads}, nil
}

func (w stopwatch) cost(ctx context.Context, m *model.Model) (Cost, error) {
	var file byteCounter
	if err := m.Write(&file); err != nil {
		return Cost{}, err
	}
	predictor := predict.Of(m)
	batch, err := fastest(func() error {
		_, err := predictor.Predict(ctx, w.x, predict.Options{Threads: w.threads})
		return err
	})
	if err != nil {
		return Cost{}, err
	}
	single := predictor.NewSingle()
	singles, err := fastest(func() error {
		for i := range singleRows {
			if _, err := single.Predict(w.x.Row(i)); err != nil {
				return fmt.Errorf("timing a single row: %w", err)
			}
		}
		return nil
	})
	if err != nil {
		return Cost{}, err
	}
	return Cost{Bytes: int(file), BatchSeconds: batch / batchRows, RowSeconds: singles / singleRows}, nil
}

// fastest returns the seconds of the fastest of a few runs, which are never 0.
func fastest(run func() error) (float64, error) {
	least := time.Duration(math.MaxInt64)
	deadline := time.Now().Add(runBudget)
	for i := range maxRuns {
		start := time.Now()
		if i >= minRuns && start.After(deadline) {
			break
		}
		if err := run(); err != nil {
			return 0, err
		}
		least = min(least, time.Since(start))
	}
	return max(least, time.Nanosecond).Seconds(), nil
}

// A byteCounter is a writer that keeps only the length.
type byteCounter int

func (n *byteCounter) Write(b []byte) (int, error) {
	*n += byteCounter(len(b))
	return len(b), nil
}
