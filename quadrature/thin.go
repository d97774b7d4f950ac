package quadrature

import (
	"context"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/quadrature/internal/coreset"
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
	// Memory caps the bytes that are taken beside the rows, raw and encoded. The result
	// does not depend on it. Zero means half of the machine's.
	Memory int64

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

// Thin picks rows whose weighted means stand in for those of the whole dataset,
// on every smooth function of its columns: it minimises their [MMD]. Every column
// of a table is a feature, the last one too, and the dataset's weights count. If no
// more rows than Points differ, it returns those. Time and memory are linear in the
// rows of a large table.
func Thin(ctx context.Context, d *data.Dataset, settings ThinSettings) (Coreset, error) {
	body, notes := dataops.WithoutTotals(d)
	c, err := coreset.Thin(ctx, body, coreset.ThinSettings(settings))
	c.Notes.Add(notes...)
	return Coreset(c), err
}
