package quadrature

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
)

// ThinSettings steer [Thin], which needs Points.
type ThinSettings struct {
	// Points is the number of rows to pick.
	Points int
	// EqualWeights gives every row the same weight, at some cost in MMD.
	EqualWeights bool
	// Kernel applies to the features after scaling. Without a rate it gets one
	// from the rows' typical distance.
	Kernel kernel.Kernel
	Scale  data.Scale

	// Seed picks the candidates in a large table. Zero means 1.
	Seed uint64
	// Threads is the number of threads. Zero means every core.
	Threads int
	// Progress, if it is not nil, gets the share that is done. Calls do not overlap.
	Progress func(done float64)
}

// A Coreset is a few weighted rows that stand for a table.
type Coreset struct {
	// Rows are indices into the dataset, in rising order. No two of them are equal
	// in their features. Their Weights are above 0, and sum to 1.
	Rows    []int
	Weights []float64
	// MMD is their distance from the whole table. It is exact if StandardError is 0,
	// and an estimate where the table has too many pairs of rows for that.
	MMD, StandardError float64
	// RandomMMD is the root mean square distance of as many independent random rows.
	RandomMMD float64
	// Path holds the distance after each of the first choices, at equal weights,
	// before rows were exchanged and weighted.
	Path []float64
	// Kernel has the rate that was used.
	Kernel kernel.Kernel
	// Notes report the choices made, which a user should see.
	Notes diag.Notes
}

// exactWork is the most multiplications that an exact MMD is worth to Thin.
const exactWork = 2.5e11

// Thin picks rows whose weighted means stand in for those of the whole dataset,
// on every smooth function of its columns: it minimises their [MMD]. Every column
// is a feature, as [data.Join] has it, and the dataset's weights count. If no more
// rows than Points differ, it returns those. Time and memory are linear in the
// rows of a large table.
func Thin(ctx context.Context, d *data.Dataset, settings ThinSettings) (Coreset, error) {
	return thin(ctx, d, settings, exactWork)
}

func thin(ctx context.Context, d *data.Dataset, settings ThinSettings, work float64) (Coreset, error) {
	if settings.Points < 1 {
		return Coreset{}, errors.New("the number of points must be at least 1")
	}
	p, err := newProcessor(settings.Threads)
	if err != nil {
		return Coreset{}, err
	}
	t, err := newTable(settings.Kernel, settings.Scale, settings.Seed, 1, d)
	if err != nil {
		return Coreset{}, err
	}
	weights, err := relativeWeights(d)
	if err != nil {
		return Coreset{}, err
	}
	live := slices.DeleteFunc(seq.Range(0, d.Len()), func(i int) bool { return weights[i] == 0 })
	first, place := distinctRows(t.x, live)
	th := &thinner{ThinSettings: settings, shares: sharesAt(len(first), seq.Pick(place, live), seq.Pick(weights, live)), rng: newRand(settings.Seed)}
	if len(first) < d.Len() {
		t.x = t.x.Select(first)
	}
	th.sweeper, th.Kernel = p.sections(t.kernel, t.x), t.kernel

	if th.Points > len(first) {
		t.notes = append(t.notes, diag.Warnf("%s has only %d different rows, so all of them are kept", d.Name(), len(first)))
		th.Points = len(first)
	}
	c, err := th.run(ctx, work)
	if err == nil && !allFinite([]float64{c.MMD, c.RandomMMD, c.StandardError}) {
		err = errOverflow
	}
	if err != nil {
		return Coreset{}, err
	}
	if settings.EqualWeights && c.MMD > 1.01*c.RandomMMD && th.Points > 1 {
		t.notes = append(t.notes, diag.Warnf("at equal weights these rows are further from the table than random ones, since no row is picked twice; drop --equal-weights"))
	}
	c.Rows, c.Kernel, c.Notes = seq.Pick(first, c.Rows), t.kernel, t.notes
	return c, nil
}

// A thinner works on distinct rows.
type thinner struct {
	ThinSettings
	*sweeper
	shares []float64
	rng    *rand.Rand
}

// poolSize trades the choice that many candidates give for their cost, which is
// a pass over the table for each.
func (th *thinner) poolSize() int {
	affordable := int(min(exactWork/float64(th.rows), 1<<21) / valueCost(th.x))
	return max(4*th.Points, 2048, min(affordable, max(16*th.Points, 4096)))
}

func (th *thinner) run(ctx context.Context, work float64) (c Coreset, err error) {
	n, pool := float64(th.rows), drawBySize(th.rng, th.shares, th.poolSize(), false)
	slices.Sort(pool)
	if th.Points = min(th.Points, len(pool)); th.Points == th.rows && !th.EqualWeights {
		return th.keepAll(ctx, work)
	}
	var probes []int
	last := n * n / 2
	if len(pool) == th.rows {
		last = 0
	} else if last*valueCost(th.x) > work {
		probes = drawBySize(th.rng, th.shares, max(2048, th.Points), true)
		last = n * float64(len(probes))
	}
	count := pairCounter(float64(len(pool))*(n+3*float64(th.Points))+last, th.Progress)
	th.progress = count

	candidates := th.x.Select(pool)
	target, err := th.embedding(ctx, candidates)
	if err != nil {
		return c, err
	}
	h := th.newHerd(th.Kernel, candidates, target, count)
	objectives := h.gather(ctx, th.Points)
	if h.improve(ctx, !th.EqualWeights); !th.EqualWeights && ctx.Err() == nil {
		h.refine(ctx)
	}
	if ctx.Err() != nil {
		return c, ctx.Err()
	}
	order := seq.Range(0, th.Points)
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(h.members[a], h.members[b]) })
	c.Rows, c.Weights = seq.Pick(pool, seq.Pick(h.members, order)), seq.Pick(h.weights, order)

	var norm, spread float64 // the table's squared norm, and its standard error
	switch {
	case len(pool) == th.rows:
		norm = floats.Dot(target, th.shares)
	case probes == nil:
		var forms []float64
		forms, err = th.forms(ctx, [][]float64{th.shares})
		norm = forms[0]
	default:
		norm, spread, err = th.estimateNorm(ctx, c, floats.Dot(seq.Pick(target, h.members), h.weights), th.x.Select(probes))
	}
	distance := func(objective float64) float64 { return math.Sqrt(max(norm+objective, 0)) }
	if c.MMD = distance(h.objective()); spread > 0 {
		c.StandardError = math.Sqrt(c.MMD*c.MMD+spread) - c.MMD
	}
	for _, objective := range objectives {
		c.Path = append(c.Path, distance(objective))
	}
	c.RandomMMD = th.randomMMD(norm)
	return c, err
}

// keepAll returns the table itself. Its norm serves only for RandomMMD, so past
// the work allowed an estimate does.
func (th *thinner) keepAll(ctx context.Context, work float64) (Coreset, error) {
	all := seq.Range(0, th.rows)
	probes, weights := all, th.shares
	if float64(th.rows)*float64(th.rows)*valueCost(th.x) > work {
		probes, weights = drawBySize(th.rng, th.shares, 2048, true), nil
	}
	t, err := th.embedding(ctx, th.x.Select(probes))
	return Coreset{Rows: all, Weights: th.shares, RandomMMD: th.randomMMD(stat.Mean(t, weights))}, err
}

// randomMMD is [SamplingMMD] for the table, given its squared norm.
func (th *thinner) randomMMD(norm float64) float64 {
	return math.Sqrt(max(floats.Dot(diagonalOf(th.Kernel, th.x), th.shares)-norm, 0) / float64(th.Points))
}

// embedding returns the whole table's embedding at some rows.
func (th *thinner) embedding(ctx context.Context, at *data.Matrix) ([]float64, error) {
	n, _ := at.Dims()
	sums, err := th.sums(ctx, atomSet{x: at}, [][]float64{th.shares}, nil)
	if err == nil && !allFinite(sums[0]) {
		err = errOverflow
	}
	return sums[0][:n], err
}

// estimateNorm estimates the table's squared norm, which is the mean of its
// embedding t, from random rows. The coreset's embedding h is so close to t, and
// its mean over the table is known, that only the small t - h is left to chance.
func (th *thinner) estimateNorm(ctx context.Context, c Coreset, meanOfH float64, probes *data.Matrix) (norm, spread float64, err error) {
	t, err := th.embedding(ctx, probes)
	if err != nil {
		return 0, 0, err
	}
	h, err := th.sections(th.Kernel, th.x.Select(c.Rows)).sums(ctx, atomSet{x: probes}, [][]float64{c.Weights}, nil)
	floats.Sub(t, h[0][:len(t)])
	mean, deviation := stat.MeanStdDev(t, nil)
	return meanOfH + mean, stat.StdErr(deviation, float64(len(t))), err
}
