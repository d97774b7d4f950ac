package fit

import (
	"math"

	"github.com/kernwright/kernwright/internal/learn/problem"
)

// CacheBudget gives so many megabytes to the kernel values. As in LIBSVM, the solver's arrays and the rows come on top.
func CacheBudget(p *problem.Problem, megabytes float64) Budget {
	const (
		megabyte     = 1 << 20
		maxMegabytes = 1 << 30 // keeps the bytes within int64
		// packedBytes allows each stored value or index its packed copy of 4 bytes, and half of another.
		packedBytes = 6
	)
	memory := int64(math.Ceil(min(megabytes, maxMegabytes) * megabyte))
	for i := range p.Data.Len() {
		row := p.X.Row(i)
		memory += packedBytes * int64(len(row.Values)+len(row.Index))
	}
	return Budget{Memory: memory, CacheOnly: true}
}
