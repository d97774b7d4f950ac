package compress

import (
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/quadrature/internal/trial"
)

const numberBytes = 8

// reserveSamples counts the memory in which the rows of some datasets, which may be nil,
// are grouped, indexed and answered.
func (c *compressor) reserveSamples(sets ...*data.Dataset) error {
	const rowBytes = 400
	for _, d := range sets {
		if d != nil {
			c.budget.Hold(rowBytes * float64(d.Len()))
		}
	}
	if d := c.settings.Certify; d != nil && c.full.Parts().Calibration != nil { // both models' probabilities
		c.budget.Hold(2 * numberBytes * float64(d.Len()*len(c.full.Parts().Labels)))
	}
	return c.budget.Allow(0, 0)
}

// reserveProblem counts the memory of so many given rows, which store so many entries, and of
// the synthetic ones. It sees that the first fit has its own too.
func (c *compressor) reserveProblem(given, entries int, dense bool) error {
	const lists = 6 // of row numbers
	full := c.full.Parts()
	shape := distil.Shape{
		Rows:    given,
		Columns: full.Encoding.Features(),
		Outputs: targetCount(full),
		Sparse:  !dense,
		Entries: float64(entries) / float64(given),
		Pool:    min(given, distil.MaxCandidates),
	}
	switch {
	case c.basis != nil:
		shape.Rows += c.crossedCount(given, dense)
	case dense:
		shape.Rows += c.syntheticCount(given, shape.Columns)
	}
	c.shape = shape
	switch {
	case c.basis != nil:
		c.reserveLayer(given)
	case !atomsAreRows(full.Expansion):
		c.shape.Pool = 2 * trial.Size(c.full) // as a wave is two
	}
	rows := float64(shape.Rows) * shape.RowBytes()
	c.budget.Hold(2*rows + numberBytes*float64(shape.Rows*(2*shape.Outputs+lists))) // stacking copies them
	if dense && c.boundsRMS() {
		const answerBytes = 250 // of both models
		c.budget.Hold(float64(min(shape.Rows-given, fringeRows)) * (shape.RowBytes() + answerBytes))
	}
	return c.allowFit(max(c.settings.Atoms, 1))
}

// reserveLayer counts a layer and its inputs, and so many given rows under the full model's.
// The fit is then to the layer's points.
func (c *compressor) reserveLayer(given int) {
	inputs := distil.Shape{Rows: c.shape.Rows + c.shape.Pool, Columns: c.basis.inputs(), Sparse: true}
	inputs.Entries = float64(c.basis.entries())
	start := c.full.Parts().Expansion.Projection.Coordinates()
	c.budget.Hold(float64(inputs.Rows)*inputs.RowBytes() + inputs.LayerBytes(start))
	c.budget.Hold(numberBytes * float64(given*start))
	c.shape.Columns = distil.LayerCoordinates
	c.shape.Sparse = false
}

// allowFit refuses a size that would take too much memory.
func (c *compressor) allowFit(atoms int) error {
	return c.budget.Allow(c.shape.Footprint(atoms), atoms)
}
