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
	crew    crew
}

// New returns a pool of the given size, or of every core if that is not positive.
func New(threads int) *Pool {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	p := &Pool{threads: threads}
	p.crew.jobs = make(chan func(), min(threads, 1024))
	p.idle.Store(int64(threads - 1))
	return p
}

// Threads returns the size of the pool.
func (p *Pool) Threads() int { return p.threads }

// For calls body(0), ..., body(n-1), starting them in that order. It starts no
// more once ctx is done, and then returns ctx's error.
func (p *Pool) For(ctx context.Context, n int, body func(i int)) error {
	var (
		next, done, helping atomic.Int64
		helpers             sync.WaitGroup
		work                func()
	)
	work = func() {
		for ctx.Err() == nil {
			i := int(next.Add(1)) - 1
			if i >= n {
				break
			}
			if i+1 < n && takeOne(&p.idle) {
				helpers.Add(1)
				helping.Add(1)
				p.crew.start(func() { work(); helping.Add(-1); helpers.Done() })
			}
			body(i)
			done.Add(1)
		}
		p.idle.Add(1)
	}
	work()
	// Meanwhile, others may use the caller's thread.
	if helping.Load() > 0 && !spinUntil(func() bool { return helping.Load() == 0 }) {
		helpers.Wait()
	}
	p.idle.Add(-1)
	if int(done.Load()) < n {
		return ctx.Err()
	}
	return nil
}

// Do runs the tasks, side by side as far as there are threads.
func (p *Pool) Do(tasks ...func()) {
	_ = p.For(context.Background(), len(tasks), func(i int) { tasks[i]() }) // that context never ends
}

// A FreeList recycles buffers among threads. Unlike a sync.Pool it keeps them
// through garbage collection, so it holds no more than were ever in use at once.
// The zero value is ready.
type FreeList[T any] struct {
	mu   sync.Mutex
	free []*T
}

// Get returns a recycled value, or a new zero one.
func (l *FreeList[T]) Get() *T {
	l.mu.Lock()
	defer l.mu.Unlock()
	last := len(l.free) - 1
	if last < 0 {
		return new(T)
	}
	v := l.free[last]
	l.free = l.free[:last]
	return v
}

// Put hands v back.
func (l *FreeList[T]) Put(v *T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.free = append(l.free, v)
}
