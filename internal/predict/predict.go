// Package predict takes rows that are encoded already to their predictions: an
// expansion gives each row's outputs, and a [Rule] turns those into a label or a
// number, with probabilities. Package model adds the encoding in front of it.
package predict

import (
	"context"
	"slices"
	"sync"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/progress"
	"github.com/kernwright/kernwright/internal/seq"
)

// An Engine evaluates an expansion.
type Engine interface {
	ChunkRows() int
	Evaluate(ctx context.Context, x *data.Matrix, rows []int, emit func(row int, outputs []float64))
	ForOneRow() func(row data.Row, outputs []float64)
}

// A Machine predicts encoded rows. It is safe for concurrent use.
type Machine struct {
	Engine  func(*par.Pool) Engine
	Outputs int
	Rule    Rule
}

// A Holder gives the module's packages the machine of a type that embeds it, through
// [Of], and adds nothing to that type's public methods.
type Holder struct{ held *Machine }

// Hold returns the holder of m.
func Hold(m *Machine) Holder { return Holder{held: m} }

func (h Holder) machine() *Machine { return h.held }

// Of returns the machine of a *model.Model.
func Of(model interface{ machine() *Machine }) *Machine { return model.machine() }

// Options control the prediction of many rows. The zero value is a good default.
type Options struct {
	// Threads is the number of threads. Zero means every core.
	Threads int
	// Decisions asks for each prediction's Decisions.
	Decisions bool
	// Progress, if it is not nil, follows the share of the rows that are done.
	Progress *progress.Meter
	// Place, if it is not nil, says where a row came from, for an error.
	Place func(row int) diag.Place
}

// Predict returns a prediction for each row of x, which must have the atoms' columns.
func (m *Machine) Predict(ctx context.Context, x *data.Matrix, options Options) ([]Prediction, error) {
	n, _ := x.Dims()
	predictions := make([]Prediction, n)
	err := m.Each(ctx, x, options, func(row, _ int, p Prediction) {
		if !options.Decisions {
			p.Decisions = nil
		}
		p.Decisions = slices.Clone(p.Decisions)
		p.Probabilities = slices.Clone(p.Probabilities)
		predictions[row] = p
	})
	if err != nil {
		return nil, err
	}
	return predictions, nil
}

// Each calls visit, from any thread, with each row's prediction and the index of
// its label. The prediction's slices are valid during the call.
func (m *Machine) Each(
	ctx context.Context, x *data.Matrix, options Options, visit func(row, class int, p Prediction),
) error {
	n, _ := x.Dims()
	if n == 0 {
		return nil
	}
	pool := par.New(options.Threads)
	engine := m.Engine(pool)
	size := evenChunks(n, engine.ChunkRows(), pool.Threads())

	var mu sync.Mutex
	done, firstOverflow := 0, n
	_ = pool.For(ctx, (n+size-1)/size, func(chunk int) {
		rows := seq.Range(chunk*size, min((chunk+1)*size, n))
		voter := NewVoter(m.Rule, options.Decisions)
		overflow := n
		engine.Evaluate(ctx, x, rows, func(row int, outputs []float64) {
			p, class, err := voter.Decide(outputs)
			if err != nil {
				overflow = min(overflow, row)
				return
			}
			visit(row, class, p)
		})
		mu.Lock()
		defer mu.Unlock()
		done += len(rows)
		firstOverflow = min(firstOverflow, overflow)
		options.Progress.Set(float64(done) / float64(n))
	})
	if err := ctx.Err(); err != nil {
		return err
	}
	if firstOverflow < n {
		return errOverflow.At(options.place(firstOverflow))
	}
	return nil
}

func (o Options) place(row int) diag.Place {
	if o.Place == nil {
		return diag.Place{Row: row + 1}
	}
	return o.Place(row)
}

// evenChunks returns a size of at most so many rows, which gives each thread as many chunks.
func evenChunks(rows, most, threads int) int {
	threads = min(threads, rows)
	chunks := (rows + most*threads - 1) / (most * threads) * threads
	return min(most, simd.Pad((rows+chunks-1)/chunks))
}

// A Single predicts one encoded row at a time, for one goroutine at a time. It starts
// no goroutine, and does not allocate once its buffers have grown.
type Single struct {
	evaluate func(row data.Row, outputs []float64)
	outputs  []float64
	voter    *Voter
}

// NewSingle returns a predictor of single rows, with buffers of its own.
func (m *Machine) NewSingle() *Single {
	return &Single{
		evaluate: m.Engine(nil).ForOneRow(),
		outputs:  make([]float64, m.Outputs),
		voter:    NewVoter(m.Rule, true),
	}
}

// Predict returns a row's prediction, whose slices are valid until the next call.
func (s *Single) Predict(row data.Row) (Prediction, error) {
	s.evaluate(row, s.outputs)
	p, _, err := s.voter.Decide(s.outputs)
	return p, err
}
