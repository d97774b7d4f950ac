package quadrature

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/kernel"
)

func datasetOf(rows [][]float64) *data.Dataset { return data.FromMatrix(denseRows(rows)) }

// slowMMD is the definition, for rows with weights of any total.
func slowMMD(k kernel.Kernel, a [][]float64, aWeights []float64, b [][]float64, bWeights []float64) float64 {
	rows := slices.Concat(a, b)
	z := slices.Concat(aWeights, bWeights)
	floats.Scale(1/floats.Sum(aWeights), z[:len(a)])
	floats.Scale(-1/floats.Sum(bWeights), z[len(a):])
	var sum float64
	for i, x := range rows {
		for j, y := range rows[:i] {
			sum += 2 * z[i] * z[j] * k.Eval(x, y)
		}
		sum += z[i] * z[i] * k.Eval(x, x)
	}
	return math.Sqrt(max(sum, 0))
}

func ones(n int) []float64 { return slices.Repeat([]float64{1}, n) }

// blobs draws from two clusters of different sizes and spreads.
func blobs(rng *rand.Rand, n, dim int) [][]float64 {
	rows := Normal(dim, 1).draw(rng, n)
	for _, row := range rows[:n/4] {
		floats.Scale(0.3, row)
		floats.AddConst(3, row)
	}
	return rows
}

func TestThinBeatsRandomRowsFivefold(t *testing.T) {
	if testing.Short() {
		t.Skip("takes many runs")
	}
	rng := testkit.Rand(1)
	rows := Normal(5, 1).draw(rng, 4000) // at the default rate, more columns leave more than a fifth
	d := datasetOf(rows)
	c := testkit.Must(Thin(t.Context(), d, ThinSettings{Points: 64, Scale: data.NoScale}))
	if len(slices.Compact(slices.Clone(c.Rows))) != 64 || !slices.IsSorted(c.Rows) || slices.Min(c.Weights) <= 0 || len(c.Path) != 64 {
		t.Fatalf("got the rows %v with the weights %v", c.Rows, c.Weights)
	}
	testkit.Near(t, "the total weight", floats.Sum(c.Weights), 1, 1e-12)
	testkit.Near(t, "MMD", c.MMD, slowMMD(c.Kernel, rows, ones(4000), seq.Pick(rows, c.Rows), c.Weights), 1e-9)
	var squares float64
	const samples = 12
	for range samples {
		random := datasetOf(seq.Pick(rows, rng.Perm(4000)[:64]))
		mmd := testkit.Must(Compare(t.Context(), d, random, CompareSettings{Kernel: c.Kernel, Scale: data.NoScale})).MMD
		squares += mmd * mmd / samples
	}
	if c.MMD > math.Sqrt(squares)/5 {
		t.Errorf("the MMD is %g, and that of random rows %g", c.MMD, math.Sqrt(squares))
	}
	testkit.Near(t, "the random rows' MMD over its prediction", math.Sqrt(squares)/c.RandomMMD, 1, 0.3)
}

func TestThinReportsItsTrueDistance(t *testing.T) {
	rng := testkit.Rand(2)
	for at, spec := range []string{"gaussian,depth=3", "l1", "l2,depth=1", "poly,degree=2,offset=1", "linear"} {
		// Rows repeat, as in a Markov chain, and some have no weight.
		x, weights := testkit.Matrix(rng, 150, []int{2, 60}[at%2], []float64{1, 0.1}[at%2]), make([]float64, 300)
		x = x.Select(slices.Concat(seq.Range(0, 150), slices.Repeat(seq.Range(0, 5), 30)))
		for i := range weights {
			weights[i] = float64(rng.IntN(4))
		}
		rows, d := testkit.Rows(x), testkit.Must(data.FromMatrix(x).WithWeights(weights))
		for _, equal := range []bool{false, true} {
			settings := ThinSettings{Points: 20, EqualWeights: equal, Kernel: testkit.Kernel(spec), Scale: data.NoScale, Threads: 1}
			c := testkit.Must(Thin(t.Context(), d, settings))
			testkit.Near(t, spec, c.MMD, slowMMD(c.Kernel, rows, weights, seq.Pick(rows, c.Rows), c.Weights), 1e-7)
			if c.MMD > c.Path[19]+1e-7 || slices.Contains(seq.Pick(weights, c.Rows), 0) || equal && slices.Min(c.Weights) != slices.Max(c.Weights) {
				t.Errorf("%s: got %+v", spec, c)
			}
			if settings.Threads = 3; !reflect.DeepEqual(c, testkit.Must(Thin(t.Context(), d, settings))) {
				t.Errorf("%s: the result depends on the threads", spec)
			}
		}
	}
}

func TestThinEstimatesItsDistanceOnLargeTables(t *testing.T) {
	if testing.Short() {
		t.Skip("needs more rows than the pool of candidates")
	}
	rows := blobs(testkit.Rand(3), 7000, 4)
	d, settings := datasetOf(rows), ThinSettings{Points: 30, Scale: data.NoScale}
	exact, estimated := testkit.Must(Thin(t.Context(), d, settings)), testkit.Must(thin(t.Context(), d, settings, 0))
	if !slices.Equal(exact.Rows, estimated.Rows) || exact.StandardError != 0 || !(estimated.StandardError < 0.1*exact.MMD) {
		t.Fatalf("got %+v and %+v", exact, estimated)
	}
	testkit.Near(t, "the estimate", estimated.MMD, exact.MMD, 3*estimated.StandardError)
	thinned := testkit.Must(datasetOf(seq.Pick(rows, exact.Rows)).WithWeights(exact.Weights))
	testkit.Near(t, "the exact distance", testkit.Must(Compare(t.Context(), thinned, d, CompareSettings{Scale: data.NoScale})).MMD, exact.MMD, 1e-10)
}

func TestThinOnDegenerateTables(t *testing.T) {
	for want, rows := range map[string][][]float64{
		"[0 1] [0.5 0.5] 0":   {{1, 2}, {3, 4}},
		"[0] [1] 0":           {{1, 2}, {1, 2}, {1, 2}, {1, 2}},
		"[0 2] [0.75 0.25] 0": {{1, 2}, {1, 2}, {3, 2}, {1, 2}},
	} {
		c := testkit.Must(Thin(t.Context(), datasetOf(rows), ThinSettings{Points: 3}))
		if got := fmt.Sprint(c.Rows, c.Weights, c.MMD); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		testkit.WantError(t, fmt.Errorf("%q", c.Notes), "all of them are kept")
	}
	d := datasetOf(Normal(2, 1).draw(testkit.Rand(1), 50))
	fails := func(ctx context.Context, d *data.Dataset, s ThinSettings) error {
		_, err := Thin(ctx, d, s)
		return err
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	testkit.WantError(t, fails(t.Context(), d, ThinSettings{}), "at least 1")
	testkit.WantError(t, fails(t.Context(), nil, ThinSettings{Points: 1}), "no rows")
	testkit.WantError(t, fails(t.Context(), testkit.Must(d.WithWeights(make([]float64, 50))), ThinSettings{Points: 1}), "weight 0")
	testkit.WantError(t, fails(t.Context(), d, ThinSettings{Points: 5, Kernel: testkit.Kernel("sigmoid")}), "use gaussian")
	testkit.WantError(t, fails(t.Context(), d, ThinSettings{Points: 5, Kernel: testkit.Kernel("poly,rate=9,depth=3")}), "overflows")
	testkit.WantError(t, fails(cancelled, d, ThinSettings{Points: 5}), "canceled")
}

func TestCompareMatchesTheDefinition(t *testing.T) {
	rng := testkit.Rand(4)
	a, b := blobs(rng, 310, 3), Normal(3, 1).draw(rng, 310)
	copy(b, a[:20])
	weights := make([]float64, len(b))
	for i := range weights {
		weights[i] = float64(rng.IntN(3))
	}
	first, second := datasetOf(a), testkit.Must(datasetOf(b).WithWeights(weights))
	for _, permutations := range []int{0, 30} {
		c := testkit.Must(Compare(t.Context(), first, second, CompareSettings{Scale: data.NoScale, Permutations: permutations}))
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
	if c := testkit.Must(Compare(t.Context(), datasetOf(a[:5]), first, CompareSettings{Sample: 40})); c.Rows != [2]int{5, 40} {
		t.Errorf("a sample of 40 compared %v rows", c.Rows)
	}
}

// Few rows of many columns are where a scale fitted to one table alone would show.
func TestPValuesAreUniformUnderTheNull(t *testing.T) {
	if testing.Short() {
		t.Skip("takes many runs")
	}
	const runs = 200
	rng, below := testkit.Rand(5), [2]float64{}
	for seed := range uint64(runs) {
		a, b := datasetOf(Normal(30, 1).draw(rng, 6)), datasetOf(Normal(30, 1).draw(rng, 9))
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
	rng, rejected := testkit.Rand(6), 0
	for seed := range uint64(runs) {
		weights := Normal(20, 1.5)(rng)
		for i, w := range weights {
			weights[i] = math.Exp(w)
		}
		a, b := datasetOf(Normal(2, 1).draw(rng, 30)), testkit.Must(datasetOf(Normal(2, 1).draw(rng, 20)).WithWeights(weights))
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
	rows, weights := blobs(rng, 80, 2), make([]float64, 80)
	for i := range weights {
		weights[i] = rng.ExpFloat64()
	}
	d := testkit.Must(datasetOf(rows).WithWeights(weights))
	c := testkit.Must(Thin(t.Context(), d, ThinSettings{Points: 6}))
	thinned := testkit.Must(datasetOf(seq.Pick(rows, c.Rows)).WithWeights(c.Weights))
	testkit.Near(t, "MMD", testkit.Must(Compare(t.Context(), d, thinned, CompareSettings{})).MMD, c.MMD, 1e-10)
}

func TestThinOnRowsThatRepeatOften(t *testing.T) {
	rows := slices.Concat(slices.Repeat([][]float64{{0, 0}}, 280), Normal(2, 1).draw(testkit.Rand(8), 20))
	d := datasetOf(rows)
	equal := testkit.Must(Thin(t.Context(), d, ThinSettings{Points: 21, EqualWeights: true}))
	testkit.WantError(t, fmt.Errorf("%q", equal.Notes), "drop --equal-weights")
	for work, tolerance := range map[float64]float64{exactWork: 1e-12, 0: 0.01} {
		all := testkit.Must(thin(t.Context(), d, ThinSettings{Points: 21}, work))
		testkit.Near(t, "the random rows' MMD", all.RandomMMD, equal.RandomMMD, tolerance)
	}
	if c := testkit.Must(Thin(t.Context(), datasetOf(rows[:20]), ThinSettings{Points: 1})); c.Weights[0] != 1 {
		t.Errorf("the only row has the weight %v", c.Weights[0])
	}
}
