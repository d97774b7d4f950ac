package coreset

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
	"github.com/kernwright/kernwright/quadrature/internal/random"
	"github.com/kernwright/kernwright/quadrature/internal/trial"
)

// minProbes is the least number of random rows from which a table's norm is estimated.
const minProbes = 2048

// A thinner picks a coreset among distinct rows, and measures its MMD.
type thinner struct {
	host   gram.Host
	kernel kernel.Kernel
	x      *data.Matrix
	shares []float64 // of the rows, which sum to 1
	matrix gram.Operator

	points       int
	equalWeights bool
	exactWork    float64
	budget       *trial.Budget
	rng          *rand.Rand
	count        func(pairs int) // nil until run knows how many there will be
}

// run returns a coreset of indices into x, without its kernel and notes.
func (t *thinner) run(ctx context.Context, report func(done float64)) (Coreset, error) {
	pool := random.WithoutReplacement(t.rng, t.shares, t.poolSize())
	slices.Sort(pool)
	t.points = min(t.points, len(pool))
	if t.points == len(t.shares) && !t.equalWeights {
		return t.keepAll(ctx)
	}
	if err := t.reserveHerd(len(pool)); err != nil {
		return Coreset{}, err
	}
	probes, normPairs := t.planNorm(pool)
	const herdingPasses = 3 // about as many columns as are computed for each point
	poolPairs := float64(len(pool)) * float64(len(t.shares)+herdingPasses*t.points)
	t.count = pairCounter(poolPairs+normPairs, report)

	candidates := t.x.Select(pool)
	target, err := t.embedding(ctx, candidates)
	if err != nil {
		return Coreset{}, err
	}
	h := newHerd(t.host, t.kernel, candidates, target, spareNumbers(t.budget), t.count)
	objectives := h.run(ctx, t.points, t.equalWeights)
	if err := ctx.Err(); err != nil {
		return Coreset{}, err
	}
	order := seq.Range(0, t.points)
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(h.members[a], h.members[b]) })
	c := Coreset{Rows: seq.Pick(pool, seq.Pick(h.members, order)), Weights: seq.Pick(h.weights, order)}

	norm2, stdErr, err := t.squaredNorm(ctx, h, c, probes)
	if err != nil {
		return Coreset{}, err
	}
	distance := func(objective float64) float64 { return math.Sqrt(max(norm2+objective, 0)) }
	c.MMD = distance(h.objective())
	if stdErr > 0 {
		c.StandardError = math.Sqrt(c.MMD*c.MMD+stdErr) - c.MMD
	}
	for _, objective := range objectives {
		c.Path = append(c.Path, distance(objective))
	}
	c.RandomMMD = t.randomMMD(norm2)
	return c, nil
}

// reserveHerd counts the memory of a herd on so many candidates, apart from the columns that it keeps.
func (t *thinner) reserveHerd(candidates int) error {
	const copies = 2 // of the candidates and the members: as rows, and as the kernel matrix lays them out
	rowBytes := float64(rows.Bytes(t.x)) / float64(len(t.shares))
	t.budget.Hold(copies * rowBytes * float64(candidates+t.points))
	if !t.equalWeights && refinerSwaps(t.points, candidates) > 0 {
		t.budget.Hold(numberBytes * float64(t.points) * float64(candidates+t.points))
	}
	return t.budget.Allow(0, 0)
}

// poolSize trades the choice that many candidates give for their cost, which is a
// pass over the table for each.
func (t *thinner) poolSize() int {
	const (
		maxWorkPerRow = 1 << 21 // multiplications

		fewest, fewestPerPoint = 2048, 4
		plenty, plentyPerPoint = 4096, 16
	)
	affordable := int(min(maxExactWork/float64(len(t.shares)), maxWorkPerRow) / measure.ValueCost(t.x))
	wanted := max(plenty, plentyPerPoint*t.points)
	return max(fewest, fewestPerPoint*t.points, min(affordable, wanted))
}

// planNorm returns the random rows from which to estimate the table's norm, or nil
// if it will be exact, and the pairs of rows that it will take.
func (t *thinner) planNorm(pool []int) (probes []int, pairs float64) {
	n := float64(len(t.shares))
	switch {
	case len(pool) == len(t.shares):
		return nil, 0
	case n*n/2*measure.ValueCost(t.x) <= t.exactWork:
		return nil, n * n / 2
	}
	probes = random.WithReplacement(t.rng, t.shares, max(minProbes, t.points))
	return probes, n * float64(len(probes))
}

// squaredNorm returns the table's, which is the mean of its embedding, with its standard error.
func (t *thinner) squaredNorm(
	ctx context.Context, h *herd, c Coreset, probes []int,
) (norm2, stdErr float64, err error) {
	if len(h.target) == len(t.shares) { // every row was a candidate
		return floats.Dot(h.target, t.shares), 0, nil
	}
	if probes == nil {
		forms, err := t.matrix.QuadraticForms(ctx, [][]float64{t.shares}, t.count)
		return forms[0], 0, err
	}
	// The coreset's embedding is a control variate: it is close to the table's, and
	// its mean over the table is known. Only their small difference is left to chance.
	at := t.x.Select(probes)
	difference, err := t.embedding(ctx, at)
	if err != nil {
		return 0, 0, err
	}
	coreset := t.host.Operator(gram.Map{Kernel: t.kernel}, gram.Points{X: t.x.Select(c.Rows)})
	control, err := coreset.Multiply(ctx, gram.Product{At: gram.Points{X: at}, Vectors: [][]float64{c.Weights}})
	if err != nil {
		return 0, 0, err
	}
	floats.Sub(difference, control[0][:len(probes)])
	mean, deviation := stat.MeanStdDev(difference, nil)
	controlMean := floats.Dot(seq.Pick(h.target, h.members), h.weights)
	return controlMean + mean, stat.StdErr(deviation, float64(len(probes))), nil
}

// keepAll returns the table itself. Its norm serves only for RandomMMD, so past
// the work allowed an estimate does.
func (t *thinner) keepAll(ctx context.Context) (Coreset, error) {
	n := len(t.shares)
	all := seq.Range(0, n)
	probes, weights := all, t.shares
	if float64(n)*float64(n)*measure.ValueCost(t.x) > t.exactWork {
		probes = random.WithReplacement(t.rng, t.shares, minProbes)
		weights = nil
	}
	embedding, err := t.embedding(ctx, t.x.Select(probes))
	if err != nil {
		return Coreset{}, err
	}
	return Coreset{Rows: all, Weights: t.shares, RandomMMD: t.randomMMD(stat.Mean(embedding, weights))}, nil
}

// randomMMD returns the root mean square MMD of independent random rows, given the
// table's squared norm. Its square is (E K(x, x) - norm2) / points.
func (t *thinner) randomMMD(norm2 float64) float64 {
	meanDiagonal := floats.Dot(gram.Diagonal(t.kernel, t.x), t.shares)
	return math.Sqrt(max(meanDiagonal-norm2, 0) / float64(t.points))
}

// embedding returns the whole table's embedding at some rows.
func (t *thinner) embedding(ctx context.Context, x *data.Matrix) ([]float64, error) {
	at := gram.Points{X: x}
	sums, err := t.matrix.Multiply(ctx, gram.Product{At: at, Vectors: [][]float64{t.shares}, Count: t.count})
	if err != nil {
		return nil, err
	}
	if !number.AllFinite(sums[0]...) {
		return nil, measure.ErrOverflow
	}
	return sums[0][:at.Len()], nil
}
