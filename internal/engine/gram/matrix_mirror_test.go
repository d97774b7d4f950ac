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
	const n, atOnce = 330, 10
	groups := [][]int{seq.Range(40, n), seq.Range(0, 40)}
	for _, c := range []struct {
		name            string
		columns         int
		memory          int64
		mirrors, evicts bool
		fills           bool
	}{
		{name: "long rows", columns: 1030, memory: 1 << 30, mirrors: true, fills: true},
		{name: "long rows, in little memory", columns: 1030, memory: 2_100_000, mirrors: true, evicts: true},
		{name: "shorter rows", columns: 260, memory: 1 << 30, fills: true},
	} {
		rng := testkit.Rand(7)
		g := measured(testKernel, testkit.Matrix(rng, n, c.columns, 1))
		weights := testkit.Matrix(rng, 1, atOnce, 1).Row(0).Values
		cached := newCache(c.memory, false, nil)
		s := newStore(g, g.single(), groups, cached, par.New(2))
		s.reserve()
		m := s.open(0, 1)
		plain := newStore(g, g.single(), groups, newCache(0, false, nil), par.New(1)).open(0, 1)

		got, want := make([]float64, n), make([]float64, n)
		for columns := range slices.Chunk(rng.Perm(n), atOnce) {
			testkit.Must(0, m.Multiply(t.Context(), got, columns, weights))
			testkit.Must(0, plain.Multiply(t.Context(), want, columns, weights))
			if !slices.Equal(got, want) {
				t.Fatalf("%s: the cache changes the product of %v", c.name, columns)
			}
		}
		evicted := !allPresent(m.history.entries)
		if m.mirrors() != c.mirrors || m.history.filled != c.fills || evicted != c.evicts {
			t.Errorf("%s: mirrors is %v, filled %v and evicted %v", c.name, m.mirrors(), m.history.filled, evicted)
		}
		cached.close()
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
