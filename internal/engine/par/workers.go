package par

import (
	"runtime"
	"sync/atomic"
	"time"
)

// spinTime is how long a thread spins before it sleeps. A solver's loops last a
// millisecond or two, with as long between them, and waking a core can take a tenth of that.
const spinTime = 3 * time.Millisecond

// workers run jobs on goroutines that spin for the next job before they exit.
type workers struct {
	spin     time.Duration
	spinning atomic.Int64 // less those that have been promised a job
	jobs     chan func()  // with room for a job for each thread
}

// spinUntil reports whether done came true within the time to spin.
func (w *workers) spinUntil(done func() bool) bool {
	const pollsPerYield = 1000
	start := time.Now()
	for time.Since(start) < w.spin {
		for range pollsPerYield {
			if done() {
				return true
			}
		}
		runtime.Gosched()
	}
	return false
}

func (w *workers) start(job func()) {
	promised := takeOne(&w.spinning)
	if promised {
		w.jobs <- job
		return
	}
	go w.run(job)
}

func (w *workers) run(job func()) {
	for job != nil {
		job()
		job = w.next()
	}
}

// next returns the next job, or nil if none comes soon.
func (w *workers) next() func() {
	w.spinning.Add(1)
	var job func()
	arrived := w.spinUntil(func() bool {
		select {
		case job = <-w.jobs:
			return true
		default:
			return false
		}
	})
	if arrived {
		return job
	}
	withdrawn := takeOne(&w.spinning)
	if withdrawn {
		return nil
	}
	return <-w.jobs // promised in the meantime
}

// takeOne lowers a count if it is positive, and reports whether it was.
func takeOne(count *atomic.Int64) bool {
	for {
		n := count.Load()
		if n <= 0 {
			return false
		}
		if count.CompareAndSwap(n, n-1) {
			return true
		}
	}
}
