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
	atom  int
	pairs []classPair // in which it has a weight, in order
}

type classPair struct{ first, second int32 }

func (p classPair) involves(class int) bool { return int(p.first) == class || int(p.second) == class }

// weightOf returns the weight that an atom has in the output of a pair of so many classes.
func (e *Expansion) weightOf(atom int, p classPair, classes int) float64 {
	output := e.output(pairs.Index(int(p.first), int(p.second), classes))
	at, _ := slices.BinarySearch(output.Atoms, int32(atom))
	return output.Weights[at]
}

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
	for atom, left := range pairsByAtom(e, classes) {
		for len(left) > 0 {
			class := commonestClass(left, classes)
			if len(left) == 1 && e.weightOf(atom, left[0], classes) < 0 {
				class = int(left[0].second) // which a lone weight favours, as in an SVM
			}
			own, rest := splitPairs(left, class)
			byClass[class] = append(byClass[class], supportVector{atom: atom, pairs: own})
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

// pairsByAtom returns the pairs in which each atom has a weight that is not 0.
func pairsByAtom(e *Expansion, classes int) [][]classPair {
	atoms, _ := e.Atoms.Dims()
	counts := make([]int, atoms)
	for _, atom := range e.packed().Atoms {
		counts[atom]++
	}
	byAtom := make([][]classPair, atoms)
	for atom, count := range counts {
		byAtom[atom] = make([]classPair, 0, count)
	}
	for first, second := range pairs.All(classes) {
		output := e.output(pairs.Index(first, second, classes))
		for j, atom := range output.Atoms {
			if output.Weights[j] != 0 {
				byAtom[atom] = append(byAtom[atom], classPair{first: int32(first), second: int32(second)})
			}
		}
	}
	return byAtom
}

// splitPairs returns the pairs that involve a class, in the memory of them all, and the rest.
func splitPairs(all []classPair, class int) (own, rest []classPair) {
	own = all[:0]
	for _, p := range all {
		if p.involves(class) {
			own = append(own, p)
		} else {
			rest = append(rest, p)
		}
	}
	return own, rest
}

// commonestClass returns the class that is in most of the pairs.
func commonestClass(all []classPair, classes int) int {
	counts := make([]int, classes)
	for _, p := range all {
		counts[p.first]++
		counts[p.second]++
	}
	return slices.Index(counts, slices.Max(counts))
}

// appendCoefficients appends v's weight against each other class than its own.
func (v supportVector) appendCoefficients(coefficients []float64, e *Expansion, class, classes int) []float64 {
	left := v.pairs
	for column := range classes - 1 {
		other := otherClass(class, column)
		var weight float64
		if len(left) > 0 && left[0].involves(other) {
			weight = e.weightOf(v.atom, left[0], classes)
			left = left[1:]
		} else if other < class {
			weight = math.Copysign(0, -1) // as LIBSVM has it for a pair's second class
		}
		coefficients = append(coefficients, weight)
	}
	return coefficients
}
