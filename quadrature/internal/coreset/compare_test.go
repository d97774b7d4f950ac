package coreset

import (
	"math"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/quadrature/internal/random"
)

func TestCompareMatchesTheDefinition(t *testing.T) {
	rng := testkit.Rand(4)
	a := blobs(rng, 310, 3)
	b := normalRows(rng, 310, 3)
	copy(b, a[:20])
	weights := make([]float64, len(b))
	for i := range weights {
		weights[i] = float64(rng.IntN(3))
	}
	first := datasetOf(a)
	second := testkit.Must(datasetOf(b).WithWeights(weights))
	for _, permutations := range []int{0, 30} {
		settings := CompareSettings{Scale: data.NoScale, Permutations: permutations}
		c := testkit.Must(Compare(t.Context(), first, second, settings))
		testkit.Near(t, "MMD", c.MMD, slowMMD(c.Kernel, a, ones(len(a)), b, weights), 1e-12)
		testkit.Near(t, "p-value", c.PValue, 1/float64(permutations+1), 0)
	}
	distance := func(a, b *data.Dataset) Comparison {
		return testkit.Must(Compare(t.Context(), a, b, CompareSettings{Permutations: 9}))
	}
	testkit.Near(t, "the other way round", distance(second, first).MMD, distance(first, second).MMD, 1e-12)
	if c := distance(first, first); c.MMD != 0 || c.PValue != 1 {
		t.Errorf("a table against itself gave %+v", c)
	}
	c := testkit.Must(Compare(t.Context(), datasetOf(a[:5]), first, CompareSettings{Sample: 40}))
	if c.Rows != [2]int{5, 40} {
		t.Errorf("a sample of 40 compared %v rows", c.Rows)
	}
}

// Few rows of many columns are where a scale fitted to one table alone would show.
func TestPValuesAreUniformUnderTheNull(t *testing.T) {
	if testing.Short() {
		t.Skip("takes many runs")
	}
	const runs = 200
	rng := testkit.Rand(5)
	var below [2]float64
	for seed := range uint64(runs) {
		a, b := datasetOf(normalRows(rng, 6, 30)), datasetOf(normalRows(rng, 9, 30))
		p := testkit.Must(Compare(t.Context(), a, b, CompareSettings{Permutations: 39, Seed: seed})).PValue
		for at, level := range []float64{0.1, 0.5} {
			if p <= level {
				below[at] += 1.0 / runs
			}
		}
	}
	testkit.Near(t, "the share below 0.1", below[0], 0.1, 0.06)
	testkit.Near(t, "the share below 0.5", below[1], 0.5, 0.1)
}

func TestPValuesAllowForUnevenWeights(t *testing.T) {
	const runs = 100
	rng := testkit.Rand(6)
	rejected := 0
	for seed := range uint64(runs) {
		weights := random.Normal(20, 1.5)(rng)
		for i, w := range weights {
			weights[i] = math.Exp(w)
		}
		a := datasetOf(normalRows(rng, 30, 2))
		b := testkit.Must(datasetOf(normalRows(rng, 20, 2)).WithWeights(weights))
		if testkit.Must(Compare(t.Context(), a, b, CompareSettings{Permutations: 19, Seed: seed})).PValue <= 0.05 {
			rejected++
		}
	}
	if rejected > 12 {
		t.Errorf("%d of %d true hypotheses were rejected at 5%%", rejected, runs)
	}
}

func TestCompareAgreesWithThinOnAWeightedTable(t *testing.T) {
	rng := testkit.Rand(7)
	rows := blobs(rng, 80, 2)
	weights := make([]float64, 80)
	for i := range weights {
		weights[i] = rng.ExpFloat64()
	}
	d := testkit.Must(datasetOf(rows).WithWeights(weights))
	c := testkit.Must(Thin(t.Context(), d, ThinSettings{Points: 6}))
	thinned := testkit.Must(datasetOf(seq.Pick(rows, c.Rows)).WithWeights(c.Weights))
	testkit.Near(t, "MMD", testkit.Must(Compare(t.Context(), d, thinned, CompareSettings{})).MMD, c.MMD, 1e-10)
}
