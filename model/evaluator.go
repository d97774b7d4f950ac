package model

import (
	"context"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/seq"
)

// An evaluator is an engine at one precision. It puts many rows in the lanes
// and streams the atoms past them, or puts the atoms in the lanes for one row.
type evaluator[T simd.Float] struct {
	*Expansion
	space *gram.Space[T]
	atoms int
	// runs[b] lists the weights on batch b of the atoms.
	runs [][]run

	sources func() *gram.Sources[T]
	panels  func() []gram.Panel[T]
	work    par.FreeList[workspace[T]]
}

// A run is a range of one output's weights.
type run struct{ output, from, to int32 }

type workspace[T simd.Float] struct {
	panel         gram.Panel[T]
	batch         gram.Sources[T]
	block         []T
	columns       [][]T
	sums, outputs []float64
}

func newEvaluator[T simd.Float](e *Expansion, space *gram.Space[T]) *evaluator[T] {
	v := &evaluator[T]{Expansion: e, space: space}
	v.atoms, _ = e.Atoms.Dims()
	batch := int32(space.Batch())
	v.runs = make([][]run, (v.atoms+space.Batch()-1)/space.Batch())
	for o, output := range e.Outputs {
		for from, to := 0, 0; from < len(output.Atoms); from = to {
			b := output.Atoms[from] / batch
			for to < len(output.Atoms) && output.Atoms[to]/batch == b {
				to++
			}
			v.runs[b] = append(v.runs[b], run{int32(o), int32(from), int32(to)})
		}
	}
	v.sources = sync.OnceValue(func() *gram.Sources[T] { return v.load(new(gram.Sources[T]), 0, v.atoms) })
	v.panels = sync.OnceValue(func() []gram.Panel[T] {
		var panels []gram.Panel[T]
		for rows := range slices.Chunk(seq.Range(0, v.atoms), space.PanelRows()) {
			panels = append(panels, gram.Panel[T]{})
			space.Pack(&panels[len(panels)-1], e.Atoms, rows)
			panels[len(panels)-1].Shift(e.offsets(rows[0], rows[0]+len(rows)))
		}
		return panels
	})
	return v
}

// load puts a range of the atoms in src.
func (v *evaluator[T]) load(src *gram.Sources[T], from, to int) *gram.Sources[T] {
	v.space.Reset(src, to-from)
	for atom := from; atom < to; atom++ {
		v.space.Add(src, v.Atoms.Row(atom))
	}
	src.Shift(v.offsets(from, to))
	return src
}

func (v *evaluator[T]) ChunkRows() int {
	const maxSums = 1 << 18
	return min(v.space.PanelRows(), simd.Pad(1+maxSums/(1+len(v.Outputs))))
}

func (v *evaluator[T]) Evaluate(ctx context.Context, x *data.Matrix, rows []int, emit func(int, []float64)) {
	v.sum(ctx, x, rows, v.sources(), emit)
}

// probe returns the outputs at some atoms.
func (v *evaluator[T]) probe(atoms []int, loaded *gram.Sources[T]) (outputs []float64) {
	v.sum(context.Background(), v.Atoms, atoms, loaded, func(_ int, o []float64) { outputs = append(outputs, o...) })
	return outputs
}

// sum evaluates rows of x. If the atoms are not loaded, it loads a batch at a time.
func (v *evaluator[T]) sum(ctx context.Context, x *data.Matrix, rows []int, loaded *gram.Sources[T], emit func(int, []float64)) {
	w := v.work.Get()
	defer v.work.Put(w)
	v.space.Pack(&w.panel, x, rows)
	lanes, batch := w.panel.Lanes(), v.space.Batch()
	w.block = slices.Grow(w.block[:0], batch*lanes)[:batch*lanes]
	w.sums = append(w.sums[:0], make([]float64, len(v.Outputs)*lanes)...)
	for b, runs := range v.runs {
		if ctx.Err() != nil {
			return
		}
		first, end := b*batch, min((b+1)*batch, v.atoms)
		if loaded != nil {
			v.space.Block(w.block, &w.panel, loaded, first, end)
		} else {
			v.space.Block(w.block, &w.panel, v.load(&w.batch, first, end), 0, end-first)
		}
		for _, r := range runs {
			output := &v.Outputs[r.output]
			w.columns = w.columns[:0]
			for _, atom := range output.Atoms[r.from:r.to] {
				w.columns = append(w.columns, w.block[(int(atom)-first)*lanes:][:lanes])
			}
			v.space.Accumulate(w.sums[int(r.output)*lanes:][:lanes], w.columns, output.Weights[r.from:r.to])
		}
	}
	for lane, row := range rows {
		w.outputs = w.outputs[:0]
		for o := range v.Outputs {
			w.outputs = append(w.outputs, w.sums[o*lanes+lane]+v.Outputs[o].Bias)
		}
		emit(row, w.outputs)
	}
}

func (v *evaluator[T]) ForOneRow() func(data.Row, []float64) {
	panels, values, wide := v.panels(), make([]T, simd.Pad(v.atoms)), make([]float64, v.atoms)
	var src gram.Sources[T]
	v.space.Reset(&src, 1)
	v.space.Add(&src, data.Row{}) // sizes the buffers
	return func(row data.Row, outputs []float64) {
		v.space.Reset(&src, 1)
		v.space.Add(&src, row)
		for p := range panels {
			v.space.Block(values[p*v.space.PanelRows():], &panels[p], &src, 0, 1)
		}
		for atom := range wide {
			wide[atom] = float64(values[atom])
		}
		for o, output := range v.Outputs {
			var sum float64
			if len(output.Atoms) == v.atoms {
				sum = floats.Dot(output.Weights, wide)
			} else {
				for j, atom := range output.Atoms {
					sum += output.Weights[j] * wide[atom]
				}
			}
			outputs[o] = sum + output.Bias
		}
	}
}
