package data_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/testkit"
)

// cleanColumns returns seeded samples of n numbers from laws that ordinary columns follow.
func cleanColumns(n int) map[string][]float64 {
	laws := map[string]func(r *rand.Rand, i int) float64{
		"normal":         func(r *rand.Rand, _ int) float64 { return 50 + 3*r.NormFloat64() },
		"uniform":        func(r *rand.Rand, _ int) float64 { return r.Float64() },
		"binary":         func(r *rand.Rand, _ int) float64 { return float64(r.IntN(2)) },
		"rare indicator": func(_ *rand.Rand, i int) float64 { return float64(i % 40 / 39) },
		"mostly zero":    func(r *rand.Rand, i int) float64 { return float64(i%12/11) * 100 * r.ExpFloat64() },
		"lognormal":      func(r *rand.Rand, _ int) float64 { return math.Exp(r.NormFloat64()) },
		"a far cluster":  func(r *rand.Rand, i int) float64 { return float64(i%20/19)*500 + r.NormFloat64() },
	}
	columns := map[string][]float64{}
	for name, law := range laws {
		r := rand.New(rand.NewPCG(1, uint64(n)))
		for i := range n {
			columns[name] = append(columns[name], law(r, i))
		}
	}
	return columns
}

func TestCleanColumnsAreStandardised(t *testing.T) {
	for _, n := range []int{200, 3000} {
		for name, column := range cleanColumns(n) {
			got := testkit.Must(data.FitScaler(column, data.AutoScale))
			mean, deviation := stat.PopMeanStdDev(column, nil)
			if math.Abs(got.Center-mean) > 1e-9 || math.Abs(got.Spread-deviation) > 1e-9 || got.Limit != 0 {
				t.Errorf("%d rows, %s: got %+v, want %v and %v", n, name, got, mean, deviation)
			}
		}
	}
}

func TestAHeavyTailIsSeldomClipped(t *testing.T) {
	const columns = 400
	r := rand.New(rand.NewPCG(1, 1))
	clipped := 0
	for range columns {
		column := make([]float64, 300)
		for i := range column {
			column[i] = math.Exp(2 * r.NormFloat64())
		}
		if testkit.Must(data.FitScaler(column, data.AutoScale)).Limit != 0 {
			clipped++
		}
	}
	if clipped > columns/50 {
		t.Errorf("%d of %d lognormal columns are clipped", clipped, columns)
	}
}

func TestWildCellsDoNotMoveTheScale(t *testing.T) {
	for name, column := range cleanColumns(400) {
		for _, wild := range [][]float64{{99999}, {-99999}, {1e200}, {99999, 99999}, {99999, -1e9}} {
			got := testkit.Must(data.FitScaler(slices.Concat(wild, column), data.AutoScale))
			mean, deviation := stat.PopMeanStdDev(column, nil)
			if math.Abs(got.Center-mean) > 1e-9 || math.Abs(got.Spread-deviation) > 1e-9 {
				t.Errorf("%s with %v: got %+v, want %v and %v", name, wild, got, mean, deviation)
			}
			if z := math.Abs(got.Apply(wild[0])); z > 30 || z <= got.Apply(slices.Max(column)) {
				t.Errorf("%s: %v becomes %v", name, wild[0], z)
			}
		}
	}
}

func TestSeveralSlipsDoNotMoveTheScale(t *testing.T) {
	column := cleanColumns(200)["normal"]
	slips := []float64{4710, 4925, 5040, 5188, 5330} // without their decimal points
	got := testkit.Must(data.FitScaler(slices.Concat(slips, column), data.AutoScale))
	if want := stat.PopStdDev(column, nil); math.Abs(got.Spread-want) > 1e-9 {
		t.Errorf("got %+v, want the spread %v", got, want)
	}
}

func TestAWeightCountsAsCopies(t *testing.T) {
	for name, column := range cleanColumns(200) {
		for _, values := range [][]float64{column, append(column, 99999)} {
			var weights, shares, copies []float64
			for i, v := range values {
				weights = append(weights, float64(1+i%3))
				shares = append(shares, weights[i]/1024)
				copies = append(copies, slices.Repeat([]float64{v}, 1+i%3)...)
			}
			for _, scale := range []data.Scale{data.AutoScale, data.Standard, data.MinMax} {
				want := fmt.Sprintf("%.9g", testkit.Must(data.FitScaler(copies, scale)))
				for _, w := range [][]float64{weights, shares} {
					if got := fmt.Sprintf("%.9g", testkit.Must(dataops.FitScaler(values, w, scale))); got != want {
						t.Errorf("%s, %v: got %s, want %s", name, scale, got, want)
					}
				}
			}
		}
	}
}

func TestEveryLayoutHeedsWeights(t *testing.T) {
	for _, rows := range [][2]string{{"1,a\n", "9,b\n"}, {"1 1:1 2:50\n", "2 1:2\n"}, {"1 1:1 99:50\n", "2 1:2\n"}} {
		once := testkit.Must(read(rows[0]+rows[1], data.ReadOptions{}))
		weighted, _, _ := data.FitEncoding(testkit.Must(once.WithWeights([]float64{3, 1})), data.AutoScale)
		repeated := fitted(t, strings.Repeat(rows[0], 3)+rows[1], data.AutoScale)
		got, _, _ := weighted.Apply(once)
		want, _, _ := repeated.Apply(once)
		if fmt.Sprintf("%.9g", testkit.Rows(got)) != fmt.Sprintf("%.9g", testkit.Rows(want)) {
			t.Errorf("%q: got %v, want %v", rows, testkit.Rows(got), testkit.Rows(want))
		}
	}
}

// libsvmText writes 200 rows, whose entries a function gives for each index from 1.
func libsvmText(width int, entry func(r *rand.Rand, j int) float64) string {
	r := rand.New(rand.NewPCG(2, 2))
	var text strings.Builder
	for i := range 200 {
		fmt.Fprint(&text, i%2)
		for j := 1; j <= width; j++ {
			if v := entry(r, j); v != 0 {
				fmt.Fprintf(&text, " %d:%g", j, v)
			}
		}
		text.WriteString("\n")
	}
	return text.String()
}

// sometimes returns 1 with a probability, and otherwise 0.
func sometimes(r *rand.Rand, probability float64) float64 {
	return math.Floor(r.Float64() + probability)
}

func TestLIBSVMTextIsScaledUnlessItSharesARange(t *testing.T) {
	for _, c := range []struct {
		name   string
		width  int
		entry  func(r *rand.Rand, j int) float64
		scaled bool
	}{
		{"scaled already", 9, func(r *rand.Rand, _ int) float64 { return 2*r.Float64() - 1 }, false},
		{"pixels", 64, func(r *rand.Rand, j int) float64 {
			return sometimes(r, float64(j%8)/8) * float64(r.IntN(256))
		}, false},
		{"flags", 300, func(r *rand.Rand, j int) float64 { return sometimes(r, 1/float64(j)) }, false},
		{"word counts", 900, func(r *rand.Rand, j int) float64 {
			return sometimes(r, min(1, 5/float64(j))) * math.Ceil(r.ExpFloat64()*(1+20/float64(j)))
		}, false},
		{"mixed units", 4, func(r *rand.Rand, j int) float64 { return r.Float64() * math.Pow10(j) }, true},
		{"mixed small units", 4, func(r *rand.Rand, j int) float64 { return r.Float64() / math.Pow10(j) }, true},
		{"wild cells", 3, func(r *rand.Rand, _ int) float64 { return r.Float64() + 99999*sometimes(r, 0.005) }, true},
		{"an income among flags", 300, func(r *rand.Rand, j int) float64 {
			if j == 1 {
				return 5e4 * r.ExpFloat64()
			}
			return sometimes(r, 0.02)
		}, true},
	} {
		text := libsvmText(c.width, c.entry)
		e := fitted(t, text, data.AutoScale)
		x, _, _ := e.Apply(testkit.Must(read(text, data.ReadOptions{})))
		if dataops.Scales(e) != c.scaled || x.Sparse() != (c.width > 100) {
			t.Errorf("%s: the features are %v; sparse: %v", c.name, e, x.Sparse())
		}
		if largest := slices.Max(slices.Concat(testkit.Rows(x)...)); c.scaled && largest > 10 {
			t.Errorf("%s: a feature is %v", c.name, largest)
		}
	}
}
