package coreset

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
	"github.com/kernwright/kernwright/quadrature/internal/measure"
	"github.com/kernwright/kernwright/quadrature/internal/random"
)

func datasetOf(rows [][]float64) *data.Dataset { return data.FromMatrix(measure.Matrix(rows)) }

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

func normalRows(rng *rand.Rand, n, dim int) [][]float64 {
	return random.Points(random.Normal(dim, 1), rng, n)
}

// blobs draws from two clusters of different sizes and spreads.
func blobs(rng *rand.Rand, n, dim int) [][]float64 {
	rows := normalRows(rng, n, dim)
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
	rows := normalRows(rng, 4000, 5) // at the default rate, more columns leave more than a fifth
	d := datasetOf(rows)
	c := testkit.Must(Thin(t.Context(), d, ThinSettings{Points: 64, Scale: data.NoScale}))
	different := len(slices.Compact(slices.Clone(c.Rows)))
	if different != 64 || !slices.IsSorted(c.Rows) || slices.Min(c.Weights) <= 0 || len(c.Path) != 64 {
		t.Fatalf("got the rows %v with the weights %v", c.Rows, c.Weights)
	}
	testkit.Near(t, "the total weight", floats.Sum(c.Weights), 1, 1e-12)
	testkit.Near(t, "MMD", c.MMD, slowMMD(c.Kernel, rows, ones(4000), seq.Pick(rows, c.Rows), c.Weights), 1e-9)
	var squares float64
	const samples = 12
	for range samples {
		sample := datasetOf(seq.Pick(rows, rng.Perm(4000)[:64]))
		mmd := testkit.Must(Compare(t.Context(), d, sample, CompareSettings{Kernel: c.Kernel, Scale: data.NoScale})).MMD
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
		x := testkit.Matrix(rng, 150, []int{2, 60}[at%2], []float64{1, 0.1}[at%2])
		weights := make([]float64, 300)
		x = x.Select(slices.Concat(seq.Range(0, 150), slices.Repeat(seq.Range(0, 5), 30)))
		for i := range weights {
			weights[i] = float64(rng.IntN(4))
		}
		rows := testkit.Rows(x)
		d := testkit.Must(data.FromMatrix(x).WithWeights(weights))
		for _, equal := range []bool{false, true} {
			settings := ThinSettings{Points: 20, EqualWeights: equal, Kernel: testkit.Kernel(spec), Scale: data.NoScale}
			settings.Threads = 1
			c := testkit.Must(Thin(t.Context(), d, settings))
			testkit.Near(t, spec, c.MMD, slowMMD(c.Kernel, rows, weights, seq.Pick(rows, c.Rows), c.Weights), 1e-7)
			pickedWeightless := slices.Contains(seq.Pick(weights, c.Rows), 0)
			uneven := slices.Min(c.Weights) != slices.Max(c.Weights)
			if c.MMD > c.Path[19]+1e-7 || pickedWeightless || equal && uneven {
				t.Errorf("%s: got %+v", spec, c)
			}
			settings.Threads = 3
			if !reflect.DeepEqual(c, testkit.Must(Thin(t.Context(), d, settings))) {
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
	d := datasetOf(rows)
	settings := ThinSettings{Points: 30, Scale: data.NoScale}
	exact := testkit.Must(Thin(t.Context(), d, settings))
	estimated := testkit.Must(thin(t.Context(), d, settings, 0))
	precise := estimated.StandardError < 0.1*exact.MMD
	if !slices.Equal(exact.Rows, estimated.Rows) || exact.StandardError != 0 || !precise {
		t.Fatalf("got %+v and %+v", exact, estimated)
	}
	testkit.Near(t, "the estimate", estimated.MMD, exact.MMD, 3*estimated.StandardError)
	thinned := testkit.Must(datasetOf(seq.Pick(rows, exact.Rows)).WithWeights(exact.Weights))
	compared := testkit.Must(Compare(t.Context(), thinned, d, CompareSettings{Scale: data.NoScale}))
	testkit.Near(t, "the exact distance", compared.MMD, exact.MMD, 1e-10)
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
}

func TestThinFails(t *testing.T) {
	d := datasetOf(normalRows(testkit.Rand(1), 50, 2))
	weightless := testkit.Must(d.WithWeights(make([]float64, 50)))
	indefinite := ThinSettings{Points: 5, Kernel: testkit.Kernel("sigmoid")}
	overflowing := ThinSettings{Points: 5, Kernel: testkit.Kernel("poly,rate=9,depth=3")}
	fails := func(ctx context.Context, d *data.Dataset, s ThinSettings) error {
		_, err := Thin(ctx, d, s)
		return err
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	testkit.WantError(t, fails(t.Context(), d, ThinSettings{}), "at least 1")
	testkit.WantError(t, fails(t.Context(), nil, ThinSettings{Points: 1}), "no rows")
	testkit.WantError(t, fails(t.Context(), weightless, ThinSettings{Points: 1}), "weight 0")
	testkit.WantError(t, fails(t.Context(), d, indefinite), "use gaussian")
	testkit.WantError(t, fails(t.Context(), d, overflowing), "overflows")
	testkit.WantError(t, fails(cancelled, d, ThinSettings{Points: 5}), "canceled")
}

func TestThinOnRowsThatRepeatOften(t *testing.T) {
	rows := slices.Concat(slices.Repeat([][]float64{{0, 0}}, 280), normalRows(testkit.Rand(8), 20, 2))
	d := datasetOf(rows)
	equal := testkit.Must(Thin(t.Context(), d, ThinSettings{Points: 21, EqualWeights: true}))
	testkit.WantError(t, fmt.Errorf("%q", equal.Notes), "drop EqualWeights")
	for work, tolerance := range map[float64]float64{maxExactWork: 1e-12, 0: 0.01} {
		all := testkit.Must(thin(t.Context(), d, ThinSettings{Points: 21}, work))
		testkit.Near(t, "the random rows' MMD", all.RandomMMD, equal.RandomMMD, tolerance)
	}
	if c := testkit.Must(Thin(t.Context(), datasetOf(rows[:20]), ThinSettings{Points: 1})); c.Weights[0] != 1 {
		t.Errorf("the only row has the weight %v", c.Weights[0])
	}
}
