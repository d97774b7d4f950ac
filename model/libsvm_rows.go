package model

import (
	"math"
	"slices"
	"strconv"

	"github.com/kernwright/kernwright/internal/pairs"
	"github.com/kernwright/kernwright/kernel"
)

// libsvmOutputs returns an output for each pair of classes, or the only one,
// with the factors that LIBSVM has no place for folded into the weights.
func (p *Parts) libsvmOutputs() []Output {
	e := &p.Expansion
	outputs := slices.Clone(e.Outputs)
	if p.PerClass {
		outputs = pairOutputs(e.Outputs)
	}
	factor := 1.0
	if base := e.Kernel.Base(); (base == kernel.Linear || base == kernel.Precomputed) && e.Kernel.Depth() == 0 {
		factor = e.Kernel.Rate()
	}
	if p.Task == Regress {
		factor, outputs[0].Bias = factor*p.Target.Spread, p.Target.Invert(outputs[0].Bias)
	}
	for o := 0; factor != 1 && o < len(outputs); o++ {
		outputs[o].Weights = slices.Clone(outputs[o].Weights)
		for j := range outputs[o].Weights {
			outputs[o].Weights[j] *= factor
		}
	}
	return outputs
}

// pairOutputs turns a score for each class into outputs for the pairs that vote for the same class.
func pairOutputs(scores []Output) []Output {
	const smallestNormal = 0x1p-1022
	outputs := pairs.Differences(scores)
	for o := range outputs {
		// Equal scores go to the first class, but a decision value of 0 to the second.
		if outputs[o].Bias == 0 {
			outputs[o].Bias = smallestNormal
		}
	}
	return outputs
}

// A libsvmRow is an atom as a support vector of one class, with its weights in
// some of that class's pairs.
type libsvmRow struct {
	atom    int
	weights []pairWeight
}

type pairWeight struct {
	first, second int // the classes
	weight        float64
}

// libsvmRows returns the rows of each class. An SVM's atom has weights only in
// the pairs of its own class, and takes one row. Other atoms take a row for the
// class with most of their weights, again and again until none is left.
func libsvmRows(e *Expansion, classes int) [][]libsvmRow {
	atoms, _ := e.Atoms.Dims()
	weights, outputs := make([][]pairWeight, atoms), e.Outputs
	for first := range classes {
		for second := first + 1; second < classes; second, outputs = second+1, outputs[1:] {
			for j, w := range outputs[0].Weights {
				if atom := outputs[0].Atoms[j]; w != 0 {
					weights[atom] = append(weights[atom], pairWeight{first, second, w})
				}
			}
		}
	}
	rows := make([][]libsvmRow, classes)
	for atom, left := range weights {
		for len(left) > 0 {
			class, row, rest := busiest(left, classes), libsvmRow{atom: atom}, left[:0]
			for _, w := range left {
				if w.first == class || w.second == class {
					row.weights = append(row.weights, w)
				} else {
					rest = append(rest, w)
				}
			}
			rows[class], left = append(rows[class], row), rest
		}
	}
	return rows
}

// busiest returns the class that is in most of the pairs. A lone weight goes to
// the class that it favours, as a support vector's does.
func busiest(weights []pairWeight, classes int) int {
	if len(weights) == 1 && math.Signbit(weights[0].weight) {
		return weights[0].second
	}
	pairs := make([]int, classes)
	for _, w := range weights {
		pairs[w.first]++
		pairs[w.second]++
	}
	return slices.Index(pairs, slices.Max(pairs))
}

func (r libsvmRow) appendCoefficients(text []byte, class, classes int) []byte {
	weights := r.weights // in the order of their columns
	for column := range classes - 1 {
		var w float64
		if other := rival(class, column); len(weights) > 0 && weights[0].first+weights[0].second-class == other {
			w, weights = weights[0].weight, weights[1:]
		} else if other < class {
			w = math.Copysign(0, -1) // as LIBSVM has it for a pair's second class
		}
		text = append(strconv.AppendFloat(text, w, 'g', 17, 64), ' ')
	}
	return text
}
