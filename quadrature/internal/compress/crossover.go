package compress

import (
	"context"
	"math/rand/v2"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/quadrature/internal/trial"
)

// crossedNeighbours is the number from which a new row takes cells.
const crossedNeighbours = 16

// crossedRows draws new rows whose cells come from several rows of x, which order lists at random. They
// suit a model with a layer, which is one of a table: a row keeps one level of each category, and its
// counts stay whole. Neighbours are those that the full model sees, among the points of x.
func (c *compressor) crossedRows(
	ctx context.Context, x, points *data.Matrix, order, classes []int,
) (*data.Matrix, error) {
	n, features := x.Dims()
	origins := drawOrigins(c.rng, c.crossedCount(n, !x.Sparse()), order, classes)
	neighbours, err := findNeighbours(ctx, points, order, crossedNeighbours, c.settings.Threads)
	if err != nil {
		return nil, err
	}
	fringed := c.boundsRMS() && !x.Sparse()
	builder := rows.NewBuilder(len(origins), features, len(origins)*len(c.basis.columns), x.Sparse())
	crossed := data.Row{Index: []int32{}}
	beyond := make([]float64, features)
	for i, origin := range origins {
		if fringed && i%oneInFringe == 0 {
			drawBeyond(c.rng, beyond, x, origin, neighbours[origin], fittedReach)
			builder.Add(data.Row{Values: beyond})
			continue
		}
		crossOver(c.rng, &crossed, x, c.basis.columns, origin, neighbours[origin])
		builder.Add(crossed)
	}
	if fringed {
		c.fringe, err = c.newFringe(ctx, x, neighbours, min(len(origins), fringeRows))
	}
	return builder.Matrix(), err
}

// crossedCount returns as many new rows as time and memory allow, beside n given ones.
func (c *compressor) crossedCount(n int, dense bool) int {
	const work, perGivenRow, plenty = 1.5e11, 150, 100_000
	full := c.full.Parts()
	numbers := len(c.basis.columns)
	if dense {
		numbers = c.basis.width
	}
	numbers += 2*c.basis.entries() + 2*distil.LayerCoordinates + targetCount(full)
	rowCost := trial.Size(c.full) * atomCost(full, full.Expansion.Projection.Coordinates())
	affordable := min(int(work/float64(rowCost)), syntheticNumbers/numbers)
	return min(affordable, perGivenRow*n, plenty, max(mostFittedRows-n, 0))
}

// crossOver sets the sparse row dst to a row of x, with a random share of its cells taken from
// its neighbours, and a smaller one from any rows. At times a category has no level, as for a new one.
func crossOver(rng *rand.Rand, dst *data.Row, x *data.Matrix, columns []column, origin int, neighbours []int) {
	const mostFromAny, mostFromNeighbours = 0.4, 0.7
	n, _ := x.Dims()
	fromAny := mostFromAny * rng.Float64()
	fromOthers := fromAny + mostFromNeighbours*rng.Float64()
	rows.Clear(dst)
	for _, c := range columns {
		if rng.IntN(n+c.levels) < c.levels { // Witten and Bell's chance of a new level
			continue
		}
		parent := origin
		switch u := rng.Float64(); {
		case u < fromAny:
			parent = rng.IntN(n)
		case u < fromOthers:
			parent = neighbours[rng.IntN(len(neighbours))]
		}
		c.copyTo(dst, x.Row(parent))
	}
}
