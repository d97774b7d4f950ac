package distil

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
)

// A row's neighbours are the nearest in a crowd of others. That is linear in the rows,
// and new rows between the very nearest would cover less of what lies around.
const neighbours, crowd = 8, 2500

// Between appends to values a new dense row near each of the seeds, which are
// among the rows of x. Each lies about between its seed and a neighbour, so the
// new rows follow the shape of the data. The rows must be in random order.
func Between(ctx context.Context, values []float64, x *data.Matrix, rows, seeds []int, rng *rand.Rand, threads int) ([]float64, error) {
	isa, err := simd.Current()
	if err != nil {
		return nil, err
	}
	n, columns := x.Dims()
	near, crowds := make([][]int, n), 1+len(rows)/crowd
	err = par.New(threads).For(ctx, crowds, func(c int) {
		findNeighbours(isa.Double, near, x, rows[c*len(rows)/crowds:(c+1)*len(rows)/crowds])
	})
	if err != nil {
		return nil, err
	}
	for _, seed := range seeds {
		pick := func() []float64 { return x.Row(near[seed][rng.IntN(len(near[seed]))]).Values }
		from, to, a, b := x.Row(seed).Values, pick(), pick(), pick()
		along, aside := 0.6*(2*rng.Float64()-1), 0.3*rng.NormFloat64()
		for k := range columns {
			values = append(values, from[k]+along*(to[k]-from[k])+aside*(a[k]-b[k]))
		}
	}
	return values, nil
}

// findNeighbours sets near[row] for each row of a crowd. A lone row is its own neighbour.
func findNeighbours(ops *simd.Ops[float64], near [][]int, x *data.Matrix, rows []int) {
	_, columns := x.Dims()
	width := simd.Pad(len(rows))
	matrix, panel := make([]float64, 0, len(rows)*columns), make([]float64, width*columns)
	for _, row := range rows {
		matrix = append(matrix, x.Row(row).Values...)
	}
	packRows(panel, matrix, columns)
	zeros, distances := make([]float64, width), make([]float64, group*width)
	for from := 0; from < len(rows); from += group {
		some := rows[from:min(from+group, len(rows))]
		ops.Pairwise(distances, simd.Squared, panel, zeros, matrix[from*columns:], zeros[:len(some)], columns)
		for i, row := range some {
			line := distances[i*width:][:len(rows)]
			line[from+i] = math.Inf(1)
			for range max(min(neighbours, len(rows)-1), 1) {
				nearest := slices.Index(line, slices.Min(line))
				near[row], line[nearest] = append(near[row], rows[nearest]), math.Inf(1)
			}
		}
	}
}
