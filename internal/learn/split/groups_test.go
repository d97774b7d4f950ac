package split_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/learn/split"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
)

// A law draws one row.
type law func(rng *rand.Rand) []float64

func oneHot(level, levels int) []float64 {
	features := make([]float64, levels)
	features[level] = 1
	return features
}

func categories(levels ...int) law {
	return func(rng *rand.Rand) (row []float64) {
		for _, n := range levels {
			row = append(row, oneHot(rng.IntN(n), n)...)
		}
		return row
	}
}

func columns(n int, value func(rng *rand.Rand) float64) law {
	return func(rng *rand.Rand) (row []float64) {
		for range n {
			row = append(row, value(rng))
		}
		return row
	}
}

func measurements(n int) law { return columns(n, (*rand.Rand).NormFloat64) }

func wholeNumbers(n, limit int) law {
	return columns(n, func(rng *rand.Rand) float64 { return float64(rng.IntN(limit)) })
}

// symptoms draws one of 12 sets of 16 flags, and flips each flag with the given chance.
func symptoms(flip float64) law {
	return func(rng *rand.Rand) []float64 {
		row := wholeNumbers(16, 2)(testkit.Rand(rng.Uint64N(12)))
		for j := range row {
			if rng.Float64() < flip {
				row[j] = 1 - row[j]
			}
		}
		return row
	}
}

// sales draws a city, three things that it decides, and a product.
func sales(rng *rand.Rand) []float64 {
	city := rng.IntN(40)
	return slices.Concat(oneHot(city%5, 5), oneHot(city, 40), categories(6)(rng), oneHot(city%7, 7),
		[]float64{math.Exp(math.Sin(float64(city)))})
}

// answers draws eight ratings from 1 to 5, which mostly agree.
func answers(rng *rand.Rand) []float64 {
	mood := 3 + rng.NormFloat64()
	return columns(8, func(rng *rand.Rand) float64 { return min(max(math.Round(mood+rng.NormFloat64()/2), 1), 5) })(rng)
}

// words draws up to so many of 300 words, of which a few are common.
func words(least, most int) law {
	return func(rng *rand.Rand) []float64 {
		row := make([]float64, 300)
		for range least + rng.IntN(most-least+1) {
			row[int(math.Pow(300, rng.Float64()))-1] = 1
		}
		return row
	}
}

func oftenZero(rng *rand.Rand) []float64 {
	if rng.IntN(3) == 0 {
		return make([]float64, 10)
	}
	return measurements(10)(rng)
}

// sample returns n independent rows with coin tosses for targets.
func sample(l law, rng *rand.Rand, n int) split.Sample {
	var values []float64
	for range n {
		values = append(values, l(rng)...)
	}
	return split.Sample{X: rows.Dense(n, len(values)/n, values), Target: wholeNumbers(n, 2)(rng)}
}

func sparse(x *data.Matrix) *data.Matrix {
	height, width := x.Dims()
	b := rows.NewBuilder(height, width, 0, true)
	for i := range height {
		b.Add(x.Row(i))
	}
	return b.Matrix()
}

func TestRowsThatAreEqualByChanceAreNotCopies(t *testing.T) {
	for name, l := range map[string]law{
		"one category":      categories(100),
		"two categories":    categories(4, 3),
		"three categories":  categories(10, 10, 10),
		"five categories":   categories(10, 10, 10, 10, 10),
		"an age":            wholeNumbers(1, 80),
		"two counts":        wholeNumbers(2, 100),
		"12 flags":          wholeNumbers(12, 2),
		"16 flags":          wholeNumbers(16, 2),
		"exact symptoms":    symptoms(0),
		"nearly exact ones": symptoms(0.01),
		"noisy symptoms":    symptoms(0.05),
		"sales":             sales,
		"answers":           answers,
		"short texts":       words(0, 4),
		"often zero":        oftenZero,
	} {
		for seed := range uint64(3) {
			s := sample(l, testkit.Rand(seed), 1200)
			if group := split.Groups(s); group != nil {
				t.Errorf("%s, seed %d: 1200 independent rows make %d groups", name, seed, slices.Max(group)+1)
			}
		}
	}
}

func TestCopiesShareAGroup(t *testing.T) {
	const n = 300
	for how, copies := range map[string]func(rng *rand.Rand, row int) int{
		"three times":   func(*rand.Rand, int) int { return 3 },
		"thirty times":  func(*rand.Rand, int) int { return 30 },
		"one to five":   func(rng *rand.Rand, _ int) int { return 1 + rng.IntN(5) },
		"a tenth twice": func(_ *rand.Rand, row int) int { return 1 + (row%10)/9 },
		"oversampled":   func(rng *rand.Rand, row int) int { return 1 + (row%30)/29*(20+rng.IntN(20)) },
	} {
		for name, l := range map[string]law{
			"one measurement": measurements(1),
			"measurements":    measurements(5),
			"whole numbers":   wholeNumbers(5, 50),
			"flags":           wholeNumbers(30, 2),
			"categories":      categories(9, 9, 9, 9, 9, 9, 9, 9),
			"texts":           words(10, 20),
		} {
			rng := testkit.Rand(1)
			s := sample(l, rng, n)
			var origin []int
			for row := range n {
				origin = append(origin, slices.Repeat([]int{row}, copies(rng, row))...)
			}
			x := s.X.Select(origin)
			for _, variant := range []split.Sample{
				{X: x, Target: seq.Pick(s.Target, origin)},
				{X: sparse(x)},
			} {
				if !slices.Equal(split.Groups(variant), origin) {
					t.Errorf("%s, %s: the groups are not the original rows", name, how)
				}
			}
		}
	}
}

func TestCopiesMayHaveOtherTargets(t *testing.T) {
	rng := testkit.Rand(1)
	origin := slices.Repeat(seq.Range(0, 100), 3)
	s := split.Sample{X: sample(measurements(3), rng, 100).X.Select(origin), Target: wholeNumbers(300, 2)(rng)}
	if !slices.Equal(split.Groups(s), origin) {
		t.Error("the groups are not the original rows")
	}
}

// Rows that were equal before the table was repeated stay apart.
func TestARepeatedTableOfLittleVarietyKeepsItsOwnRepeats(t *testing.T) {
	s := sample(wholeNumbers(5, 2), testkit.Rand(1), 200)
	origin := slices.Repeat(seq.Range(0, 200), 3)
	if !slices.Equal(split.Groups(split.Sample{X: s.X.Select(origin), Target: seq.Pick(s.Target, origin)}), origin) {
		t.Error("the groups are not the original rows")
	}
}

func TestCopiesJoinTheUsersGroups(t *testing.T) {
	origin := append(seq.Range(0, 50), 0)
	given := seq.Range(0, 51)
	given[50] = given[1]
	x := sample(measurements(3), testkit.Rand(1), 50).X.Select(origin)
	group := split.Groups(split.Sample{Data: dataops.WithGroups(data.FromMatrix(x), given), X: x})
	if want := slices.Concat([]int{0}, seq.Range(0, 49), []int{0}); !slices.Equal(group, want) {
		t.Errorf("got %v", group)
	}
}
