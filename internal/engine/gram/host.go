package gram

import (
	"context"
	"sync"

	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/seq"
)

// A Host computes kernel values on this machine's processor.
type Host struct {
	ISA simd.ISA
	// Pool supplies the threads. Nil means the calling goroutine alone.
	Pool *par.Pool
}

// NewHost returns the host with the current instruction set, and so many threads or else every core.
func NewHost(threads int) (Host, error) {
	isa, err := simd.Current()
	if err != nil {
		return Host{}, err
	}
	return Host{ISA: isa, Pool: par.New(threads)}, nil
}

// Operator returns the kernel matrix of a map and some atoms.
func (h Host) Operator(m Map, atoms Points) Operator {
	o := &hostOperator{isa: h.ISA, pool: h.pool(), mapping: m, atoms: atoms}
	o.geometry = Measure(h.ISA, m.base(), atoms.X)
	o.space = o.geometry.doubleFor(m)
	o.sources = sync.OnceValue(func() *Sources[float64] { return o.space.loadAll(atoms) })
	o.panels = sync.OnceValue(func() []Panel[float64] { return o.space.packAll(o.pool, atoms) })
	return o
}

func (h Host) pool() *par.Pool {
	if h.Pool == nil {
		return par.New(1)
	}
	return h.Pool
}

// A hostOperator lays its atoms out on first use: as sources to stream past panels
// of points, or as panels for a few points at a time.
type hostOperator struct {
	isa     simd.ISA
	pool    *par.Pool
	mapping Map
	atoms   Points

	geometry *Geometry
	space    *Space[float64]
	sources  func() *Sources[float64]
	panels   func() []Panel[float64]

	tiles  par.FreeList[tile]
	strips par.FreeList[strip]
}

// doubleFor returns the float64 arithmetic of a map whose base g was measured for.
func (g *Geometry) doubleFor(m Map) *Space[float64] {
	s := g.Double()
	switch {
	case m.Raw:
		s.passes = new(passes[float64])
	case m.Feature != Section:
		s.passes = activationPasses(s.ops, m.Feature)
	}
	return s
}

// loadRange fills src with the points from up to to.
func (s *Space[T]) loadRange(src *Sources[T], points Points, from, to int) {
	s.Reset(src, to-from)
	for i := from; i < to; i++ {
		s.Add(src, points.X.Row(i))
	}
	src.Shift(points.offsets(from, to))
}

// loadAll returns all the points as sources.
func (s *Space[T]) loadAll(points Points) *Sources[T] {
	src := new(Sources[T])
	s.loadRange(src, points, 0, points.Len())
	return src
}

// packRange fills p with the points from up to to.
func (s *Space[T]) packRange(p *Panel[T], points Points, from, to int) {
	s.Pack(p, points.X, seq.Range(from, to))
	p.Shift(points.offsets(from, to))
}

// packAll returns all the points in panels, of which all but the last are full.
func (s *Space[T]) packAll(pool *par.Pool, points Points) []Panel[T] {
	cut := chunks{total: points.Len(), size: s.PanelRows()}
	panels := make([]Panel[T], cut.count())
	// That context never ends, so there is no error.
	_ = pool.For(context.Background(), len(panels), func(p int) {
		from, to := cut.bounds(p)
		s.packRange(&panels[p], points, from, to)
	})
	return panels
}
