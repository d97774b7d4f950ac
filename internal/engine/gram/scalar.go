package gram

import (
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/kernel"
)

// Distance returns the L1 distance or the squared distance of two rows, from
// the differences of their coordinates.
func Distance(a, b rows.Row, l1 bool) float64 {
	var sum float64
	if a.Index == nil && b.Index == nil && len(a.Values) == len(b.Values) {
		for column, v := range a.Values {
			sum += lengthTerm(l1, v-b.Values[column])
		}
		return sum
	}
	var i, j int
	for i < len(a.Values) || j < len(b.Values) {
		columnA, columnB := rows.ColumnAt(a, i), rows.ColumnAt(b, j)
		var difference float64
		if columnA <= columnB {
			difference = a.Values[i]
			i++
		}
		if columnB <= columnA {
			difference -= b.Values[j]
			j++
		}
		sum += lengthTerm(l1, difference)
	}
	return sum
}

// lengthTerm is a coordinate's part of an L1 length or of a squared length.
func lengthTerm(l1 bool, v float64) float64 {
	if l1 {
		return math.Abs(v)
	}
	return v * v
}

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

// OutOfRange reports whether most rows of x lie so far from every atom that the
// kernel has fallen to its floor, where a model is its bias. It looks at a sample.
func OutOfRange(k kernel.Kernel, atoms, x *rows.Matrix) bool {
	const (
		sampled = 15
		faint   = 1e-6 // of the way from the floor to the diagonal
	)
	if n, _ := atoms.Dims(); n == 0 || !k.Base().ShiftInvariant() {
		return false
	}
	floor := k.At(math.Inf(1))
	level := floor + faint*(k.At(0)-floor)

	n, _ := x.Dims()
	sample := min(n, sampled)
	var near, far int
	for i := 0; 2*far <= sample && 2*near < sample; i++ { // until there is a majority
		if reachesAtom(k, atoms, x.Row(i*n/sample), level) {
			near++
		} else {
			far++
		}
	}
	return 2*far > sample
}

// reachesAtom reports whether a distance kernel's value for the row and some atom is above a level.
func reachesAtom(k kernel.Kernel, atoms *rows.Matrix, row rows.Row, level float64) bool {
	// Atoms come by class, so a prime stride that wraps round meets a near one sooner.
	const stride = 1_000_000_007
	n, _ := atoms.Dims()
	for j := range int64(n) {
		atom := atoms.Row(int(j * stride % int64(n)))
		if k.At(Distance(row, atom, k.Base() == kernel.L1)) > level {
			return true
		}
	}
	return false
}
