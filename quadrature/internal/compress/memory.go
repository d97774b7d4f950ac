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
	if dense {
		shape.Rows += c.syntheticCount(given, shape.Columns)
	}
	if p := full.Expansion.Projection; p != nil {
		c.budget.Hold(numberBytes * float64(shape.Rows*p.Coordinates()))
	} else if !atomsAreRows(full.Expansion) {
		shape.Pool = 2 * trial.Size(c.full) // as a wave is two
	}
	c.shape = shape
	rows := float64(shape.Rows) * shape.RowBytes()
	c.budget.Hold(2*rows + numberBytes*float64(shape.Rows*(2*shape.Outputs+lists))) // stacking copies them
	if dense && c.boundsRMS() {
		const answerBytes = 250 // of both models
		c.budget.Hold(float64(min(shape.Rows-given, fringeRows)) * (shape.RowBytes() + answerBytes))
	}
	return c.allowFit(max(c.settings.Atoms, 1))
}

// allowFit refuses a size that would take too much memory.
func (c *compressor) allowFit(atoms int) error {
	return c.budget.Allow(c.shape.Footprint(atoms), atoms)
}
