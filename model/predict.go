package model

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/seq"
)

// A Prediction is a model's answer for one row.
type Prediction struct {
	// Label is a classifier's answer, spelled as in training. A novelty detector's
	// is 1 for an ordinary row and -1 for a novel one.
	Label string
	// Value is a regressor's answer, in the target's units. For two classes it
	// is the decision value, above 0 for the positive class, or for an ordinary row.
	Value float64
	// Decisions are a classifier's decision values, one for each pair of labels in
	// the order of [Parts].
	Decisions []float64

	// The rest are set only after [Model.WithProbabilities].

	// Probabilities has one for each label, in order.
	Probabilities []float64
	// Vote is the label that the decision values alone would give.
	Vote string
	// Spread is the scale of the Laplace distribution of a regressor's error, in
	// the target's units. The error is within 3 Spread 95% of the time.
	Spread float64
}

// PredictOptions control the prediction of a dataset. The zero value is a good default.
type PredictOptions struct {
	// Threads is the number of threads. Zero means every core.
	Threads int
	// Decisions keeps each prediction's Decisions, which are otherwise nil.
	Decisions bool
	// Progress, if it is not nil, gets the share of the rows that are done. Calls
	// do not overlap.
	Progress func(done float64)
}

// Predict predicts every row of d. The notes report what a user should know
// about the rows.
func (m *Model) Predict(ctx context.Context, d *data.Dataset, options PredictOptions) (predictions []Prediction, notes diag.Notes, err error) {
	predictions = make([]Prediction, d.Len())
	notes, err = m.each(ctx, d, options, func(row, _ int, p Prediction) {
		p.Probabilities = slices.Clone(p.Probabilities)
		if predictions[row] = p; options.Decisions {
			predictions[row].Decisions = slices.Clone(p.Decisions)
		} else {
			predictions[row].Decisions = nil
		}
	})
	if err != nil {
		return nil, nil, err
	}
	return predictions, notes, nil
}

// each calls visit, from any thread, with each row's class and prediction. The
// slices are valid during the call.
func (m *Model) each(ctx context.Context, d *data.Dataset, options PredictOptions, visit func(row, class int, p Prediction)) (diag.Notes, error) {
	var (
		pool   = par.New(options.Threads)
		engine engine
		x      *data.Matrix
		notes  diag.Notes
		err    error
	)
	pool.Do(func() { engine = m.engine(pool) }, func() { x, notes, err = m.parts.Encoding.Apply(d) })
	if err != nil {
		return nil, err
	}
	var (
		size      = evenChunks(d.Len(), engine.chunkRows(), pool.Threads())
		mu        sync.Mutex
		done      int
		firstLost = d.Len()
	)
	_ = pool.For(ctx, (d.Len()+size-1)/size, func(chunk int) {
		rows, votes, lost := seq.Range(chunk*size, min((chunk+1)*size, d.Len())), m.newBallot(options.Decisions), d.Len()
		engine.evaluate(ctx, x, rows, func(row int, outputs []float64) {
			p, class, err := m.decide(outputs, votes)
			if err != nil {
				lost = min(lost, row)
			}
			visit(row, class, p)
		})
		mu.Lock()
		defer mu.Unlock()
		if done, firstLost = done+len(rows), min(firstLost, lost); options.Progress != nil {
			options.Progress(float64(done) / float64(d.Len()))
		}
	})
	// A chunk can give up midway, which For does not see.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if firstLost < d.Len() {
		return nil, fmt.Errorf("%s: %w", d.Place(firstLost), errOverflow)
	}
	return append(notes, m.strayNotes(d, x)...), nil
}

// evenChunks returns a size of at most so many rows, which gives each thread as many chunks.
func evenChunks(rows, most, threads int) int {
	threads = min(threads, rows)
	chunks := (rows + most*threads - 1) / (most * threads) * threads
	return min(most, simd.Pad((rows+chunks-1)/chunks))
}

var errOverflow = errors.New("the kernel overflows on this row, which is much longer than the training rows; check its units")

// A ballot holds the buffers for one row's decision.
type ballot struct {
	votes    []int
	pairs    []float64 // for a model with an output for each class
	coupling coupling
}

// newBallot leaves out the pairs of a model with an output for each class, unless they are needed.
func (m *Model) newBallot(decisions bool) *ballot {
	k := len(m.labels())
	b := &ballot{votes: make([]int, k)}
	if m.probable {
		b.coupling = newCoupling(k)
	}
	if m.parts.PerClass && (decisions || m.probable) {
		b.pairs = make([]float64, k*(k-1)/2)
	}
	return b
}

// largest returns the first class with the largest score, and each pair's difference.
func (b *ballot) largest(scores []float64) (class int, pairs []float64) {
	for rest, later := b.pairs, scores; len(rest) > 0; {
		score := later[0]
		later = later[1:]
		own := rest[:len(later)]
		for i, other := range later {
			own[i] = score - other
		}
		rest = rest[len(later):]
	}
	return floats.MaxIdx(scores), b.pairs
}

// decide turns a row's outputs into its prediction.
func (m *Model) decide(outputs []float64, b *ballot) (p Prediction, class int, err error) {
	if p, class, err = m.vote(outputs, b); err == nil && m.probable {
		class = m.addProbabilities(&p, class, b)
	}
	return p, class, err
}

func (m *Model) vote(outputs []float64, b *ballot) (p Prediction, class int, err error) {
	for _, output := range outputs {
		if !finite(output) {
			return p, 0, errOverflow
		}
	}
	if m.parts.Task == Regress {
		if p.Value = m.parts.Target.Invert(outputs[0]); !finite(p.Value) {
			return Prediction{}, 0, errOverflow
		}
		return p, 0, nil
	}
	if m.parts.PerClass {
		class, p.Decisions = b.largest(outputs)
		p.Label = m.parts.Labels[class]
		return p, class, nil
	}

	votes := b.votes
	clear(votes)
	o := 0
	for first := range votes {
		for second := first + 1; second < len(votes); second++ {
			winner := second
			if outputs[o] > 0 {
				winner = first
			}
			votes[winner]++
			o++
		}
	}
	class = slices.Index(votes, slices.Max(votes))
	p.Label, p.Decisions = m.labels()[class], outputs
	if len(votes) == 2 {
		if p.Value = outputs[0]; m.parts.Task == Classify && m.parts.Positive != m.parts.Labels[0] {
			p.Value = 0 - outputs[0] // not -0
		}
	}
	return p, class, nil
}
