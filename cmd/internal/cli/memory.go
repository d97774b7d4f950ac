package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"time"
)

const (
	gcPercent    = 4
	ballastBytes = 256 << 20

	// longTraining is less than any fit takes whose rows fill much of the machine's memory.
	longTraining = 10 * time.Second
	// briefTraining is too little to fill much memory, or to hide the cost of a collection.
	briefTraining = 50 * time.Millisecond
)

// tuneCollector sets the garbage collector up for a command, unless GOGC does.
// Call the function that it returns when the command ends.
//
// The heap is mostly numbers, so collecting often is cheap, and keeps garbage from
// doubling the memory that the data takes. The ballast keeps a small heap from
// collecting all the time. It is never touched, and so takes no memory.
func tuneCollector() (release func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	debug.SetGCPercent(gcPercent)
	ballast := make([]byte, ballastBytes)
	return func() { runtime.KeepAlive(ballast) }
}

// freeingProgress returns the Progress for a step that trains an SVM under a cap on
// memory, or 0 for the default. Training reports 1 when its kernel values are garbage
// and its atoms are not yet copied. Where memory may be short, it is given back to
// the system then, so that the atoms take the kernel values' place.
func freeingProgress(training *step, memory int64) func(done float64) {
	worthFreeing := longTraining
	if memory != 0 {
		worthFreeing = briefTraining
	}
	return func(done float64) {
		if training.progress != nil {
			training.progress(done)
		}
		if done == 1 && time.Since(training.start) > worthFreeing {
			debug.FreeOSMemory()
		}
	}
}
