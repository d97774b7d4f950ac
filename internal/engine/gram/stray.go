package gram

import (
	"math"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/kernel"
)

// Stray reports whether most rows of x lie so far from every atom that the kernel
// has fallen to its floor, where a model is its bias. It looks at a sample.
func Stray(k kernel.Kernel, atoms, x *rows.Matrix) bool {
	const sample, faint = 15, 1e-6
	count, _ := atoms.Dims()
	n, _ := x.Dims()
	if !k.Base().ShiftInvariant() || count == 0 {
		return false
	}
	floor := k.At(math.Inf(1))
	level, l1 := floor+faint*(k.At(0)-floor), k.Base() == kernel.L1
	near := func(row rows.Row) bool {
		// Atoms come by class, so a stride that wraps round meets a near one sooner.
		const stride = 1_000_000_007
		for j := range int64(count) {
			if k.At(Distance(row, atoms.Row(int(j*stride%int64(count))), l1)) > level {
				return true
			}
		}
		return false
	}
	looks, far := min(n, sample), 0
	for i := 0; 2*far <= looks && 2*(i-far) < looks; i++ { // until there is a majority
		if !near(x.Row(i * n / looks)) {
			far++
		}
	}
	return 2*far > looks
}
