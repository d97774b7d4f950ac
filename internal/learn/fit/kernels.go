package fit

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/kernel"
)

// A Budget is what a session may use.
type Budget struct {
	Threads int   // 0 for every core
	Memory  int64 // bytes, beside the rows
	// CacheOnly gives all of Memory to the packed rows and the kernel values.
	CacheOnly bool
	// Pool, if it is not nil, supplies the threads, so that sessions can share them.
	Pool *par.Pool
	// Once says that there will be one trial, so that no value need outlive its dual.
	Once bool
	// Slabs, if it is not nil, hands memory from one session on to the next.
	Slabs *gram.Slabs
	// Shared, if it is not nil, comes from the same problem.
	Shared *Shared
}

// A Session is a problem under one kernel, with the kernel values computed so
// far. It is safe for concurrent use. Close releases it.
type Session struct {
	problem *Problem
	kernel  kernel.Kernel
	pool    *par.Pool
	threads int
	shared  *Shared // may be nil

	bounds smo.Kernel // without its matrices
	cache  *gram.Cache
	single *gram.Store[float32] // nil if float32 will not do
	double *gram.Store[float64]
}

// Open starts a session under k, which must have its rate.
func (p *Problem) Open(k kernel.Kernel, b Budget) (*Session, error) {
	isa, err := simd.Current()
	if err != nil {
		return nil, err
	}
	if p.precomputed != nil {
		s, _, err := p.newSession(k, b, isa, 0, p.precomputed.bound(k), p.precomputed.row)
		return s, err
	}
	var g *gram.Geometry
	if b.Shared != nil {
		g = b.Shared.Measure(k)
	} else {
		g = gram.Measure(isa, k, p.X)
	}
	largest, row := g.Largest()
	s, memory, err := p.newSession(k, b, isa, g.Footprint(), largest, row)
	if err != nil {
		return nil, err
	}
	s.cache, s.shared = gram.NewCache(g, memory, b.Slabs), b.Shared
	s.double = gram.NewStore(g, g.Double(), p.groups, s.cache, s.pool)
	if space, rounding := g.Single(); space != nil {
		s.single, s.bounds.Rounding = gram.NewStore(g, cmp.Or(g.Lattice(), space), b.Shared.groups(p), s.cache, s.pool), rounding
		if s.single.Reserve(); !b.Once {
			s.single.Keep()
		}
	} else {
		s.double.Reserve()
	}
	return s, nil
}

// newSession returns a session without stores, and the memory that is left for
// them. The kernel's largest value is on the given row.
func (p *Problem) newSession(k kernel.Kernel, b Budget, isa simd.ISA, perThread int64, largest float64, row int) (*Session, int64, error) {
	// Past float32's range, no float64 sum of kernel values resolves a margin of 1.
	if !(largest <= math.MaxFloat32) {
		return nil, 0, fmt.Errorf("%s: kernel %v overflows on this row, the longest; scale the features (--scale minmax), or lower the rate, offset, degree or depth",
			p.Data.Place(row), k)
	}
	threads, memory := b.split(perThread, p.groups)
	s := &Session{problem: p, kernel: k, pool: b.Pool, threads: threads, bounds: smo.Kernel{ISA: isa, Largest: largest}}
	if s.pool == nil {
		s.pool = par.New(threads)
	}
	return s, memory, nil
}

// Close frees the kernel values. The session's solutions stay valid.
func (s *Session) Close() {
	if s.cache != nil {
		s.cache.Close()
	}
}

// open returns a dual's kernel matrix, and the function that releases it.
func (s *Session) open(d dual) (k smo.Kernel, release func()) {
	if k = s.bounds; s.problem.precomputed != nil {
		k.Double = gram.NewPrecomputed(k.ISA, s.kernel, s.problem.X, s.problem.rows(d), s.problem.precomputed.column)
		return k, func() {}
	}
	double := s.double.Open(d...)
	if k.Double = double; s.single == nil {
		return k, double.Close
	}
	single := s.single.Open(d...)
	k.Single = single
	return k, func() { single.Close(); double.Close() }
}

// split divides the memory between the threads' own buffers and the cache. It
// uses fewer threads if their buffers would take more than half.
func (b Budget) split(perThread int64, groups [][]int) (threads int, cache int64) {
	sizes := make([]int, len(groups))
	for i, rows := range groups {
		sizes[i] = len(rows)
	}
	slices.Sort(sizes)
	largest := 0
	for _, n := range sizes[max(len(sizes)-2, 0):] {
		largest += n
	}
	perDual, duals := smo.Footprint(largest), max(len(groups)*(len(groups)-1)/2, 1)
	buffers := func(threads int) int64 { return int64(threads)*perThread + int64(min(threads, duals))*perDual }

	if threads = min(b.Threads, 1024); threads == 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	if b.CacheOnly {
		return threads, b.Memory
	}
	for threads > 1 && buffers(threads)-buffers(1) > b.Memory/2 {
		threads--
	}
	// The rest is left for the process itself, and for garbage.
	const process = 24 << 20
	return threads, b.Memory - process - b.Memory/8 - buffers(threads)
}
