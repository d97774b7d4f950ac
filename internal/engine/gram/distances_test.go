package gram

import (
	"slices"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/testkit"
)

func TestSharedDistancesGiveTheSameValuesWithOrWithoutATable(t *testing.T) {
	rng := testkit.Rand(6)
	for _, c := range []struct {
		x     *data.Matrix
		specs []string
	}{
		{testkit.Matrix(rng, 400, 40, 1), []string{"gaussian,rate=0.2,depth=1", "gaussian,rate=2,depth=3"}},
		{testkit.Matrix(rng, 400, 40, 1), []string{"poly,rate=0.2,degree=2"}},
		{testkit.Matrix(rng, 400, 60, 0.1), []string{"l1,rate=0.1,depth=2"}},
	} {
		order := rng.Perm(400)
		groups := [][]int{order[:270], order[270:375], order[375:]}
		d := NewDistances(testkit.Must(simd.Current()), testkit.Kernel(c.specs[0]), c.x, order)
		for i, spec := range c.specs {
			k := testkit.Kernel(spec)
			gram := testkit.Gram(k, c.x)
			values := func(limit int64) []float64 {
				if err := d.Fill(t.Context(), k, par.New(2), limit); err != nil {
					t.Fatal(err)
				}
				g := d.Measure(k)
				space, _ := g.Single()
				cache := NewCache(g, limit, nil)
				defer cache.Close()
				s := NewStore(g, space, groups, cache, par.New(2))
				if (space.table != nil) != (limit > 0) {
					t.Errorf("%s: a limit of %d is not heeded", spec, limit)
				}
				return exercise(t, s, gram)
			}
			if !slices.Equal(values(0), values(1<<30)) || len(d.tables) != i+1 {
				t.Errorf("%s: the table changes the values, or is one of %d", spec, len(d.tables))
			}
		}
		d.Close()
	}
}
