package gram

import (
	"cmp"
	"context"

	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/internal/seq"
)

// A cachedSource computes kernel values at two precisions, which share one cache.
type cachedSource struct {
	bounds smo.Kernel // without its matrices
	groups [][]int
	cache  *Cache
	single *Store[float32] // nil if float32 will not do
	double *Store[float64]
}

func newCachedSource(bounds smo.Kernel, g *Geometry, groups [][]int, r Resources) *cachedSource {
	s := &cachedSource{bounds: bounds, groups: groups, cache: NewCache(g, r.Memory, r.Slabs)}
	s.double = NewStore(g, g.Double(), groups, s.cache, r.Pool)
	single, rounding := g.Single()
	if single == nil {
		s.double.Reserve()
		return s
	}
	s.bounds.Rounding = rounding
	s.single = NewStore(g, cmp.Or(g.Lattice(), single), groups, s.cache, r.Pool)
	s.single.Reserve()
	if !r.Once {
		s.single.Keep()
	}
	return s
}

func (s *cachedSource) Open(groups ...int) (k smo.Kernel, release func()) {
	k = s.bounds
	double := s.double.Open(groups...)
	k.Double = double
	if s.single == nil {
		return k, double.Close
	}
	single := s.single.Open(groups...)
	k.Single = single
	return k, func() {
		single.Close()
		double.Close()
	}
}

func (s *cachedSource) Multiply(ctx context.Context, at []int, vectors []Vector) ([]float64, error) {
	all := seq.Range(0, len(s.groups))
	if s.single == nil {
		m := s.double.Open(all...)
		defer m.Close()
		return multiplyAt(ctx, m, s.groups, at, vectors)
	}
	m := s.single.Open(all...)
	defer m.Close()
	return multiplyAt(ctx, m, s.groups, at, vectors)
}

func (s *cachedSource) HasSingle() bool { return s.single != nil }

func (s *cachedSource) Close() { s.cache.Close() }
