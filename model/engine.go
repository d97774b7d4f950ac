package model

import (
	"cmp"
	"context"
	"math"
	"sync"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/predict"
	"github.com/kernwright/kernwright/internal/seq"
)

// An engine evaluates an expansion. Each atom meets each row once, however many
// outputs use it.
type engine = predict.Engine

// lazyEngine returns a function that makes the engine at its first call, on that
// caller's threads.
func lazyEngine(isa simd.ISA, e *Expansion, tolerance float64) func(*par.Pool) engine {
	var (
		once sync.Once
		made engine
	)
	return func(pool *par.Pool) engine {
		once.Do(func() { made = newEngine(isa, e, tolerance, pool) })
		return made
	}
}

// newEngine picks the fastest arithmetic that is exact enough. A nil pool is for one row at a time.
func newEngine(isa simd.ISA, e *Expansion, tolerance float64, pool *par.Pool) engine {
	if e.Feature == Fourier {
		e = e.cosines()
	}
	if e.Feature != Section {
		return newEvaluator(e, gram.Neurons(isa, gram.Activation(e.Feature), e.Atoms))
	}
	g := gram.Measure(isa, e.Kernel, e.Atoms)
	single, _ := g.Single()
	general := func(pool *par.Pool) engine {
		// A dot product grows with the row, so no sample can vouch for it.
		if single != nil && e.Kernel.Base().ShiftInvariant() {
			if v := newEvaluator(e, single); suffices(v, g, tolerance, pool) {
				return v
			}
		}
		return newEvaluator(e, g.Double())
	}
	if lattice := g.Lattice(); lattice != nil {
		if v := newEvaluator(e, lattice); suffices(v, g, tolerance, pool) {
			return &router{v, sync.OnceValue(func() engine { return general(nil) })}
		}
	}
	return general(pool)
}

// suffices reports whether v agrees with float64 on a sample of the outputs at a sample
// of the atoms, to a tenth of the training tolerance and to 1e-4 of the outputs' size.
func suffices(v *evaluator[float32], g *gram.Geometry, tolerance float64, pool *par.Pool) bool {
	sampled := &Expansion{Kernel: v.Kernel, Atoms: v.Atoms, Outputs: seq.Pick(v.Outputs, seq.Spaced(len(v.Outputs), 512))}
	rows := seq.Spaced(v.atoms, simd.Strip)
	var exact, fast []float64
	cmp.Or(pool, par.New(1)).Do(
		func() { exact = newEvaluator(sampled, g.Double()).probe(rows, nil) },
		func() {
			var loaded *gram.Sources[float32]
			if pool != nil { // a batch needs them anyway
				loaded = v.sources()
			}
			fast = newEvaluator(sampled, v.space).probe(rows, loaded)
		},
	)

	var size, difference float64
	for i := range exact {
		size, difference = max(size, math.Abs(exact[i])), max(difference, 2*math.Abs(exact[i]-fast[i]))
	}
	_, rounding := g.Single()
	for _, output := range v.Outputs {
		for _, w := range output.Weights {
			difference = max(difference, math.Abs(w)*rounding) // a row that the sample misses
		}
	}
	return difference <= 1e-4*size && (tolerance == 0 || difference <= tolerance/10)
}

// A router sends the rows that are on the atoms' lattice to an evaluator that takes
// no others. The general engine is made when the first other row comes.
type router struct {
	*evaluator[float32]
	general func() engine
}

func (r *router) Evaluate(ctx context.Context, x *data.Matrix, rows []int, emit func(int, []float64)) {
	var on, off []int
	for _, row := range rows {
		if r.space.Holds(x.Row(row)) {
			on = append(on, row)
		} else {
			off = append(off, row)
		}
	}
	if on != nil {
		r.evaluator.Evaluate(ctx, x, on, emit)
	}
	if off != nil {
		r.general().Evaluate(ctx, x, off, emit)
	}
}

func (r *router) ForOneRow() func(data.Row, []float64) {
	on := r.evaluator.ForOneRow()
	off := sync.OnceValue(func() func(data.Row, []float64) { return r.general().ForOneRow() })
	return func(row data.Row, outputs []float64) {
		if r.space.Holds(row) {
			on(row, outputs)
		} else {
			off()(row, outputs)
		}
	}
}
