package coreset

import (
	"context"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/learn/distinct"
	"github.com/kernwright/kernwright/internal/learn/problem"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
	"github.com/kernwright/kernwright/quadrature/internal/random"
)

// ThinSettings steer [Thin].
type ThinSettings struct {
	Points       int
	EqualWeights bool
	Kernel       kernel.Kernel
	Scale        data.Scale
	Memory       int64
	Seed         uint64
	Threads      int
	Progress     func(done float64)
}

// A Coreset is a few weighted rows that stand for a table.
type Coreset struct {
	Rows               []int
	Weights            []float64
	MMD, StandardError float64
	RandomMMD          float64
	Path               []float64
	Kernel             kernel.Kernel
	Notes              diag.Notes
}

const (
	// maxExactWork is the most multiplications that an exact MMD is worth.
	maxExactWork = 2.5e11
	// clearlyWorse is the ratio to the MMD of random rows that earns a warning.
	clearlyWorse = 1.01
)

// Thin picks weighted rows of d whose MMD from all of it is small.
func Thin(ctx context.Context, d *data.Dataset, settings ThinSettings) (Coreset, error) {
	return thin(ctx, d, settings, maxExactWork)
}

// thin estimates the MMD if the exact one takes more than so many multiplications.
func thin(ctx context.Context, d *data.Dataset, settings ThinSettings, exactWork float64) (Coreset, error) {
	if settings.Points < 1 {
		return Coreset{}, diag.Errorf("the number of points must be at least 1")
	}
	host, err := gram.NewHost(settings.Threads)
	if err != nil {
		return Coreset{}, err
	}
	d, notes, err := dataops.WithAddedWeights(d)
	if err != nil {
		return Coreset{}, err
	}
	encoding := problem.Settings{Kernel: settings.Kernel, Scale: settings.Scale, Seed: settings.Seed}
	points, err := encode([]*data.Dataset{d}, 1, encoding)
	if err != nil {
		return Coreset{}, err
	}
	budget, err := reserveRows(points.X, settings.Memory)
	if err != nil {
		return Coreset{}, err
	}
	all, err := weightedRows(d)
	if err != nil {
		return Coreset{}, err
	}
	first, groupOf := distinct.Groups(points.X, all.rows)
	if len(first) < d.Len() {
		points.X = points.X.Select(first)
	}
	if settings.Points > len(first) {
		points.Notes.Add(diag.Warnf("%s has only %d different rows, so all of them are kept", d.Name(), len(first)))
	}

	t := &thinner{
		host:         host,
		kernel:       points.Kernel,
		x:            points.X,
		shares:       groupShares(len(first), groupOf, all.weights),
		matrix:       host.Operator(gram.Map{Kernel: points.Kernel}, gram.Points{X: points.X}),
		points:       min(settings.Points, len(first)),
		equalWeights: settings.EqualWeights,
		exactWork:    exactWork,
		budget:       budget,
		rng:          random.New(settings.Seed),
	}
	c, err := t.run(ctx, settings.Progress)
	if err != nil {
		return Coreset{}, err
	}
	if !number.AllFinite(c.MMD, c.RandomMMD, c.StandardError) {
		return Coreset{}, measure.ErrOverflow
	}
	if settings.EqualWeights && len(c.Rows) > 1 && c.MMD > clearlyWorse*c.RandomMMD {
		points.Notes.Add(diag.Warnf("at equal weights these rows are further from the table than random ones, "+
			"since no row is picked twice").Advise("drop %v", diag.EqualWeights))
	}
	c.Rows = seq.Pick(first, c.Rows)
	c.Kernel = points.Kernel
	c.Notes = slices.Concat(notes, points.Notes)
	return c, nil
}
