package model

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/gram"
	"github.com/kernwright/kernwright/internal/par"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/simd"
)

// An engine evaluates an expansion. Each atom meets each row once, however many
// outputs use it.
type engine interface {
	// chunkRows is the best number of rows for evaluate.
	chunkRows() int
	// evaluate calls emit with the outputs of each of the rows, in order. It
	// gives up if ctx ends.
	evaluate(ctx context.Context, x *data.Matrix, rows []int, emit func(row int, outputs []float64))
	// forOneRow returns a function for one goroutine that evaluates a row
	// without allocating.
	forOneRow() func(row data.Row, outputs []float64)
}

// newEngine returns a float32 engine if that agrees with float64 on a sample of
// the atoms, to a tenth of the training tolerance and to 1e-4 of the outputs' size.
func newEngine(isa simd.ISA, e *Expansion, tolerance float64) engine {
	if e.Feature == Fourier {
		e = e.cosines()
	}
	if e.Feature != Section {
		return newEvaluator(e, gram.Neurons(isa, gram.Activation(e.Feature), e.Atoms))
	}
	g := gram.Measure(isa, e.Kernel, e.Atoms)
	// A dot product grows with the row, so no sample can vouch for it.
	if single, rounding := g.Single(); single != nil && e.Kernel.Base().ShiftInvariant() {
		size, difference := compare(e, single, g.Double())
		for _, output := range e.Outputs {
			for _, w := range output.Weights {
				difference = max(difference, math.Abs(w)*rounding) // a row that the sample misses
			}
		}
		if difference <= 1e-4*size && (tolerance == 0 || difference <= tolerance/10) {
			return newEvaluator(e, single)
		}
	}
	return newEvaluator(e, g.Double())
}

// compare evaluates a sample of the outputs at a sample of the atoms. It returns
// their largest size, and twice the largest difference between the precisions.
func compare(e *Expansion, single *gram.Space[float32], double *gram.Space[float64]) (size, difference float64) {
	sampled := &Expansion{Kernel: e.Kernel, Atoms: e.Atoms}
	for _, o := range spaced(len(e.Outputs), 512) {
		sampled.Outputs = append(sampled.Outputs, e.Outputs[o])
	}
	atoms, _ := e.Atoms.Dims()
	rows := spaced(atoms, simd.Strip)
	exact, fast := newEvaluator(sampled, double).probe(rows), newEvaluator(sampled, single).probe(rows)
	for i := range exact {
		size, difference = max(size, math.Abs(exact[i])), max(difference, 2*math.Abs(exact[i]-fast[i]))
	}
	return size, difference
}

// spaced returns at most so many of the numbers below n, evenly spaced.
func spaced(n, most int) []int {
	numbers := make([]int, min(n, most))
	for i := range numbers {
		numbers[i] = i * n / len(numbers)
	}
	return numbers
}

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

func (v *evaluator[T]) chunkRows() int {
	const maxSums = 1 << 18
	return min(v.space.PanelRows(), simd.Pad(1+maxSums/(1+len(v.Outputs))))
}

func (v *evaluator[T]) evaluate(ctx context.Context, x *data.Matrix, rows []int, emit func(int, []float64)) {
	src := v.sources()
	v.sum(ctx, x, rows, emit, func(w *workspace[T], from, to int) { v.space.Block(w.block, &w.panel, src, from, to) })
}

// probe returns the outputs at some atoms. It makes no copy of all the atoms.
func (v *evaluator[T]) probe(atoms []int) (outputs []float64) {
	var src gram.Sources[T]
	v.sum(context.Background(), v.Atoms, atoms,
		func(_ int, o []float64) { outputs = append(outputs, o...) },
		func(w *workspace[T], from, to int) {
			v.space.Block(w.block, &w.panel, v.load(&src, from, to), 0, to-from)
		})
	return outputs
}

// sum evaluates rows of x. The function fill puts a range of the atoms' kernel values in the block.
func (v *evaluator[T]) sum(ctx context.Context, x *data.Matrix, rows []int, emit func(int, []float64), fill func(w *workspace[T], from, to int)) {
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
		first := b * batch
		fill(w, first, min(first+batch, v.atoms))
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

func (v *evaluator[T]) forOneRow() func(data.Row, []float64) {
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
