// Package evidence learns the linear layer A of a kernel k(x, y) = N(Ax, Ay), and
// the ridge that goes with it. It maximises the marginal likelihood, or evidence, of
// a Gaussian process, or minimises its leave-one-out error (Rasmussen and Williams,
// 2006, section 5.4). It does so by Adam, on a fresh batch of rows at each step, so
// its cost does not depend on the table's length.
package evidence

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/linalg"
	"github.com/kernwright/kernwright/internal/learn/krr"
	"github.com/kernwright/kernwright/internal/progress"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
)

// Data are the rows to learn from.
type Data struct {
	Rows []int
	// Inputs sets dst to what the layer takes for a row.
	Inputs func(dst []float64, row int)
	// Targets has, for each output, a centred value for each row.
	Targets [][]float64
	// Weights divide each row's ridge. Nil means 1.
	Weights []float64
}

func (d Data) weight(row int) float64 {
	if d.Weights == nil {
		return 1
	}
	return d.Weights[row]
}

func (d Data) ridgeOf(row int, ridge float64) float64 {
	return ridge / max(d.weight(row), krr.LeastWeight(ridge))
}

func (d Data) targetsOf(rows []int) [][]float64 {
	targets := make([][]float64, len(d.Targets))
	for o, y := range d.Targets {
		targets[o] = seq.Pick(y, rows)
	}
	return targets
}

// A Fit holds the parameters that are learned, or a gradient by them.
type Fit struct {
	Layer    Layer
	LogRidge float64
}

// Ridge returns the noise's variance, over that of the signal.
func (f Fit) Ridge() float64 { return math.Exp(f.LogRidge) }

func (f Fit) zero() Fit {
	zero := Fit{Layer: f.Layer.Clone()}
	clear(zero.Layer.Scales)
	clear(zero.Layer.Shapes)
	clear(zero.Layer.Mix)
	return zero
}

// Settings control the ascent.
type Settings struct {
	Kernel       kernel.Kernel
	Criterion    Criterion
	Steps, Batch int
	// Rate is Adam's first step in the logarithms, and MixRate in the dense stage. Both fall to 0.
	Rate, MixRate float64
	// ScalePrior, ShapePrior and MixPrior are the precisions of normal priors, for one batch.
	ScalePrior, ShapePrior, MixPrior float64
	Seed                             uint64
	Progress                         *progress.Meter
}

// The ridge stays where float32 can factor a batch's matrix, and where the signal is not nothing.
var leastLogRidge, mostLogRidge = math.Log(1e-4), math.Log(1e3)

var errFlawless = errors.New("a batch has no error to learn from")

// Learn climbs from a start. When ctx ends, it returns its error and the parameters reached.
func Learn(ctx context.Context, host gram.Host, d Data, start Fit, s Settings) (Fit, error) {
	fit := Fit{Layer: start.Layer.Clone(), LogRidge: start.LogRidge}
	objective := newObjective[float32](host, d, s, fit.Layer)
	batches := newBatches(d.Rows, objective.n, s.Seed)
	var scales, shapes, mix, ridge adam
	mix.shared = true

	for step := range s.Steps {
		_, gradient, err := objective.evaluate(ctx, fit, batches.next())
		switch {
		case errors.Is(err, linalg.ErrNotDefinite): // rounding has swamped the ridge
			fit.LogRidge++
			continue
		case errors.Is(err, errFlawless):
			continue
		case err != nil:
			return fit, err
		}
		addPriors(&gradient.Layer, fit.Layer, s)

		left := 1 - float64(step)/float64(s.Steps)
		scales.ascend(fit.Layer.Scales, gradient.Layer.Scales, s.Rate*left)
		shapes.ascend(fit.Layer.Shapes, gradient.Layer.Shapes, s.Rate*left)
		mix.ascend(fit.Layer.Mix, gradient.Layer.Mix, s.MixRate*left)
		logRidge := []float64{fit.LogRidge}
		ridge.ascend(logRidge, []float64{gradient.LogRidge}, 2*s.Rate*left)
		fit.LogRidge = min(max(logRidge[0], leastLogRidge), mostLogRidge)
		s.Progress.Set(float64(step+1) / float64(s.Steps))
	}
	return fit, nil
}

func addPriors(gradient *Layer, l Layer, s Settings) {
	mean := stat.Mean(l.Scales, nil)
	for i, scale := range l.Scales {
		gradient.Scales[i] -= s.ScalePrior * (scale - mean)
	}
	for i, shape := range l.Shapes {
		gradient.Shapes[i] -= s.ShapePrior * shape
	}
	for i, entry := range l.Mix {
		if i%(l.Coordinates+1) != 0 { // off the diagonal
			gradient.Mix[i] -= s.MixPrior * entry
		}
	}
}

// batches deals the rows out in random order, and shuffles them when too few are left.
type batches struct {
	rows, left []int
	size       int
	rng        *rand.Rand
}

func newBatches(rows []int, size int, seed uint64) *batches {
	return &batches{rows: slices.Clone(rows), size: size, rng: rand.New(rand.NewPCG(seed, 0))}
}

func (b *batches) next() []int {
	if len(b.left) < b.size {
		b.rng.Shuffle(len(b.rows), func(i, j int) { b.rows[i], b.rows[j] = b.rows[j], b.rows[i] })
		b.left = b.rows
	}
	batch := b.left[:b.size]
	b.left = b.left[b.size:]
	return batch
}
