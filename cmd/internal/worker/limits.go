package worker

import (
	"cmp"
	"runtime"

	"github.com/kernwright/kernwright/internal/machine"
)

// cores is the number that the process may use.
var cores = runtime.GOMAXPROCS(0)

// limitThreads limits the whole process, since the library then takes that for every core. Zero lifts the limit.
func limitThreads(threads int) { runtime.GOMAXPROCS(min(cmp.Or(threads, cores), cores)) }

// memoryShare returns the bytes that a fit may take: the library's default, times the call's share
// of the cores. Workers that joblib runs side by side then stay within that default in all.
func memoryShare() int64 {
	const least = 256 << 20
	share := float64(runtime.GOMAXPROCS(0)) / float64(cores)
	return max(int64(share*float64(machine.Memory()/2)), least)
}
