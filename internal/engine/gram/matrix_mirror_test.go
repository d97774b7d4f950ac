package gram

import (
	"slices"
	"testing"

	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
)

// Mirrored values must be the computed ones to the bit, or a model would depend on the memory.
func TestMirroredColumnsChangeNothing(t *testing.T) {
	const n, atOnce = 330, 11
	groups := [][]int{seq.Range(40, n), seq.Range(0, 40)}
	for _, c := range []struct {
		name            string
		columns         int
		memory          int64
		mirrors, evicts bool
		fills           bool
		matrices        int
	}{
		{name: "long rows", columns: 1030, memory: 1 << 30, mirrors: true, fills: true, matrices: 1},
		{name: "long rows, side by side", columns: 1030, memory: 1 << 30, mirrors: true, matrices: 2},
		{name: "long rows, cramped", columns: 1030, memory: 2_100_000, mirrors: true, evicts: true, matrices: 2},
		{name: "shorter rows", columns: 260, memory: 1 << 30, fills: true, matrices: 1},
	} {
		rng := testkit.Rand(7)
		g := measured(testKernel, testkit.Matrix(rng, n, c.columns, 1))
		weights := testkit.Matrix(rng, 1, atOnce, 1).Row(0).Values
		cached := newCache(c.memory, false, nil)
		s := newStore(g, g.single(), groups, cached, par.New(3))
		s.reserve()
		plain := newStore(g, g.single(), groups, newCache(1<<30, false, nil), par.New(1))
		plain.caching = false
		plain.reserve()
		orders := [][]int{rng.Perm(n), rng.Perm(n)}[:c.matrices]

		// Each of two matrices can evict what the other reads.
		s.pool.Each(len(orders), func(at int) {
			m, reference := s.open(0, 1), plain.open(0, 1)
			got, want := make([]float64, n), make([]float64, n)
			for columns := range slices.Chunk(orders[at], atOnce) {
				testkit.Must(0, m.Multiply(t.Context(), got, columns, weights))
				testkit.Must(0, reference.Multiply(t.Context(), want, columns, weights))
				if !slices.Equal(got, want) {
					t.Errorf("%s: the cache changes the product of %v", c.name, columns)
					return
				}
			}
			// With room for all, whether one of two matrices fills depends on how far the other has got.
			mayVary := c.matrices > 1 && !c.evicts
			if m.mirrors() != c.mirrors || m.history.filled != c.fills && !mayVary {
				t.Errorf("%s: mirrors is %v, and filled %v", c.name, m.mirrors(), m.history.filled)
			}
		})
		if evicted := len(s.groups[0].index.entries) < len(groups[0]); evicted != c.evicts {
			t.Errorf("%s: evicted is %v", c.name, evicted)
		}
		cached.close()
		plain.cache.close()
	}
}

func TestColumnsThatComeBackFillNothing(t *testing.T) {
	const n, atOnce = 200, 10
	g := measured(testKernel, testkit.Matrix(testkit.Rand(7), n, 260, 1))
	c := newCache(1<<30, false, nil)
	defer c.close()
	s := newStore(g, g.single(), [][]int{seq.Range(0, n)}, c, par.New(1))
	s.reserve()
	m := s.open(0)
	dst, weights := make([]float64, n), make([]float64, atOnce)
	for first := 0; first < n/2; first += atOnce / 2 {
		testkit.Must(0, m.Multiply(t.Context(), dst, seq.Range(first, first+atOnce), weights))
	}
	if m.history.filled {
		t.Error("all the columns were computed")
	}
}

// Rows this long, if they are not converted, come in several bands of queries.
func TestASquareOfWholeRowsIsMirroredAcrossBands(t *testing.T) {
	const n, columns = 75, 6000
	x := testkit.Matrix(testkit.Rand(8), n, columns, 1)
	g := measured(testKernel, x)
	s := newStore(g, g.single(), [][]int{seq.Range(0, n)}, newCache(0, false, nil), par.New(2))
	if s.queriesAtOnce() >= n {
		t.Fatal("there is one band")
	}
	got := make([]float32, n*n)
	testkit.Must(0, s.open(0).Square(t.Context(), got, n, seq.Range(0, n)))
	for at, want := range slices.Concat(testkit.Gram(testKernel, x)...) {
		testkit.Near(t, "a kernel value", float64(got[at]), want, g.rounding())
	}
}
