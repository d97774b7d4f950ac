package predict

import (
	"context"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/par"
)

// A rowwise evaluator finds the atoms' values for a batch of rows, and then sums the
// outputs for one row after another, so that it holds only one row's.
type rowwise struct {
	values  gram.Evaluator // of the atoms
	term    *Term
	buffers par.FreeList[[]float64]
}

func (e *rowwise) BatchRows() int { return e.values.BatchRows() }

func (e *rowwise) Evaluate(ctx context.Context, x *data.Matrix, batch []int, emit func(row int, outputs []float64)) {
	outputs := e.buffers.Get()
	defer e.buffers.Put(outputs)
	if *outputs == nil {
		*outputs = make([]float64, len(e.term.Outputs.Biases))
	}
	e.values.Evaluate(ctx, x, batch, func(row int, values []float64) {
		if ctx.Err() == nil {
			e.term.Outputs.setAll(*outputs, values)
			emit(row, *outputs)
		}
	})
}

func (e *rowwise) ForOneRow() func(row data.Row, outputs []float64) {
	evaluate := e.values.ForOneRow()
	values := make([]float64, e.term.Atoms.Len())
	return func(row data.Row, outputs []float64) {
		evaluate(row, values)
		e.term.Outputs.setAll(outputs, values)
	}
}
