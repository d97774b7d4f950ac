package par

import (
	"runtime"
	"sync/atomic"
	"time"
)

// patience is how long a thread spins before it sleeps. A solver's loops last a
// millisecond or two, with as long between them, and waking a core can take a tenth of that.
const patience = 3 * time.Millisecond

// spinUntil reports whether done came true before patience ran out.
func spinUntil(done func() bool) bool {
	for start := time.Now(); time.Since(start) < patience; runtime.Gosched() {
		for range 1000 {
			if done() {
				return true
			}
		}
	}
	return false
}

// A crew runs jobs on goroutines that linger for the next one.
type crew struct {
	lingering atomic.Int64 // less those that have been promised a job
	jobs      chan func()  // with room for a job for each thread
}

func (c *crew) start(job func()) {
	if takeOne(&c.lingering) {
		c.jobs <- job
		return
	}
	go func() {
		for ; job != nil; job = c.next() {
			job()
		}
	}()
}

// next returns the next job, or nil if none comes soon.
func (c *crew) next() (job func()) {
	c.lingering.Add(1)
	arrived := func() bool {
		select {
		case job = <-c.jobs:
		default:
		}
		return job != nil
	}
	if spinUntil(arrived) || takeOne(&c.lingering) {
		return job
	}
	return <-c.jobs // promised in the meantime
}

// takeOne lowers a count, unless it is not positive.
func takeOne(count *atomic.Int64) bool {
	for {
		n := count.Load()
		if n <= 0 || count.CompareAndSwap(n, n-1) {
			return n > 0
		}
	}
}
