package auto

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kernwright/kernwright/internal/learn/evidence"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/model"
)

// model returns the blend as a sum of expansions.
func (f *fitter) model(b blend) (*model.Model, error) {
	var expansions []model.Expansion
	for i, m := range b.members {
		e := model.Expansion{Kernel: m.kernel, Atoms: m.atoms, Outputs: f.targets.Outputs(m.coefficients, b.weights[i])}
		if m.layer != nil {
			e.Projection = f.basis.projection(m.layer.Pulls())
		}
		expansions = append(expansions, e)
	}
	parts := f.targets.Parts()
	parts.Expansion = expansions[0]
	parts.Blend = expansions[1:]
	parts.Training.Method = "auto"
	parts.Training.Tolerance = tolerance
	parts.Training.Scales = f.columnScales(b)
	f.targets.Calibrate(&parts, f.holdout.Held, b.held)
	return model.New(parts)
}

// columnScales returns how far each column spreads the rows apart, as a share of the
// column that does so most. It is a mean over the members.
func (f *fitter) columnScales(b blend) []model.ColumnScale {
	if b.members[0].layer == nil {
		return nil
	}
	const sampled = 1000
	sample := seq.Pick(f.basis.sample, seq.Spaced(len(f.basis.sample), sampled))
	scales := make([]float64, len(f.basis.columns))
	for i, m := range b.members {
		spreads := f.columnSpreads(*m.layer, sample)
		if total := floats.Norm(spreads, 2); total > 0 {
			floats.AddScaled(scales, b.weights[i]/total, spreads)
		}
	}
	largest := max(floats.Max(scales), math.SmallestNonzeroFloat64)
	var named []model.ColumnScale
	for c, column := range f.basis.columns {
		named = append(named, model.ColumnScale{Name: column.name, Scale: scales[c] / largest})
	}
	return named
}

// columnSpreads returns the root of the variance that each column gives the points.
func (f *fitter) columnSpreads(l evidence.Layer, sample []int) []float64 {
	unmixed := l
	unmixed.Mix = nil
	points := f.points(&unmixed, sample)
	variance := func(coordinate int) float64 {
		values := make([]float64, len(sample))
		for i := range values {
			values[i] = points.At(i, coordinate)
		}
		return stat.Variance(values, nil) * l.SquaredGain(coordinate)
	}

	spreads := make([]float64, len(f.basis.columns))
	first := 0
	for c, column := range f.basis.columns {
		var sum float64
		for coordinate := first; coordinate < first+column.coordinates(); coordinate++ {
			sum += variance(coordinate)
		}
		spreads[c] = math.Sqrt(sum)
		first += column.coordinates()
	}
	return spreads
}
