package worker

import (
	"cmp"
	"runtime"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/machine"
)

// cores is the number that the process may use.
var cores = runtime.GOMAXPROCS(0)

// limitThreads limits the whole process, since the library then takes that for every core. Zero lifts the limit.
func limitThreads(threads int) { runtime.GOMAXPROCS(min(cmp.Or(threads, cores), cores)) }

// threadsFor returns 1 for a fit of so few rows and columns that waking a second thread would cost more than it
// saves, and otherwise 0, for all of them.
func threadsFor(x *data.Matrix) int {
	const (
		perValue  = 16      // multiplications, for a kernel's map
		leastWork = 1 << 21 // of the kernel matrix
	)
	n, _ := x.Dims()
	if float64(n)*float64(rows.Entries(x)+perValue*n) < leastWork {
		return 1
	}
	return 0
}

// memoryShare returns the bytes that a fit may take: the library's default, times the call's share
// of the cores. Workers that joblib runs side by side then stay within that default in all.
func memoryShare() int64 {
	const least = 256 << 20
	share := float64(runtime.GOMAXPROCS(0)) / float64(cores)
	return max(int64(share*float64(machine.Memory()/2)), least)
}
