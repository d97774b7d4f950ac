package par

import "sync"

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
