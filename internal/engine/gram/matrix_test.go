package gram

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/testkit"
)

var testKernel = testkit.Kernel("gaussian,rate=0.2,depth=1")

func testStore(t *testing.T, x *data.Matrix, groups [][]int, bytes int64, threads int) *Store[float32] {
	t.Helper()
	g := Measure(testkit.Must(simd.Current()), testKernel, x)
	space, _ := g.Single()
	cache := NewCache(g, bytes, nil)
	t.Cleanup(func() {
		var held int64
		for _, slab := range cache.slabs {
			held += int64(len(slab))
		}
		if held > bytes {
			t.Errorf("a cache of %d bytes holds %d", bytes, held)
		}
		cache.Close()
	})
	s := NewStore(g, cmp.Or(g.Lattice(), space), groups, cache, par.New(threads))
	s.Reserve()
	return s
}

// exercise uses a store as the solver would, checks each value, and returns them all.
func exercise(t *testing.T, s *Store[float32], gram [][]float64) (all []float64) {
	t.Helper()
	rng := testkit.Rand(3)
	for _, pair := range [][]int{{0, 1}, {0, 2}, {1, 2}, {1}} {
		m := s.Open(pair...)
		n := len(m.rows)
		for _, kept := range []int{n, n * 3 / 4, n / 3, 20, n} {
			active := rng.Perm(n)[:kept]
			if slices.Sort(active); kept < n {
				m.Restrict(active)
			} else {
				m.Restrict(nil)
			}
			for range 2 {
				set := slices.Clone(active)
				rng.Shuffle(kept, func(a, b int) { set[a], set[b] = set[b], set[a] })
				set = set[:min(kept, 140)]
				square, weights, product := make([]float32, len(set)*160), make([]float64, len(set)/2), make([]float64, kept)
				for j := range weights {
					weights[j] = rng.NormFloat64()
				}
				if err := errors.Join(m.Square(t.Context(), square, 160, set), m.Multiply(t.Context(), product, set[:len(weights)], weights)); err != nil {
					t.Fatal(err)
				}
				for a, i := range set {
					for b, j := range set {
						all = append(all, float64(square[a*160+b]))
						testkit.Near(t, "square", all[len(all)-1], gram[m.rows[i]][m.rows[j]], 1e-6)
					}
				}
				for at, i := range active {
					var want float64
					for j, w := range weights {
						want += w * gram[m.rows[i]][m.rows[set[j]]]
					}
					testkit.Near(t, "product", product[at], want, 1e-5)
				}
				all = append(all, product...)
			}
		}
		m.Close()
	}
	return all
}

func TestResultsDoNotDependOnCacheOrThreads(t *testing.T) {
	rng := testkit.Rand(4)
	for name, x := range map[string]*data.Matrix{
		"narrow": testkit.Matrix(rng, 600, 4, 1), "wide": testkit.Matrix(rng, 600, 200, 1), "sparse": testkit.Matrix(rng, 600, 100, 0.05),
		"pixels": testkit.Pixels(rng, 600, 67),
	} {
		t.Run(name, func(t *testing.T) {
			order, gram := rng.Perm(600), testkit.Gram(testKernel, x)
			groups := [][]int{order[:290], order[290:575], order[575:]}
			want := exercise(t, testStore(t, x, groups, 0, 1), gram)
			for _, bytes := range []int64{40 << 10, 400 << 10, 1 << 30} {
				if got := exercise(t, testStore(t, x, groups, bytes, 3), gram); !slices.Equal(got, want) {
					t.Errorf("a cache of %d bytes changes the results", bytes)
				}
			}
			kept := testStore(t, x, groups, 1<<30, 3)
			if kept.Keep(); kept.keeping != kept.caching || !slices.Equal(exercise(t, kept, gram), want) {
				t.Errorf("keeping is %v, or changes the results", kept.keeping)
			}
		})
	}
}

func TestPairsShareTheValuesWithinAGroup(t *testing.T) {
	rows := upTo(300)
	s := testStore(t, testkit.Matrix(testkit.Rand(5), 300, 70, 1), [][]int{rows[:100], rows[100:200], rows[200:]}, 1<<30, 1)
	product, columns, weights := make([]float64, 200), []int{5, 6}, []float64{1, 1}

	// A product that is cut short must leave no half-filled column behind.
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	m := s.Open(0, 1)
	if err := m.Multiply(cancelled, product, columns, weights); !errors.Is(err, context.Canceled) || len(s.groups[0].shelf.entries) != 0 {
		t.Fatalf("error %v, with %d entries left", err, len(s.groups[0].shelf.entries))
	}
	if err := m.Multiply(t.Context(), product, columns, weights); err != nil {
		t.Fatal(err)
	}
	m.Close()

	m = s.Open(0, 2)
	for part, want := range [][]bool{{true, true}, {false, false}} {
		m.plans[part].make(m, m.parts[part], columns)
		if !slices.Equal(m.plans[part].cached, want) {
			t.Errorf("part %d: cached is %v, want %v", part, m.plans[part].cached, want)
		}
	}
}

// Cached columns this long are read several pages at a time, from slabs that held other values.
func TestReusedSlabsChangeNothing(t *testing.T) {
	const n = 5000
	rng, slabs := testkit.Rand(6), new(Slabs)
	defer slabs.Close()
	x, columns, weights := testkit.Matrix(rng, n, 3, 1), rng.Perm(n)[:30], testkit.Rows(testkit.Matrix(rng, 1, 30, 1))[0]
	for depth := range 3 {
		g := Measure(testkit.Must(simd.Current()), testkit.Must(testKernel.WithDepth(depth)), x)
		space, _ := g.Single()
		want, got := make([]float64, n), make([]float64, n)
		if err := NewStore(g, space, [][]int{upTo(n)}, NewCache(g, 0, nil), par.New(1)).Open(0).Multiply(t.Context(), want, columns, weights); err != nil {
			t.Fatal(err)
		}
		cache := NewCache(g, 1<<30, slabs)
		s := NewStore(g, space, [][]int{upTo(n)}, cache, par.New(2))
		s.Keep()
		m := s.Open(0)
		for _, span := range []int{1, 5} {
			if err := m.Multiply(t.Context(), got, columns, weights); err != nil || !slices.Equal(got, want) || m.plans[0].span() != span {
				t.Fatalf("depth %d: error %v, a span of %d in place of %d, or other values", depth, err, m.plans[0].span(), span)
			}
		}
		if cache.Close(); len(slabs.spare) != 1 {
			t.Fatalf("%d slabs are spare", len(slabs.spare))
		}
	}
	if NewCache(Measure(testkit.Must(simd.Current()), testKernel, x), 1<<20, slabs); len(slabs.spare) != 0 {
		t.Error("a slab outlives a budget that is smaller than it")
	}
}
