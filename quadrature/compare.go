package quadrature

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
)

// CompareSettings steer [Compare]. The zero value is a good default.
type CompareSettings struct {
	// Kernel applies to the features after scaling. Without a rate it gets one
	// from the rows' typical distance.
	Kernel kernel.Kernel
	Scale  data.Scale
	// Permutations is the number of shuffles behind the p-value. Zero skips it.
	Permutations int
	// Sample, if it is not zero, compares at most so many random rows of each table.
	Sample int

	// Seed picks the shuffles and the samples. Zero means 1.
	Seed uint64
	// Threads is the number of threads. Zero means every core.
	Threads int
	// Progress, if it is not nil, gets the share that is done. Calls do not overlap.
	Progress func(done float64)
}

const maxPermutations = 1_000_000_000

// A Comparison says how far two tables are apart.
type Comparison struct {
	// MMD is between the rows as probability measures. Two samples of one
	// distribution, of m and n rows, are about sqrt(1/m + 1/n) apart.
	MMD float64
	// PValue is the chance of so large an MMD if all rows were independent draws from
	// one distribution, whatever their weights. It is at least 1/(1 + Permutations),
	// and so 1 without any.
	PValue float64
	// Rows counts the rows of each table that were compared.
	Rows [2]int
	// Kernel has the rate that was used.
	Kernel kernel.Kernel
	// Notes report the choices made, which a user should see.
	Notes diag.Notes
}

// Compare returns the [MMD] between the rows of two datasets, by their weights if
// they have any. Every column is a feature, as [data.Join] has it. Time is
// quadratic in the distinct rows, and memory linear.
//
// Both datasets together settle the scaling and the rate. But if the smaller has
// weights, as the result of [Thin] does, the larger settles them alone, unless a
// p-value is asked for, which that would bias.
func Compare(ctx context.Context, a, b *data.Dataset, settings CompareSettings) (Comparison, error) {
	if a == nil || b == nil || settings.Permutations < 0 || settings.Sample < 0 {
		return Comparison{}, errors.New("a comparison needs two datasets, and counts of permutations and rows that are not negative")
	}
	if settings.Permutations > maxPermutations {
		return Comparison{}, fmt.Errorf("%d permutations are too many; the most is %d", settings.Permutations, maxPermutations)
	}
	p, err := newProcessor(settings.Threads)
	if err != nil {
		return Comparison{}, err
	}
	if a.Len() < b.Len() {
		c, err := Compare(ctx, b, a, settings)
		slices.Reverse(c.Rows[:])
		return c, err
	}
	settling := 2
	if b.Len() < a.Len() && b.Weights() != nil && settings.Permutations == 0 {
		settling = 1
	}
	t, err := newTable(settings.Kernel, settings.Scale, settings.Seed, settling, a, b)
	if err != nil {
		return Comparison{}, err
	}

	c, rng := Comparison{Kernel: t.kernel, Notes: t.notes}, newRand(settings.Seed)
	var (
		weights []float64
		rows    []int // that count: those of a, and then those of b
	)
	for side, d := range []*data.Dataset{a, b} {
		own, err := relativeWeights(d)
		if err != nil {
			return Comparison{}, err
		}
		first := len(weights)
		weights = append(weights, own...)
		live := slices.DeleteFunc(seq.Range(first, len(weights)), func(i int) bool { return weights[i] == 0 })
		if n := settings.Sample; n > 0 && n < len(live) {
			c.Notes = append(c.Notes, diag.Notef("compared %d random rows of the %d in %s", n, len(live), d.Name()))
			live = seq.Pick(live, rng.Perm(len(live))[:n])
		}
		rows, c.Rows[side] = append(rows, live...), len(live)
	}
	x, place := distinctRows(t.x, rows)
	s := p.sections(t.kernel, t.x.Select(x))

	// Split 0 is the tables as they are. Many splits share each pass over the kernel.
	// The weights stay while the rows move, so each side keeps its effective size.
	places, weights, m := seq.Pick(place, rows), seq.Pick(weights, rows), c.Rows[0]
	splits, group := 1+settings.Permutations, min(max(maxWeights/s.rows, 16), 1024)
	s.progress = pairCounter(float64((splits+group-1)/group)*float64(s.rows)*float64(s.rows)/2, settings.Progress)
	var observed, extreme float64
	for first := 0; first < splits; first += group {
		vectors := make([][]float64, min(group, splits-first))
		for at := range vectors {
			vectors[at] = sharesAt(s.rows, places[:m], weights[:m])
			floats.Sub(vectors[at], sharesAt(s.rows, places[m:], weights[m:]))
			rng.Shuffle(len(places), func(i, j int) { places[i], places[j] = places[j], places[i] })
		}
		squares, err := s.forms(ctx, vectors)
		if err == nil && !allFinite(squares) {
			err = errOverflow
		}
		if err != nil {
			return Comparison{}, err
		}
		if first == 0 {
			observed = max(squares[0], 0)
		}
		for _, squared := range squares {
			if max(squared, 0) >= observed*(1-1e-9)-1e-24 { // a tie counts, whatever its rounding
				extreme++
			}
		}
	}
	c.MMD, c.PValue = math.Sqrt(observed), extreme/float64(splits)
	return c, nil
}
