package distil

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/par"
	"github.com/kernwright/kernwright/internal/simd"
)

// neighbours is the number that each row has. They are the nearest in a crowd of
// other rows, which is linear in the rows and near enough.
const neighbours = 8

// Between appends to values a new dense row near each of the seeds, which are
// among the rows of x. Each lies about between its seed and a neighbour, so the
// new rows follow the shape of the data. The rows must be in random order.
func Between(ctx context.Context, values []float64, x *data.Matrix, rows, seeds []int, rng *rand.Rand, threads int) ([]float64, error) {
	isa, err := simd.Current()
	if err != nil {
		return nil, err
	}
	n, columns := x.Dims()
	near, crowds := make([][]int, n), 1+len(rows)/int(1500)
	err = par.New(threads).For(ctx, crowds, func(c int) {
		findNeighbours(isa.Double, near, x, rows[c*len(rows)/crowds:(c+1)*len(rows)/crowds])
	})
	if err != nil {
		return nil, err
	}
	reach, wobble := 0.6, 0.3
	for _, seed := range seeds {
		pick := func() []float64 { return x.Row(near[seed][rng.IntN(len(near[seed]))]).Values }
		from, to, a, b := x.Row(seed).Values, pick(), pick(), pick()
		along, aside := reach*rng.Float64(), wobble*rng.NormFloat64()
		for k := range columns {
			values = append(values, from[k]+along*(to[k]-from[k])+aside*(a[k]-b[k]))
		}
	}
	return values, nil
}

// findNeighbours sets near[row] for each row of the crowd. A lone row is its own neighbour.
func findNeighbours(ops *simd.Ops[float64], near [][]int, x *data.Matrix, crowd []int) {
	_, columns := x.Dims()
	width := simd.Pad(len(crowd))
	matrix, panel := make([]float64, 0, len(crowd)*columns), make([]float64, width*columns)
	for _, row := range crowd {
		matrix = append(matrix, x.Row(row).Values...)
	}
	packRows(panel, matrix, columns)
	zeros, distances := make([]float64, width), make([]float64, group*width)
	for from := 0; from < len(crowd); from += group {
		some := crowd[from:min(from+group, len(crowd))]
		ops.Pairwise(distances, simd.Squared, panel, zeros, matrix[from*columns:], zeros[:len(some)], columns)
		for i, row := range some {
			line := distances[i*width:][:len(crowd)]
			line[from+i] = math.Inf(1)
			for range max(min(neighbours, len(crowd)-1), 1) {
				nearest := slices.Index(line, slices.Min(line))
				near[row], line[nearest] = append(near[row], crowd[nearest]), math.Inf(1)
			}
		}
	}
}
