package coreset

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/learn/distinct"
	"github.com/kernwright/kernwright/internal/learn/problem"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
	"github.com/kernwright/kernwright/quadrature/internal/random"
)

// CompareSettings steer [Compare].
type CompareSettings struct {
	Kernel       kernel.Kernel
	Scale        data.Scale
	Permutations int
	Sample       int
	Seed         uint64
	Threads      int
	Progress     func(done float64)
}

// A Comparison says how far two tables are apart.
type Comparison struct {
	MMD    float64
	PValue float64
	Rows   [2]int
	Kernel kernel.Kernel
	Notes  diag.Notes
}

const (
	maxPermutations = 1_000_000_000

	// A pass over the kernel matrix serves as many splits as memory allows, within these limits.
	minSplitsPerPass = 16
	maxSplitsPerPass = 1024

	// A squared MMD within these of the observed one ties with it, whatever its rounding.
	relativeTie = 1e-9
	absoluteTie = 1e-24
)

// Compare returns the MMD between the rows of two datasets, and its p-value.
func Compare(ctx context.Context, a, b *data.Dataset, settings CompareSettings) (Comparison, error) {
	switch {
	case a == nil || b == nil || settings.Permutations < 0 || settings.Sample < 0:
		return Comparison{}, diag.Errorf(
			"a comparison needs two datasets, and counts of permutations and rows that are not negative")
	case settings.Permutations > maxPermutations:
		return Comparison{}, diag.Errorf(
			"%d permutations are too many; the most is %d", settings.Permutations, maxPermutations)
	case a.Len() < b.Len():
		c, err := compare(ctx, b, a, settings)
		slices.Reverse(c.Rows[:])
		return c, err
	default:
		return compare(ctx, a, b, settings)
	}
}

func compare(ctx context.Context, larger, smaller *data.Dataset, settings CompareSettings) (Comparison, error) {
	host, err := gram.NewHost(settings.Threads)
	if err != nil {
		return Comparison{}, err
	}
	sets := []*data.Dataset{larger, smaller}
	reference := len(sets)
	mayBeCoreset := smaller.Len() < larger.Len() && smaller.Weights() != nil
	if mayBeCoreset && settings.Permutations == 0 {
		reference = 1 // as in Thin, the whole table gives the scaling and the rate
	}
	encoding := problem.Settings{Kernel: settings.Kernel, Scale: settings.Scale, Seed: settings.Seed}
	points, err := encode(sets, reference, encoding)
	if err != nil {
		return Comparison{}, err
	}

	c := Comparison{Kernel: points.Kernel, Notes: points.Notes}
	test := permutationTest{rng: random.New(settings.Seed)}
	var compared []int // rows of points.X
	offset := 0
	for side, d := range sets {
		indices, weights, err := weightedRows(d)
		if err != nil {
			return Comparison{}, err
		}
		if n := settings.Sample; n > 0 && n < len(indices) {
			c.Notes = append(c.Notes, diag.Notef("compared %d random rows of the %d in %s", n, len(indices), d.Name()))
			sample := test.rng.Perm(len(indices))[:n]
			indices = seq.Pick(indices, sample)
			weights = seq.Pick(weights, sample)
		}
		for _, i := range indices {
			compared = append(compared, offset+i)
		}
		offset += d.Len()
		test.weights[side] = weights
		c.Rows[side] = len(indices)
	}

	first, groupOf := distinct.Groups(points.X, compared)
	test.matrix = host.Operator(gram.Map{Kernel: points.Kernel}, gram.Points{X: points.X.Select(first)})
	test.size = len(first)
	test.groupOf = groupOf
	c.MMD, c.PValue, err = test.run(ctx, settings.Permutations, settings.Progress)
	if err != nil {
		return Comparison{}, err
	}
	return c, nil
}

// A permutationTest splits rows between two sides. The weights stay while the rows
// move, so each side keeps its effective size.
type permutationTest struct {
	matrix  gram.Operator // of the distinct rows
	size    int           // their number
	groupOf []int         // the distinct row at each place of the first side, and then of the second
	weights [2][]float64  // of each side's places
	rng     *rand.Rand
}

// run returns the MMD of the split as it is, and the share of all the splits whose MMD is as large.
func (t *permutationTest) run(
	ctx context.Context, permutations int, report func(done float64),
) (mmd, pValue float64, err error) {
	splits := 1 + permutations
	perPass := min(max(measure.MaxHeldNumbers/t.size, minSplitsPerPass), maxSplitsPerPass)
	passes := (splits + perPass - 1) / perPass
	count := pairCounter(float64(passes)*float64(t.size)*float64(t.size)/2, report)

	var observed float64
	asLarge := 0
	for done := 0; done < splits; done += perPass {
		squares, err := t.matrix.QuadraticForms(ctx, t.nextSplits(min(perPass, splits-done)), count)
		if err != nil {
			return 0, 0, err
		}
		if !number.AllFinite(squares...) {
			return 0, 0, measure.ErrOverflow
		}
		if done == 0 {
			observed = max(squares[0], 0)
		}
		for _, squared := range squares {
			if max(squared, 0) >= observed*(1-relativeTie)-absoluteTie {
				asLarge++
			}
		}
	}
	return math.Sqrt(observed), float64(asLarge) / float64(splits), nil
}

// nextSplits returns the difference of the two sides' shares for n splits. It shuffles after each.
func (t *permutationTest) nextSplits(n int) [][]float64 {
	boundary := len(t.weights[0])
	swap := func(i, j int) { t.groupOf[i], t.groupOf[j] = t.groupOf[j], t.groupOf[i] }
	differences := make([][]float64, n)
	for at := range differences {
		differences[at] = groupShares(t.size, t.groupOf[:boundary], t.weights[0])
		floats.Sub(differences[at], groupShares(t.size, t.groupOf[boundary:], t.weights[1]))
		t.rng.Shuffle(len(t.groupOf), swap)
	}
	return differences
}
