package compress

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/trial"
)

const (
	// nearNeighbours is the number among which a new row lies.
	nearNeighbours = 8
	// syntheticNumbers is the most that the new rows and their targets hold.
	syntheticNumbers = 40_000_000
)

// syntheticRows draws new rows among the dense rows x, which order lists at random. The full
// model's answers cost only time, and a few atoms fitted to x alone would learn it by heart.
func (c *compressor) syntheticRows(ctx context.Context, x *data.Matrix, order, classes []int) (*data.Matrix, error) {
	n, columns := x.Dims()
	origins := drawOrigins(c.rng, c.syntheticCount(n, columns), order, classes)
	neighbours, err := findNeighbours(ctx, x, order, nearNeighbours, c.settings.Threads)
	if err != nil {
		return nil, err
	}
	values := make([]float64, len(origins)*columns)
	for i, origin := range origins {
		drawNear(c.rng, values[i*columns:][:columns], x, origin, neighbours[origin])
	}
	if c.full.Parts().Task == model.Novelty { // a detector must also learn what lies around the data
		for i := 1; i < len(origins); i += 2 {
			pushAway(c.rng, values[i*columns:][:columns], x.Row(order[c.rng.IntN(n)]).Values)
		}
	}
	if c.boundsRMS() {
		for i := 0; i < len(origins); i += oneInFringe {
			drawBeyond(c.rng, values[i*columns:][:columns], x, origins[i], neighbours[origins[i]], fittedReach)
		}
		c.fringe, err = c.newFringe(ctx, x, neighbours, min(len(origins), fringeRows))
		if err != nil {
			return nil, err
		}
	}
	return data.NewDense(len(origins), columns, values)
}

// syntheticCount returns as many new rows as time and memory allow, beside n given ones.
func (c *compressor) syntheticCount(n, columns int) int {
	const (
		work        = 5e11 // multiplications, for the full model's answers
		perGivenRow = 25
	)
	full := c.full.Parts()
	rowCost := trial.Size(c.full) * atomCost(full, columns)
	affordable := min(work/float64(rowCost), syntheticNumbers/float64(columns+targetCount(full)))
	count := min(int(affordable), perGivenRow*n, max(mostFittedRows-n, 0))
	if learnsScores(full) {
		return count
	}
	// Least squares moves its atoms on fewer rows than a descent.
	return min(count, max(distil.ProjectedRows-n, n/4)+mostHeldOutByFit)
}

// atomCost estimates the multiplications that one of a model's atoms takes for a row.
func atomCost(p model.Parts, columns int) int {
	const mapCost, classCost = 40, 4
	return columns + classCost*max(len(p.Labels), 1) + mapCost
}

// drawOrigins draws so many of the rows. A class's chance goes with the root of its
// size, so that rare classes keep their share of the atoms.
func drawOrigins(rng *rand.Rand, count int, rows, classes []int) []int {
	sizes := make([]float64, slices.Max(classes)+1)
	for _, row := range rows {
		sizes[classes[row]]++
	}
	cumulative := make([]float64, len(rows))
	total := 0.0
	for i, row := range rows {
		total += 1 / math.Sqrt(sizes[classes[row]])
		cumulative[i] = total
	}
	origins := make([]int, count)
	for i := range origins {
		at := sort.SearchFloat64s(cumulative, total*rng.Float64())
		origins[i] = rows[min(at, len(rows)-1)]
	}
	return origins
}

// findNeighbours returns a few neighbours for each row of x, which order lists at random.
// They are the nearest within a group of others. That is linear in the rows, and new rows
// between the very nearest would cover less of what lies around.
func findNeighbours(ctx context.Context, x *data.Matrix, order []int, few, threads int) ([][]int, error) {
	const groupRows = 2500
	host, err := gram.NewHost(threads)
	if err != nil {
		return nil, err
	}
	neighbours := make([][]int, len(order))
	groups := 1 + len(order)/groupRows
	for g := range groups {
		group := order[g*len(order)/groups : (g+1)*len(order)/groups]
		points := gram.Points{X: x.Select(group)}
		err := host.Operator(gram.SquaredDistance, points).Stream(ctx, points, func(from, to int, block []float64) {
			for i := from; i < to; i++ {
				distances := block[(i-from)*len(group):][:len(group)]
				neighbours[group[i]] = seq.Pick(group, nearest(distances, i, few))
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return neighbours, nil
}

// nearest returns the places of the few least distances, other than that of the row
// itself, and overwrites them. A lone row is its own neighbour.
func nearest(distances []float64, self, few int) []int {
	distances[self] = math.Inf(1)
	places := make([]int, max(min(few, len(distances)-1), 1))
	for i := range places {
		places[i] = slices.Index(distances, slices.Min(distances))
		distances[places[i]] = math.Inf(1)
	}
	return places
}

// drawNear sets dst to a point about on the line through a row of x and one of its
// neighbours, so that the new rows follow the shape of the data.
func drawNear(rng *rand.Rand, dst []float64, x *data.Matrix, origin int, neighbours []int) {
	const reach, scatter = 0.6, 0.3
	pick := func() []float64 { return x.Row(neighbours[rng.IntN(len(neighbours))]).Values }
	from, to := x.Row(origin).Values, pick()
	a, b := pick(), pick()
	along := reach * (2*rng.Float64() - 1)
	aside := scatter * rng.NormFloat64()
	for k := range dst {
		dst[k] = from[k] + along*(to[k]-from[k]) + aside*(a[k]-b[k])
	}
}

// pushAway moves a row out along its line from another: mostly a little, and at times far.
func pushAway(rng *rand.Rand, row, other []float64) {
	const farthest = 30 // times their distance
	reach := math.Pow(farthest, math.Pow(rng.Float64(), 3)) - 1
	for k, v := range other {
		row[k] += reach * (row[k] - v)
	}
}
