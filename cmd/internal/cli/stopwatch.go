package cli

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/model"
)

// modelCost is what a model takes to ship and to serve.
type modelCost struct {
	Bytes int `json:"bytes"`
	// The times are for one row: among many on all the threads, or alone on one.
	BatchSeconds float64 `json:"batch_seconds"`
	RowSeconds   float64 `json:"row_seconds"`
}

func (c modelCost) size() string { return humanize.Bytes(uint64(c.Bytes)) }

func microseconds(seconds float64) string {
	return humanize.FtoaWithDigits(1e6*seconds, max(0, 2-int(math.Floor(math.Log10(1e6*seconds))))) + " µs"
}

// modelFigures add a score, if the rows have labels.
type modelFigures struct {
	modelCost
	Accuracy *float64 `json:"accuracy,omitempty"`
	RMSE     *float64 `json:"rmse,omitempty"`
}

// A stopwatch times models of one encoding on the same rows. These are encoded
// beforehand, which costs every model the same.
type stopwatch struct {
	d       *data.Dataset // may be nil
	x       *data.Matrix
	threads int
}

// newStopwatch takes rows of d, or without d the model's atoms.
func newStopwatch(m *model.Model, d *data.Dataset, threads int) (w *stopwatch, err error) {
	const batch = 4096
	p := m.Parts()
	w = &stopwatch{d: d, x: p.Expansion.Atoms, threads: threads}
	if d != nil {
		w.x, _, err = p.Encoding.Apply(d)
	} else if atoms, _ := w.x.Dims(); atoms == 0 {
		w.x, err = data.NewSparse(p.Encoding.Features(), []int{0, 0}, nil, nil)
	}
	if err != nil {
		return nil, err
	}
	n, _ := w.x.Dims()
	rows := make([]int, batch)
	for i := range rows {
		rows[i] = i % n
	}
	w.x, err = firstColumns(w.x.Select(rows), p.Encoding.Features())
	return w, err
}

// firstColumns drops the features that LIBSVM text may have beyond the model's.
func firstColumns(x *data.Matrix, width int) (*data.Matrix, error) {
	rows, columns := x.Dims()
	if columns <= width {
		return x, nil
	}
	start, index, values := []int{0}, []int32(nil), []float64(nil)
	for i := range rows {
		for k, v := range x.Row(i).All() {
			if k < width {
				index, values = append(index, int32(k)), append(values, v)
			}
		}
		start = append(start, len(values))
	}
	if x.Sparse() {
		return data.NewSparse(width, start, index, values)
	}
	return data.NewDense(rows, width, values)
}

func (w *stopwatch) figures(ctx context.Context, m *model.Model) (f modelFigures, err error) {
	cost, err := w.cost(ctx, m)
	if err != nil {
		return f, err
	}
	if f.modelCost = *cost; w.d == nil {
		return f, nil
	}
	// Rows without labels, or with others than the model's, have no score.
	if e, err := m.Evaluate(ctx, w.d, model.PredictOptions{Threads: w.threads}); err == nil && e.Regression != nil {
		f.RMSE = &e.Regression.RMSE
	} else if err == nil {
		f.Accuracy = &e.Classification.Accuracy
	}
	return f, ctx.Err()
}

type byteCounter int

func (n *byteCounter) Write(b []byte) (int, error) {
	*n += byteCounter(len(b))
	return len(b), nil
}

func (w *stopwatch) cost(ctx context.Context, m *model.Model) (*modelCost, error) {
	var bytes byteCounter
	if err := m.Write(&bytes); err != nil {
		return nil, err
	}
	m, err := distil.OnEncodedRows(m.Parts())
	if err != nil {
		return nil, err
	}
	rows, _ := w.x.Dims()
	batch, err := fastest(rows, func() error {
		_, _, err := m.Predict(ctx, data.FromMatrix(w.x), model.PredictOptions{Threads: w.threads})
		return err
	})
	if err != nil {
		return nil, err
	}
	const singles = 32
	predictor := m.NewPredictor()
	single, err := fastest(singles, func() (err error) {
		for i := 0; i < singles && err == nil; i++ {
			if row := w.x.Row(i); w.x.Sparse() {
				_, err = predictor.PredictSparse(row.Index, row.Values)
			} else {
				_, err = predictor.Predict(row.Values)
			}
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("timing a single row: %w", err)
	}
	return &modelCost{int(bytes), batch, single}, nil
}

// fastest returns the seconds a row of the fastest of a few runs. The first warms up.
func fastest(rows int, run func() error) (float64, error) {
	least, start := time.Duration(math.MaxInt64), time.Now()
	for i := 0; i < 2 || i < 8 && time.Since(start) < 200*time.Millisecond; i++ {
		before := time.Now()
		if err := run(); err != nil {
			return 0, err
		}
		least = min(least, time.Since(before))
	}
	return max(least, 1).Seconds() / float64(rows), nil
}
