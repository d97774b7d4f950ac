package coreset

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
)

// A law draws a table whose rows are standard normal, unless it says otherwise.
type law func(rng *rand.Rand) [][]float64

// autoregressive has the correlation phi between neighbours.
func autoregressive(n, dim int, phi float64) law {
	return func(rng *rand.Rand) [][]float64 {
		rows := normalRows(rng, n, dim)
		for i := 1; i < n; i++ {
			floats.Scale(math.Sqrt(1-phi*phi), rows[i])
			floats.AddScaled(rows[i], phi, rows[i-1])
		}
		return rows
	}
}

func independentRows(n, dim int) law { return autoregressive(n, dim, 0) }

// metropolis repeats a row whenever it refuses a step.
func metropolis(n, dim int, step float64) law {
	return func(rng *rand.Rand) [][]float64 {
		rows := normalRows(rng, n, dim)
		for i := 1; i < n; i++ {
			floats.AddScaledTo(rows[i], rows[i-1], step, rows[i])
			if 2*math.Log(rng.Float64()) > floats.Dot(rows[i-1], rows[i-1])-floats.Dot(rows[i], rows[i]) {
				copy(rows[i], rows[i-1])
			}
		}
		return rows
	}
}

// edited calls edit on each row.
func (l law) edited(edit func(rng *rand.Rand, i int, row []float64) []float64) law {
	return func(rng *rand.Rand) [][]float64 {
		rows := l(rng)
		for i := range rows {
			rows[i] = edit(rng, i, slices.Clone(rows[i]))
		}
		return rows
	}
}

func (l law) shifted(by float64) law {
	return l.edited(func(_ *rand.Rand, _ int, row []float64) []float64 {
		row[len(row)-1] += by
		return row
	})
}

// reordered sorts the rows by their first columns, or shuffles them for 0.
func (l law) reordered(keys int) law {
	return func(rng *rand.Rand) [][]float64 {
		rows := l(rng)
		rng.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		slices.SortStableFunc(rows, func(a, b []float64) int { return slices.Compare(a[:keys], b[:keys]) })
		return rows
	}
}

func (l law) thrice() law {
	return func(rng *rand.Rand) [][]float64 { return slices.Repeat(l(rng), 3) }
}

// rejections returns the share of tests that reject at 5%.
func rejections(t *testing.T, runs int, a, b law) float64 {
	rng := testkit.Rand(1)
	rejected := 0
	for seed := range uint64(runs) {
		settings := CompareSettings{Permutations: 19, Seed: seed + 1, Threads: 1}
		if testkit.Must(Compare(t.Context(), datasetOf(a(rng)), datasetOf(b(rng)), settings)).PValue <= 0.05 {
			rejected++
		}
	}
	return float64(rejected) / float64(runs)
}

func TestTablesOfOneLawAreSeldomRejected(t *testing.T) {
	if testing.Short() {
		t.Skip("takes many runs")
	}
	withNoise := func(rng *rand.Rand, _ int, row []float64) []float64 {
		return append(row, normalRows(rng, 1, 4)[0]...)
	}
	withSpread := func(rng *rand.Rand, _ int, row []float64) []float64 {
		return []float64{math.Exp(row[0]) * rng.NormFloat64()}
	}
	withSign := func(_ *rand.Rand, _ int, row []float64) []float64 { return []float64{math.Copysign(1, row[0])} }
	withChainAndDraw := func(_ *rand.Rand, i int, row []float64) []float64 {
		return append(row, float64(i/200), float64(i%200))
	}
	cases := map[string][2]law{
		"a fast chain":        {autoregressive(200, 2, 0.4)},
		"a chain":             {autoregressive(400, 2, 0.9)},
		"a wide chain":        {autoregressive(300, 20, 0.8)},
		"a slow chain":        {autoregressive(400, 1, 0.97)},
		"a chain that drifts": {autoregressive(300, 3, 0.999)},
		"one slow column":     {autoregressive(400, 1, 0.9).edited(withNoise)},
		"a slow spread":       {autoregressive(400, 1, 0.95).edited(withSpread)},
		"two states":          {autoregressive(400, 1, 0.95).edited(withSign)},
		"numbered draws":      {autoregressive(400, 2, 0.9).edited(withChainAndDraw)},
		"small steps":         {metropolis(400, 2, 0.5)},
		"many refusals":       {metropolis(400, 2, 5)},
		"shuffled refusals":   {metropolis(400, 1, 8).reordered(0)},
		"copies":              {independentRows(60, 2).thrice().reordered(0)},
		"sorted copies":       {independentRows(60, 2).thrice().reordered(1)},
		"a chain and a table": {autoregressive(200, 2, 0.8), independentRows(500, 2)},
	}
	// A level of 5% passes the bound for one law 199 times in 200.
	const runs, mostOfOne, mostOfAll = 50, 0.15, 0.075
	var overall float64
	for name, laws := range cases {
		if laws[1] == nil {
			laws[1] = laws[0]
		}
		share := rejections(t, runs, laws[0], laws[1])
		if share > mostOfOne {
			t.Errorf("%s: %.0f%% of true hypotheses were rejected at 5%%", name, 100*share)
		}
		overall += share / float64(len(cases))
	}
	if overall > mostOfAll {
		t.Errorf("%.1f%% of all true hypotheses were rejected at 5%%", 100*overall)
	}
}

// By a z-test of the one mean, independent rows would be told apart nearly every time.
func TestAShiftIsFound(t *testing.T) {
	if testing.Short() {
		t.Skip("takes many runs")
	}
	mixed := independentRows(200, 2).edited(func(_ *rand.Rand, _ int, row []float64) []float64 {
		return []float64{row[0], 0.8*row[0] + 0.6*row[1]}
	})
	inClasses := independentRows(300, 2).edited(func(rng *rand.Rand, _ int, row []float64) []float64 {
		class := float64(rng.IntN(3))
		return []float64{class, row[0] + class, row[1]}
	})
	for name, c := range map[string]struct {
		law   law
		shift float64
	}{
		"independent rows":      {law: independentRows(200, 2), shift: 0.5},
		"one sorted column":     {law: independentRows(200, 1).reordered(1), shift: 0.5},
		"sorted by a column":    {law: mixed.reordered(1), shift: 0.5},
		"sorted by class":       {law: inClasses.reordered(1), shift: 0.5},
		"sorted by two columns": {law: inClasses.reordered(2), shift: 0.5},
		"sorted by a lost key":  {law: func(rng *rand.Rand) [][]float64 { return blobs(rng, 300, 2) }, shift: 1},
		"a chain":               {law: autoregressive(600, 2, 0.7), shift: 1.5},
	} {
		share := rejections(t, 40, c.law, c.law.shifted(c.shift))
		if share < 0.85 {
			t.Errorf("%s: only %.0f%% of shifts were found", name, 100*share)
		}
	}
}

func readTable(options data.ReadOptions, n int, row func(i int) string) *data.Dataset {
	lines := []string{"key,x"}
	for i := range n {
		lines = append(lines, row(i))
	}
	options.NoTarget = true
	return testkit.Must(data.Read(strings.NewReader(strings.Join(lines, "\n")), "table", options))
}

func TestATableSortedByAnIgnoredColumnIsNoChain(t *testing.T) {
	rng := testkit.Rand(1)
	table := func(shift float64) *data.Dataset {
		return readTable(data.ReadOptions{Ignore: []string{"key"}}, 300, func(i int) string {
			class := i / 100
			return fmt.Sprintf("%c,%v", "bca"[class], float64(class)+shift+rng.NormFloat64())
		})
	}
	c := testkit.Must(Compare(t.Context(), table(0), table(0.6), CompareSettings{Permutations: 99}))
	if c.PValue > 0.01 || strings.Contains(fmt.Sprint(c.Notes), "chain") {
		t.Errorf("got %+v", c)
	}
}

func TestDatesThatDoNotOverlapAreLeftOut(t *testing.T) {
	month := func(format string, options data.ReadOptions) *data.Dataset {
		rng := testkit.Rand(1)
		return readTable(options, 112, func(i int) string {
			return fmt.Sprintf(format+",%v", 1+i/4, rng.NormFloat64())
		})
	}
	for _, c := range []struct {
		first, second string
		keep          []string
		wantApart     bool
	}{
		{first: "2024-01-%02d", second: "2024-06-%02d"},
		{first: "%02d/06/2024", second: "%02d/01/2024"},
		{first: "2024-01-%02d", second: "2024-06-%02d", keep: []string{"key"}, wantApart: true},
		{first: "2024-01-%02d", second: "2024-01-09 10:%02d", wantApart: true},
	} {
		options := data.ReadOptions{Keep: c.keep}
		settings := CompareSettings{Permutations: 99}
		got := testkit.Must(Compare(t.Context(), month(c.first, options), month(c.second, options), settings))
		if c.wantApart && got.PValue > 0.01 || !c.wantApart && got.MMD != 0 {
			t.Errorf("%+v gave %+v", c, got)
		}
	}
}

func TestTinyAndEmptyTables(t *testing.T) {
	rng := testkit.Rand(1)
	settings := CompareSettings{Permutations: 9}
	other := datasetOf(normalRows(rng, 5, 2))
	for n := 1; n < 10; n++ {
		testkit.Must(Compare(t.Context(), datasetOf(normalRows(rng, n, 2)), other, settings))
	}
	_, err := Compare(t.Context(), new(data.Dataset), other, settings)
	testkit.WantError(t, err, "no rows")
}
