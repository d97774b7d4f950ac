package worker

import (
	"runtime"

	"github.com/kernwright/kernwright/internal/machine"
)

// memoryShare returns the bytes that a fit may take: the library's default, times the share of
// the cores that the call has. Workers that joblib runs side by side then stay within that default in all.
func memoryShare() int64 {
	const least = 256 << 20
	share := min(float64(runtime.GOMAXPROCS(0))/float64(defaultThreads), 1)
	return max(int64(share*float64(machine.Memory()/2)), least)
}

var defaultThreads = runtime.GOMAXPROCS(0)
