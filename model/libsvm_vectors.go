package model

import (
	"cmp"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/pairs"
)

// A supportVector is an atom as LIBSVM holds it: it belongs to one class, and has
// weights only in that class's pairs.
type supportVector struct {
	atom    int
	weights []pairWeight // in the order of the pairs
}

// A pairWeight is an atom's weight in the output of a pair of classes.
type pairWeight struct {
	first, second int
	weight        float64
}

func (w pairWeight) involves(class int) bool { return w.first == class || w.second == class }

// otherClass returns the class that a support vector's class is paired with in a column of its coefficients.
func otherClass(class, column int) int {
	if column < class {
		return column
	}
	return column + 1
}

// supportVectorsByClass takes an expansion with an output for each pair of classes. An
// SVM's atom has weights only in the pairs of its own class, and makes one support vector.
// Any other makes one for the class with most of its weights, and so on until none is left.
func supportVectorsByClass(e *Expansion, classes int) [][]supportVector {
	byClass := make([][]supportVector, classes)
	for atom, left := range weightsByAtom(e, classes) {
		for len(left) > 0 {
			class := commonestClass(left, classes)
			v := supportVector{atom: atom}
			rest := left[:0]
			for _, w := range left {
				if w.involves(class) {
					v.weights = append(v.weights, w)
				} else {
					rest = append(rest, w)
				}
			}
			byClass[class] = append(byClass[class], v)
			left = rest
		}
	}
	return byClass
}

// supportVectorsInOrder takes an expansion with one output. LIBSVM counts two classes
// for that, and puts every support vector in the first.
func supportVectorsInOrder(e *Expansion) [][]supportVector {
	all := slices.Concat(supportVectorsByClass(e, 2)...)
	slices.SortFunc(all, func(a, b supportVector) int { return cmp.Compare(a.atom, b.atom) })
	return [][]supportVector{all, nil}
}

// weightsByAtom returns each atom's weights that are not 0.
func weightsByAtom(e *Expansion, classes int) [][]pairWeight {
	atoms, _ := e.Atoms.Dims()
	weights := make([][]pairWeight, atoms)
	for first, second := range pairs.All(classes) {
		output := e.Outputs[pairs.Index(first, second, classes)]
		for j, atom := range output.Atoms {
			if w := output.Weights[j]; w != 0 {
				weights[atom] = append(weights[atom], pairWeight{first: first, second: second, weight: w})
			}
		}
	}
	return weights
}

// commonestClass returns the class that is in most of the pairs. A lone weight goes to
// the class that it favours, as in an SVM.
func commonestClass(weights []pairWeight, classes int) int {
	if len(weights) == 1 && weights[0].weight < 0 {
		return weights[0].second
	}
	counts := make([]int, classes)
	for _, w := range weights {
		counts[w.first]++
		counts[w.second]++
	}
	return slices.Index(counts, slices.Max(counts))
}

// appendCoefficients appends v's weight against each other class than its own.
func (v supportVector) appendCoefficients(coefficients []float64, class, classes int) []float64 {
	left := v.weights
	for column := range classes - 1 {
		other := otherClass(class, column)
		var weight float64
		if len(left) > 0 && left[0].involves(other) {
			weight = left[0].weight
			left = left[1:]
		} else if other < class {
			weight = math.Copysign(0, -1) // as LIBSVM has it for a pair's second class
		}
		coefficients = append(coefficients, weight)
	}
	return coefficients
}
