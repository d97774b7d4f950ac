package gram

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/kernwright/kernwright/internal/simd"
)

// A page holds one source's kernel values for one panel.
type page = *byte

func pageBytes(sparse bool) int {
	if sparse {
		return 8 << 10
	}
	return 1 << 10
}

func sizeOf[T simd.Float]() int { return int(unsafe.Sizeof(T(0))) }

func pageValues[T simd.Float](p page, n int) []T { return unsafe.Slice((*T)(unsafe.Pointer(p)), n) }

func pageValue[T simd.Float](p page, lane int32) T {
	return *(*T)(unsafe.Add(unsafe.Pointer(p), uintptr(lane)*unsafe.Sizeof(T(0))))
}

// An entry is one source's kernel values for one segment of rows.
type entry struct {
	shelf  *shelf
	source int
	pages  []page
	pins   int
	ready  bool // its pages are filled

	older, newer *entry // in the list of entries that are not pinned
}

// A shelf holds the entries of one segment. The zero value is empty.
type shelf struct{ entries map[int]*entry }

// A Cache is a memory budget, which it spends on panels and kernel values. When
// that runs out, the values used least recently go. It is safe for concurrent use.
type Cache struct {
	size int64

	mu        sync.Mutex
	unspent   int64
	pageBytes int
	slabs     [][]byte
	fresh     []byte // the part of the last slab that is not yet in pages
	free      []page
	list      entry // list.newer is the oldest entry, and list.older the newest
}

// NewCache returns a cache of the given size for kernel values among g's rows.
// Close releases it.
func NewCache(g *Geometry, bytes int64) *Cache {
	c := &Cache{size: bytes, unspent: bytes, pageBytes: pageBytes(g.x.Sparse())}
	c.list.older, c.list.newer = &c.list, &c.list
	return c
}

// Close returns the memory to the system.
func (c *Cache) Close() {
	for _, slab := range c.slabs {
		freeSlab(slab)
	}
	c.slabs, c.fresh, c.free = nil, nil, nil
}

// reserve sets bytes aside for a panel, if that leaves half as much again.
func (c *Cache) reserve(bytes int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if bytes+bytes/2 > c.unspent {
		return false
	}
	c.unspent -= bytes
	return true
}

// find pins and returns a source's entry, or returns nil if there is none ready.
func (c *Cache) find(s *shelf, source int) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := s.entries[source]
	if e == nil || !e.ready {
		return nil
	}
	if e.pins++; e.pins == 1 {
		e.unlink()
	}
	return e
}

// create returns a pinned entry for the caller to fill. It returns nil if there
// is no room, or if another thread got there first.
func (c *Cache) create(s *shelf, source, pages int) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s.entries[source] != nil {
		return nil
	}
	for len(c.free) < pages {
		if c.grow() {
			continue
		}
		oldest := c.list.newer
		if oldest == &c.list {
			return nil
		}
		oldest.unlink()
		c.discard(oldest)
	}
	keep := len(c.free) - pages
	e := &entry{shelf: s, source: source, pins: 1, pages: append([]page(nil), c.free[keep:]...)}
	c.free = c.free[:keep]
	if s.entries == nil {
		s.entries = map[int]*entry{}
	}
	s.entries[source] = e
	return e
}

// grow adds a page to the free list, if the budget allows.
func (c *Cache) grow() bool {
	const (
		slabBytes   = 16 << 20
		bookkeeping = 32 // a page's share of the entries and lists, and of their garbage
	)
	if len(c.fresh) == 0 {
		cost := int64(c.pageBytes + bookkeeping)
		pages := min(c.unspent/cost, int64(slabBytes/c.pageBytes))
		if pages <= 0 {
			return false
		}
		if c.fresh = newSlab(int(pages) * c.pageBytes); c.fresh == nil {
			c.unspent = 0
			return false
		}
		c.slabs, c.unspent = append(c.slabs, c.fresh), c.unspent-pages*cost
	}
	c.free, c.fresh = append(c.free, &c.fresh[0]), c.fresh[c.pageBytes:]
	return true
}

// release unpins entries, any of which may be nil. Those that the caller
// created are kept only if it has filled them.
func (c *Cache) release(entries []*entry, filled bool) {
	if !slices.ContainsFunc(entries, func(e *entry) bool { return e != nil }) {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range entries {
		if e == nil {
			continue
		}
		if e.ready = e.ready || filled; !e.ready {
			c.discard(e)
		} else if e.pins--; e.pins == 0 {
			e.older, e.newer = c.list.older, &c.list
			e.older.newer, c.list.older = e, e
		}
	}
}

// empty discards a shelf's entries, none of which may be pinned.
func (c *Cache) empty(s *shelf) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range s.entries {
		e.unlink()
		c.discard(e)
	}
}

func (c *Cache) discard(e *entry) {
	delete(e.shelf.entries, e.source)
	c.free = append(c.free, e.pages...)
}

func (e *entry) unlink() { e.older.newer, e.newer.older = e.newer, e.older }
