// Package par runs loops on a bounded number of threads. Loops may nest: an
// inner one borrows whatever threads the outer one leaves idle.
package par

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// A Pool is a budget of threads, one of which is its caller's.
type Pool struct {
	threads int
	idle    atomic.Int64
	workers workers
}

// New returns a pool of the given size, or of every core if that is not positive.
// Its threads spin for a while after a loop, to be ready for the next.
func New(threads int) *Pool {
	p := NewOneOff(threads)
	p.workers.spin = spinTime
	return p
}

// NewOneOff is [New] for work of one loop or a few. Its threads never spin.
func NewOneOff(threads int) *Pool {
	const longestQueue = 1024
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	p := &Pool{threads: threads}
	p.workers.jobs = make(chan func(), min(threads, longestQueue))
	p.idle.Store(int64(threads - 1))
	return p
}

// Threads returns the size of the pool.
func (p *Pool) Threads() int { return p.threads }

// For calls body(0), ..., body(n-1), starting them in that order. It starts no
// more once ctx is done, and then returns ctx's error.
func (p *Pool) For(ctx context.Context, n int, body func(i int)) error {
	if n == 1 && ctx.Err() == nil { // so that in a profile, what runs under a loop is shared
		body(0)
		return nil
	}
	l := &loop{pool: p, n: n, body: body}
	l.work(ctx)
	l.awaitHelpers()
	p.idle.Add(-1) // the caller takes its thread back
	if int(l.finished.Load()) < n {
		return ctx.Err()
	}
	return nil
}

// Each is [Pool.For] for a loop that cannot be cancelled.
func (p *Pool) Each(n int, body func(i int)) {
	_ = p.For(context.Background(), n, body) // that context never ends
}

// Do runs the tasks, side by side as far as there are threads.
func (p *Pool) Do(tasks ...func()) {
	p.Each(len(tasks), func(i int) { tasks[i]() })
}

// A loop is one call of [Pool.For].
type loop struct {
	pool *Pool
	n    int
	body func(i int)

	started, finished atomic.Int64 // calls of body
	// Both count the helping threads: the first to spin on, and the second to sleep on.
	helping atomic.Int64
	helpers sync.WaitGroup
}

// work calls the body until no index is left, and then gives its thread to the pool.
// Before each call but the last, it takes on a helper if a thread is idle.
func (l *loop) work(ctx context.Context) {
	for ctx.Err() == nil {
		i := int(l.started.Add(1)) - 1
		if i >= l.n {
			break
		}
		if i+1 < l.n {
			l.recruit(ctx)
		}
		l.body(i)
		l.finished.Add(1)
	}
	l.pool.idle.Add(1)
}

// recruit sets an idle thread to work on the loop, if there is one.
func (l *loop) recruit(ctx context.Context) {
	taken := takeOne(&l.pool.idle)
	if !taken {
		return
	}
	l.helpers.Add(1)
	l.helping.Add(1)
	l.pool.workers.start(func() {
		l.work(ctx)
		l.helping.Add(-1)
		l.helpers.Done()
	})
}

func (l *loop) awaitHelpers() {
	alone := func() bool { return l.helping.Load() == 0 }
	if !alone() && !l.pool.workers.spinUntil(alone) {
		l.helpers.Wait()
	}
}
