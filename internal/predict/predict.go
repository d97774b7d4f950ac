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
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/progress"
	"github.com/kernwright/kernwright/internal/seq"
)

// A Machine predicts encoded rows. It is safe for concurrent use.
type Machine struct {
	rule      Rule
	outputs   int
	evaluator func(*par.Pool) gram.Evaluator
}

// NewMachine returns the machine of an expansion with so many outputs. A model that is
// only saved or inspected needs no evaluator, so it calls expansion on first use.
func NewMachine(isa simd.ISA, expansion func() gram.Expansion, outputs int, rule Rule) *Machine {
	var once sync.Once
	var made gram.Evaluator
	evaluator := func(pool *par.Pool) gram.Evaluator {
		once.Do(func() { made = gram.Host{ISA: isa, Pool: pool}.Evaluator(expansion()) })
		return made
	}
	return &Machine{rule: rule, outputs: outputs, evaluator: evaluator}
}

// Rule returns how the machine's outputs become predictions.
func (m *Machine) Rule() Rule { return m.rule }

// WithRule returns a machine with another rule, which shares m's evaluator.
func (m *Machine) WithRule(rule Rule) *Machine {
	changed := *m
	changed.rule = rule
	return &changed
}

// Prepare does the work of the first prediction that needs no rows.
func (m *Machine) Prepare(pool *par.Pool) { m.evaluator(pool) }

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
	evaluator := m.evaluator(pool)
	size := evenBatchSize(n, evaluator.BatchRows(), pool.Threads())

	var mu sync.Mutex
	done, firstOverflow := 0, n
	_ = pool.For(ctx, (n+size-1)/size, func(batch int) {
		rows := seq.Range(batch*size, min((batch+1)*size, n))
		voter := NewVoter(m.rule, options.Decisions)
		overflow := n
		evaluator.Evaluate(ctx, x, rows, func(row int, outputs []float64) {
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
	// A batch can give up midway, which For does not see.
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

// evenBatchSize returns a size of at most so many rows, which gives each thread as many batches.
func evenBatchSize(rows, most, threads int) int {
	threads = min(threads, rows)
	batches := (rows + most*threads - 1) / (most * threads) * threads
	return min(most, simd.Pad((rows+batches-1)/batches))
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
		evaluate: m.evaluator(nil).ForOneRow(),
		outputs:  make([]float64, m.outputs),
		voter:    NewVoter(m.rule, true),
	}
}

// Predict returns a row's prediction, whose slices are valid until the next call.
func (s *Single) Predict(row data.Row) (Prediction, error) {
	s.evaluate(row, s.outputs)
	p, _, err := s.voter.Decide(s.outputs)
	return p, err
}
