package gram

import (
	"context"

	"github.com/kernwright/kernwright/internal/engine/rows"
)

// An Evaluator computes the outputs of an [Expansion] at any rows. Each atom meets
// each row once, however many outputs use it. It is safe for concurrent use.
type Evaluator interface {
	// BatchRows is the most rows that Evaluate should get.
	BatchRows() int
	// Evaluate calls emit with the outputs at each of some rows of x, in any order,
	// on the caller's goroutine. It gives up if ctx ends.
	Evaluate(ctx context.Context, x *rows.Matrix, batch []int, emit func(row int, outputs []float64))
	// ForOneRow returns a function for one goroutine, which evaluates a row in
	// buffers that it keeps.
	ForOneRow() func(row rows.Row, outputs []float64)
}

// An Expansion is some outputs on common atoms.
type Expansion struct {
	Map     Map
	Atoms   Points
	Outputs []Output
	// Tolerance is that of the training which made the outputs, or 0.
	Tolerance float64
}

// An Output is a weighted sum of the atoms' features, and a bias.
type Output struct {
	Bias float64
	// Atoms lists the atoms that have a weight, in rising order.
	Atoms   []int32
	Weights []float64
}
