package gram

import (
	"slices"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/kernel"
)

// Diagonal returns k(x, x) for each row.
func Diagonal(k kernel.Kernel, x *rows.Matrix) []float64 {
	n, _ := x.Dims()
	diagonal := slices.Repeat([]float64{k.At(0)}, n)
	if k.Base().ShiftInvariant() {
		return diagonal
	}
	for i := range diagonal {
		diagonal[i] = k.At(Distance(x.Row(i), rows.Row{}, false))
	}
	return diagonal
}

// OutOfRange is [Stray].
func OutOfRange(k kernel.Kernel, atoms, x *rows.Matrix) bool { return Stray(k, atoms, x) }
