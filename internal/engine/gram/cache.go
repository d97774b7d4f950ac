package gram

import (
	"slices"
	"sync"

	"github.com/kernwright/kernwright/internal/engine/par"
)

// An entry is one column of a kernel matrix, over one segment of the rows.
type entry struct {
	index  *cacheIndex
	column int // as a row of the training data
	pages  []page
	pins   int
	ready  bool // its pages are filled

	older, newer *entry // in the list of entries that are not pinned
}

// A cacheIndex finds the entries of one segment by their column. The zero value is empty.
type cacheIndex struct{ entries map[int]*entry }

// A cache is a memory budget, which it spends on panels and kernel values. When
// that runs out, the values used least recently go. It is safe for concurrent use.
type cache struct {
	size      int64
	pageBytes int
	recycled  *Slabs // may be nil

	// eviction is held for reading by a thread that reads entries without pinning them.
	eviction sync.RWMutex

	mu       sync.Mutex
	unspent  int64
	reserved int64
	slabs    [][]byte
	free     []page
	// Entries have reached the pages below the first of these, and the system has supplied those below the second.
	reached, touched page
	others           [][]byte // the memory from allocate
	list             entry    // list.newer is the oldest entry, and list.older the newest
}

// newCache returns a cache of the given size for the kernel values of sparse or dense rows.
func newCache(bytes int64, sparse bool, recycled *Slabs) *cache {
	recycled.trim(bytes)
	c := &cache{size: bytes, pageBytes: pageBytes(sparse), recycled: recycled, unspent: bytes}
	c.list.older, c.list.newer = &c.list, &c.list
	return c
}

// close gives the memory back.
func (c *cache) close() {
	for _, slab := range c.slabs {
		c.recycled.give(slab)
	}
	for _, memory := range c.others {
		freeSlab(memory)
	}
	c.slabs = nil
	c.others = nil
	c.free = nil
}

// reserve sets bytes aside for a panel, if that leaves half as much again.
func (c *cache) reserve(bytes int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if bytes+bytes/2 > c.unspent {
		return false
	}
	c.unspent -= bytes
	c.reserved += bytes
	c.recycled.trim(c.unspent)
	return true
}

// room returns the bytes that are not reserved, which kernel values may take.
func (c *cache) room() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.size - c.reserved
}

// allocate is reserve, and returns the memory too, or nil. It lasts until the cache is closed.
func (c *cache) allocate(bytes int64) []byte {
	if bytes == 0 || !c.reserve(bytes) {
		return nil
	}
	memory := newSlab(int(bytes))
	if memory == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.others = append(c.others, memory)
	return memory
}

// touchFresh has the system supply the pages that new entries have reached. A product's
// threads would all meet each huge page at once, and each would clear a copy of it.
func (c *cache) touchFresh(pool *par.Pool) {
	const hugeUnits = hugePageBytes / pageUnit
	c.mu.Lock()
	first, slabs := c.touched, c.slabs
	c.touched = page(roundUp(int(c.reached), hugeUnits))
	hugePages := int(c.touched-first) / hugeUnits
	c.mu.Unlock()

	pool.Each(hugePages, func(huge int) {
		rest := pageMemory(slabs, first+page(huge*hugeUnits))
		populate(rest[:min(hugePageBytes, len(rest))])
	})
}

// memory returns the slabs, which hold the pages of all entries so far.
func (c *cache) memory() [][]byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.slabs
}

// find sets each element of dst to the entry with its key, and pins that, or else to nil if none is
// ready. Each step misses the processor's cache, so they go in loops whose misses can overlap.
func (c *cache) find(dst []*entry, key func(at int) (index *cacheIndex, column int)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for at := range dst {
		index, column := key(at)
		dst[at] = index.entries[column]
	}
	for at, e := range dst {
		if e == nil || !e.ready {
			dst[at] = nil
			continue
		}
		if e.pins == 0 {
			e.unlink()
		}
		e.pins++
	}
}

// create returns a pinned entry for the caller to fill. It returns nil if there
// is no room, or if another thread got there first.
func (c *cache) create(index *cacheIndex, column, pages int) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	if index.entries[column] != nil {
		return nil
	}
	c.makeRoom(pages)
	left := len(c.free) - pages
	if left < 0 {
		return nil
	}
	e := &entry{index: index, column: column, pins: 1, pages: slices.Clone(c.free[left:])}
	slices.Sort(e.pages) // for the processor to prefetch
	c.free = c.free[:left]
	c.reached = max(c.reached, e.pages[pages-1]+1)
	if index.entries == nil {
		index.entries = map[int]*entry{}
	}
	index.entries[column] = e
	return e
}

// makeRoom tries to have so many free pages: from the budget, or else from the oldest entries.
func (c *cache) makeRoom(pages int) {
	for len(c.free) < pages {
		grown := c.grow()
		if grown {
			continue
		}
		oldest := c.list.newer
		if oldest == &c.list {
			return
		}
		oldest.unlink()
		c.eviction.Lock()
		c.discard(oldest)
		c.eviction.Unlock()
	}
}

// grow adds a slab's pages to the free list, if the budget allows.
func (c *cache) grow() bool {
	const bookkeeping = 32 // a page's share of the entries and lists, and of their garbage
	cost := int64(c.pageBytes + bookkeeping)
	pages := int(min(c.unspent/cost, int64(slabBytes/c.pageBytes)))
	if pages <= 0 || len(c.slabs) == mostSlabs {
		return false
	}
	c.recycled.trim(c.unspent) // or a spare slab would outlive the last, short one
	slab := c.recycled.take(pages * c.pageBytes)
	if slab == nil {
		c.unspent = 0
		return false
	}
	for at := pages - 1; at >= 0; at-- { // as they are taken from the end
		c.free = append(c.free, pageAt(len(c.slabs), at*c.pageBytes))
	}
	c.slabs = append(c.slabs, slab)
	c.unspent -= int64(pages) * cost
	return true
}

// release unpins entries, any of which may be nil. Those that the caller
// created are kept only if it has filled them.
func (c *cache) release(entries []*entry, filled bool) {
	if !slices.ContainsFunc(entries, func(e *entry) bool { return e != nil }) {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range entries {
		if e == nil {
			continue
		}
		if !e.ready && !filled {
			c.discard(e)
			continue
		}
		e.ready = true
		e.pins--
		if e.pins == 0 {
			c.linkNewest(e)
		}
	}
}

// empty discards an index's entries, none of which may be pinned.
func (c *cache) empty(index *cacheIndex) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range index.entries {
		e.unlink()
		c.discard(e)
	}
}

func (c *cache) discard(e *entry) {
	delete(e.index.entries, e.column)
	c.free = append(c.free, e.pages...)
	e.pages = nil
}

// allPresent reports whether all the entries exist, and none has been discarded.
func allPresent(entries []*entry) bool {
	return !slices.ContainsFunc(entries, func(e *entry) bool { return e == nil || e.pages == nil })
}

func (c *cache) linkNewest(e *entry) {
	e.older = c.list.older
	e.newer = &c.list
	e.older.newer = e
	c.list.older = e
}

func (e *entry) unlink() {
	e.older.newer = e.newer
	e.newer.older = e.older
}
