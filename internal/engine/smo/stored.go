package smo

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Stored is the [Matrix] of two groups of rows, whose values are all at hand.
type Stored struct {
	Sizes [2]int
	// Blocks[g][h] has the values of group g's rows against group h's.
	Blocks [2][2]Block

	restriction []int
}

// A Block has the value of row i and column j at Values[i*Stride+j].
type Block struct {
	Values []float64
	Stride int
}

// From returns the block that starts at a row and a column of b.
func (b Block) From(i, j int) Block {
	return Block{Values: b.Values[min(i*b.Stride+j, len(b.Values)):], Stride: b.Stride}
}

// row returns row i's values against each group.
func (m *Stored) row(i int) (first, second []float64) {
	blocks := &m.Blocks[0]
	if i >= m.Sizes[0] {
		blocks = &m.Blocks[1]
		i -= m.Sizes[0]
	}
	return blocks[0].Values[i*blocks[0].Stride:][:m.Sizes[0]], blocks[1].Values[i*blocks[1].Stride:][:m.Sizes[1]]
}

func (m *Stored) at(i, j int) float64 {
	first, second := m.row(i)
	if j < len(first) {
		return first[j]
	}
	return second[j-len(first)]
}

// Square is that of a [Matrix].
func (m *Stored) Square(_ context.Context, dst []float64, stride int, set []int) error {
	isWhole := len(set) == m.Sizes[0]+m.Sizes[1] && slices.IsSorted(set)
	for a, i := range set {
		row := dst[a*stride:]
		if isWhole {
			first, second := m.row(i)
			copy(row, first)
			copy(row[len(first):], second)
			continue
		}
		for b, j := range set {
			row[b] = m.at(i, j)
		}
	}
	return nil
}

// Multiply is that of a [Matrix].
func (m *Stored) Multiply(ctx context.Context, dst []float64, columns []int, weights []float64) error {
	clear(dst)
	for c, column := range columns {
		switch weight := weights[c]; {
		case m.restriction != nil:
			for at, i := range m.restriction {
				dst[at] += weight * m.at(column, i)
			}
		case weight != 0:
			first, second := m.row(column)
			floats.AddScaled(dst[:len(first)], weight, first)
			floats.AddScaled(dst[len(first):], weight, second)
		}
	}
	return ctx.Err()
}

// Restrict is that of a [Matrix].
func (m *Stored) Restrict(rows []int) { m.restriction = rows }
