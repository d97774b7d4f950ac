package gram

import (
	"context"
	"slices"

	"github.com/kernwright/kernwright/internal/seq"
)

// An isolator is a matrix that can serve a few rows which are of no use with the others.
type isolator interface {
	isolate(members []int)
	Multiply(ctx context.Context, dst []float64, columns []int, weights []float64) error
}

// multiplyAt is [Source.Multiply] on the matrix of all the groups. It takes a block of
// rows at a time, so that even a small cache holds a column's values for all the vectors.
func multiplyAt(ctx context.Context, m isolator, groups [][]int, at []int, vectors []Vector) ([]float64, error) {
	const blockRows = 1024
	order := slices.Concat(groups...) // the row at each of m's positions
	positions := make([]int, slices.Max(order)+1)
	for position, row := range order {
		positions[row] = position
	}
	wanted := seq.Pick(positions, at)
	slices.Sort(wanted)

	results := make([]float64, len(at)*len(vectors))
	product := make([]float64, blockRows)
	var columns, places []int
	for block := range slices.Chunk(wanted, blockRows) {
		m.isolate(block)
		places = places[:0]
		for _, position := range block {
			place, _ := slices.BinarySearch(at, order[position])
			places = append(places, place)
		}
		for v, vector := range vectors {
			columns = appendPicked(columns[:0], positions, vector.Rows)
			if err := m.Multiply(ctx, product[:len(block)], columns, vector.Weights); err != nil {
				return nil, err
			}
			for i, place := range places {
				results[place*len(vectors)+v] = product[i]
			}
		}
	}
	return results, nil
}
