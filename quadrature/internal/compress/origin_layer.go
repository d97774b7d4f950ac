package compress

import (
	"math/bits"

	"gonum.org/v1/gonum/mat"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/random"
)

// originUnderLayer looks for a projected expansion's atoms among a sample's points.
//
// A category of many levels is placed by their mean targets. In an atom that mean leaves out the row's own
// fold, so the atom differs from the row's point, but only along what the category's levels span. A model
// does not record which categories those are. So the points are also compared across the span
// of the widest categories, and then of ever narrower ones.
func originUnderLayer(s *sample, full model.Parts) origin {
	const fewLevels = 4 // which always have a coordinate each
	e := full.Expansion
	points := projected(e.Projection, s.x)
	originOfPoints := func(points, atoms *data.Matrix) origin {
		return originAmong(&sample{rows: rows.Views(points), groups: s.groups}, rows.Views(atoms), full)
	}
	exact := originOfPoints(points, e.Atoms)
	if exact == trainingRows {
		return exact
	}

	columns := columnsOf(full.Encoding)
	scatter := mat.NewSymDense(e.Projection.Coordinates(), nil) // of the levels' points
	for most := 1 << bits.Len(uint(full.Encoding.Features())); most > fewLevels; most /= 2 {
		before := scatter.Trace()
		for _, c := range columns {
			if c.levels > most/2 && c.levels <= most {
				addScatter(scatter, e.Projection.Map, c)
			}
		}
		if scatter.Trace() == before {
			continue
		}
		view, found := across(scatter)
		if found && originOfPoints(projected(view, points), projected(view, e.Atoms)) == trainingRows {
			return trainingRows
		}
	}
	return exact
}

// addScatter adds r'r for each row r that a map has for a column's features.
func addScatter(scatter *mat.SymDense, m *data.Matrix, c column) {
	for feature := c.from; feature < c.to; feature++ {
		row := m.Row(feature)
		for i, a := range row.All() {
			for j, b := range row.All() {
				if j >= i {
					scatter.SetSym(i, j, scatter.At(i, j)+a*b)
				}
			}
		}
	}
}

// across returns the projection onto a few random directions that are at right angles to the range of
// a matrix S, unless that overflows. They are (S / r + I)^-1 times any, as the ridge r tends to 0.
func across(s *mat.SymDense) (view *model.Projection, found bool) {
	const directions, relativeRidge = 4, 1e-13
	d := s.SymmetricDim()
	system := mat.NewSymDense(d, nil)
	system.ScaleSym(1/(relativeRidge*s.Trace()), s)
	for i := range d {
		system.SetSym(i, i, system.At(i, i)+1)
	}
	var factor mat.Cholesky
	if definite := factor.Factorize(system); !definite {
		return nil, false
	}
	rng := random.New(0)
	values := make([]float64, d*directions)
	for i := range values {
		values[i] = rng.NormFloat64()
	}
	solution := mat.NewDense(d, directions, values)
	_ = factor.SolveTo(solution, solution) // it only warns of the condition, which is meant
	return &model.Projection{Map: rows.Dense(d, directions, values)}, true
}
