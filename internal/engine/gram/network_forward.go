package gram

import (
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/simd"
)

// A networkBlock holds the forward pass over a few rows. A line has a lane for each row.
type networkBlock[T simd.Float] struct {
	loss float64

	// rows is row-major and padded. Each has its coordinates, 1, and their squared length.
	rows        []T
	rowPanel    []T // the coordinates, with the rows in the lanes
	rowTerms    []T // for simd.Pairwise
	columnPanel []T // rows, with its columns in the lanes

	values     []T // phi(t): a line for each unit
	stepped    []T // phi(t + h), likewise
	valuePanel []T // a group's values, with the rows in the lanes

	// outputs has a line for each output. The loss replaces them by its slopes in them.
	outputs        []T
	slopesByRow    []T // a panel of those, with the rows in the lanes
	slopesByOutput []T // and one with the outputs in the lanes

	slopes, unitSums []T // for [Network.RowGradient]
}

// rowWidth is the padded length of a block's row.
func (n *Network[T]) rowWidth() int { return simd.Pad(n.columns + 2) }

func (n *Network[T]) newBlock() *networkBlock[T] {
	lines := func(count int) []T { return make([]T, count*networkRows) }
	return &networkBlock[T]{
		rows:           lines(n.rowWidth()),
		rowPanel:       lines(n.columns),
		rowTerms:       lines(1),
		columnPanel:    lines(n.rowWidth()),
		values:         lines(n.spec.Units),
		stepped:        lines(n.spec.Units),
		valuePanel:     lines(networkUnits),
		outputs:        lines(n.spec.Outputs),
		slopesByRow:    lines(n.spec.Outputs),
		slopesByOutput: lines(simd.Pad(n.spec.Outputs)),
	}
}

// forward finds the loss on a block of rows, each of which counts by its weight
// times share. If asked, it also prepares the block for the backward pass.
func (n *Network[T]) forward(b *networkBlock[T], s Sample, share float64, differentiate bool) {
	const lanes = networkRows
	n.packBlock(b, s)
	for i := range b.outputs {
		b.outputs[i] = n.Parameters.Bias[i/lanes]
	}
	for g := range n.groups {
		n.addGroup(b, g, differentiate)
	}
	if n.spec.Softmax {
		b.loss = n.crossEntropy(b.outputs, s, share)
	} else {
		b.loss = n.squaredError(b.outputs, s, share)
	}
	if !differentiate {
		return
	}
	for line := range slices.Chunk(b.outputs, lanes) {
		clear(line[len(s.Rows):])
	}
	packColumns(b.slopesByRow, b.outputs, lanes)
	packRows(b.slopesByOutput, b.outputs, lanes)
	packColumns(b.columnPanel, b.rows, n.rowWidth())
}

// packBlock lays out the rows. Lanes beyond them keep earlier rows, which get no slope.
func (n *Network[T]) packBlock(b *networkBlock[T], s Sample) {
	scale, centre := n.spec.Scale*float64(n.factor), n.spec.Centre
	for i, row := range s.Rows {
		z := b.rows[i*n.rowWidth():]
		lane := b.rowPanel[simd.PanelIndex(i, n.columns):]
		var squaredLength T
		for k, v := range s.X.Row(row).Values {
			c := T((v - centre[k]) * scale)
			z[k] = c
			lane[k*simd.Strip] = c
			squaredLength += c * c
		}
		z[n.columns] = 1
		z[n.columns+1] = squaredLength
		if n.metric == simd.Squared {
			b.rowTerms[i] = squaredLength
		}
	}
}

// addGroup computes the values of a group of units, and adds them to the outputs.
func (n *Network[T]) addGroup(b *networkBlock[T], g int, differentiate bool) {
	const lanes = networkRows
	from, to := n.unitsOf(g)
	pairwise := n.metric
	if pairwise == simd.Squared { // the terms hold the two squared lengths
		pairwise = simd.Dot
	}
	values := b.values[from*lanes : to*lanes]
	n.ops.Pairwise(values, pairwise, b.rowPanel, b.rowTerms, n.sources[from*n.columns:], n.terms[from:to], n.columns)
	if n.metric != simd.Dot {
		n.ops.Clamp(values, 0, T(math.Inf(1))) // rounding can make a distance negative
	}
	if differentiate {
		stepped := b.stepped[from*lanes : to*lanes]
		copy(stepped, values)
		n.ops.Polynomial(stepped, n.addStep)
		n.phi(stepped)
	}
	n.phi(values)
	packColumns(b.valuePanel, values, lanes)
	n.ops.AddProduct(b.outputs, b.valuePanel, n.groupWeights[from*n.spec.Outputs:], lanes, to-from)
}

// squaredError returns mean_o (f_o - y_o)^2, and replaces the outputs f by its slopes in them.
func (n *Network[T]) squaredError(outputs []T, s Sample, share float64) (loss float64) {
	const lanes = networkRows
	for i, row := range s.Rows {
		w := share * s.weight(row) / float64(n.spec.Outputs)
		for o, y := range s.target(row) {
			e := float64(outputs[o*lanes+i]) - y
			loss += w * e * e
			outputs[o*lanes+i] = T(2 * w * e)
		}
	}
	return loss
}

// crossEntropy returns log sum_o exp(f_o) - sum_o y_o f_o, and replaces the outputs
// f by its slopes in them, which are softmax(f) - y.
func (n *Network[T]) crossEntropy(outputs []T, s Sample, share float64) (loss float64) {
	const (
		lanes       = networkRows
		lowestLogit = -30 // which keeps subnormal numbers out
	)
	for i, row := range s.Rows {
		largest := outputs[i]
		for at := i; at < len(outputs); at += lanes {
			if outputs[at] > largest {
				largest = outputs[at]
			}
		}
		var agreement float64
		for o, y := range s.target(row) {
			outputs[o*lanes+i] -= largest
			agreement += y * float64(outputs[o*lanes+i])
		}
		loss -= share * s.weight(row) * agreement
	}
	n.ops.Clamp(outputs, lowestLogit, 0)
	n.ops.Exp2(outputs, math.Log2E)
	for i, row := range s.Rows {
		var sum float64
		for at := i; at < len(outputs); at += lanes {
			sum += float64(outputs[at])
		}
		w := share * s.weight(row)
		loss += w * math.Log(sum)
		for o, y := range s.target(row) {
			outputs[o*lanes+i] = T(w/sum*float64(outputs[o*lanes+i]) - w*y)
		}
	}
	return loss
}
