package measure

import (
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/seq"
)

// MaxHeldNumbers bounds the numbers that a call holds beside its linear memory: 128 MB.
const MaxHeldNumbers = 1 << 24

var (
	// ErrNotFinite is the error of a sum over the points of a measure.
	ErrNotFinite error = diag.Errorf("a kernel, feature or target gave a value that is not finite").
			Advise("check that the points have the length it expects, and are not too large for it")

	// ErrOverflow is the error of a sum over the rows of a table.
	ErrOverflow error = diag.Errorf("the kernel overflows on these rows").
			Advise("scale them (%v)", diag.Scale.To("standard")).
			Advise("lower the %v, %v or %v", diag.Rate, diag.Degree, diag.Depth)
)

// ValueCost is about the number of multiplications in a kernel value of two rows of x.
func ValueCost(x *rows.Matrix) float64 {
	const (
		sampleRows = 64
		mapCost    = 16 // of turning a distance into the kernel's value
	)
	n, _ := x.Dims()
	sample := seq.Spaced(n, sampleRows)
	entries := 0
	for _, i := range sample {
		entries += len(x.Row(i).Values)
	}
	return mapCost + float64(entries)/float64(max(len(sample), 1))
}
