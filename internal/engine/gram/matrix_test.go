package gram

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
)

var testKernel = testkit.Kernel("gaussian,rate=0.2,depth=1")

// threeClasses returns a store of three groups of 100 rows, which are wide enough to be cached.
func threeClasses(t *testing.T) *store[float32] {
	g := measured(testKernel, testkit.Matrix(testkit.Rand(5), 300, 70, 1))
	c := newCache(1<<30, false, nil)
	t.Cleanup(c.close)
	groups := [][]int{seq.Range(0, 100), seq.Range(100, 200), seq.Range(200, 300)}
	s := newStore(g, g.single(), groups, c, par.New(1))
	s.reserve()
	return s
}

// Two columns of the first group, and their weights.
var (
	testColumns = []int{5, 6}
	testWeights = []float64{1, 1}
)

func TestAProductThatIsCutShortLeavesNoColumnBehind(t *testing.T) {
	s := threeClasses(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := s.open(0, 1).Multiply(ctx, make([]float64, 200), testColumns, testWeights)
	if left := len(s.groups[0].index.entries); !errors.Is(err, context.Canceled) || left != 0 {
		t.Fatalf("error %v, with %d entries left", err, left)
	}
}

func TestWhichValuesOutliveTheirMatrix(t *testing.T) {
	for _, c := range []struct {
		name   string
		reuse  bool
		groups []int
		cached []bool // over each of the groups
	}{
		{name: "another pair", groups: []int{0, 2}, cached: []bool{true, false}},
		{name: "the same pair", groups: []int{0, 1}, cached: []bool{true, false}},
		{name: "the same pair, as expected", reuse: true, groups: []int{0, 1}, cached: []bool{true, true}},
	} {
		s := threeClasses(t)
		if c.reuse {
			s.expectReuse()
		}
		m := s.open(0, 1)
		if err := m.Multiply(t.Context(), make([]float64, 200), testColumns, testWeights); err != nil {
			t.Fatal(err)
		}
		m.close()

		m = s.open(c.groups...)
		for at, want := range c.cached {
			m.products[at].prepare(m, m.parts[at], testColumns)
			if got := m.products[at].cached; !slices.Equal(got, []bool{want, want}) {
				t.Errorf("%s: over part %d, cached is %v", c.name, at, got)
			}
		}
	}
}

// Cached columns this long are read several pages at a time, from slabs that held other values.
func TestRecycledSlabsChangeNothing(t *testing.T) {
	const n = 5000
	rng := testkit.Rand(6)
	x := testkit.Matrix(rng, n, 3, 1)
	groups := [][]int{seq.Range(0, n)}
	columns := rng.Perm(n)[:30]
	weights := testkit.Matrix(rng, 1, 30, 1).Row(0).Values
	product := func(m *cachedMatrix[float32]) []float64 {
		dst := make([]float64, n)
		if err := m.Multiply(t.Context(), dst, columns, weights); err != nil {
			t.Fatal(err)
		}
		return dst
	}

	var slabs Slabs
	defer slabs.Close()
	for depth := 1; depth <= 3; depth++ { // at depth 0, nothing is cached
		g := measured(testkit.Must(testKernel.WithDepth(depth)), x)
		want := product(newStore(g, g.single(), groups, newCache(0, false, nil), par.New(1)).open(0))

		c := newCache(1<<30, false, &slabs)
		s := newStore(g, g.single(), groups, c, par.New(2))
		s.expectReuse()
		m := s.open(0)
		for _, panels := range []int{1, 5} { // computed, and then cached
			if !slices.Equal(product(m), want) {
				t.Fatalf("depth %d: the cache changes the product", depth)
			}
			if got := m.products[0].panelsInTask(); got != panels {
				t.Fatalf("depth %d: a task takes %d panels, want %d", depth, got, panels)
			}
		}
		c.close()
		if len(slabs.spare) != 1 {
			t.Fatalf("%d slabs are spare", len(slabs.spare))
		}
	}
	newCache(1<<20, false, &slabs)
	if len(slabs.spare) != 0 {
		t.Error("a slab outlives a budget that is smaller than it")
	}
}
