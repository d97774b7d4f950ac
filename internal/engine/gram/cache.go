package gram

import (
	"slices"
	"sync"
)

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
	source    *Slabs
	slabs     [][]byte
	free      []page
	list      entry // list.newer is the oldest entry, and list.older the newest
}

// NewCache returns a cache of the given size for kernel values among g's rows.
// It draws on the source, which may be nil. Close releases it.
func NewCache(g *Geometry, bytes int64, source *Slabs) *Cache {
	source.trim(bytes)
	c := &Cache{source: source, size: bytes, unspent: bytes, pageBytes: pageBytes(g.x.Sparse())}
	c.list.older, c.list.newer = &c.list, &c.list
	return c
}

// Close gives the memory back.
func (c *Cache) Close() {
	for _, slab := range c.slabs {
		c.source.give(slab)
	}
	c.slabs, c.free = nil, nil
}

// reserve sets bytes aside for a panel, if that leaves half as much again.
func (c *Cache) reserve(bytes int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if bytes+bytes/2 > c.unspent {
		return false
	}
	c.unspent -= bytes
	c.source.trim(c.unspent)
	return true
}

// memory returns the slabs, which hold the pages of all entries so far.
func (c *Cache) memory() [][]byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.slabs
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
	e := &entry{shelf: s, source: source, pins: 1, pages: slices.Clone(c.free[keep:])}
	slices.Sort(e.pages) // for the processor to prefetch
	c.free = c.free[:keep]
	if s.entries == nil {
		s.entries = map[int]*entry{}
	}
	s.entries[source] = e
	return e
}

// grow adds a slab's pages to the free list, if the budget allows.
func (c *Cache) grow() bool {
	const bookkeeping = 32 // a page's share of the entries and lists, and of their garbage
	cost := int64(c.pageBytes + bookkeeping)
	pages := int(min(c.unspent/cost, int64(slabBytes/c.pageBytes)))
	if pages <= 0 || len(c.slabs) == mostSlabs {
		return false
	}
	c.source.trim(c.unspent) // or a spare slab would outlive the last, short one
	slab := c.source.take(pages * c.pageBytes)
	if slab == nil {
		c.unspent = 0
		return false
	}
	for at := pages - 1; at >= 0; at-- { // as they are taken from the end
		c.free = append(c.free, page(len(c.slabs))*unitsInSlab+page(at*c.pageBytes/pageUnit))
	}
	c.slabs, c.unspent = append(c.slabs, slab), c.unspent-int64(pages)*cost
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
