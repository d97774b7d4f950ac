package compress

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// An origin says whether the full model was trained on some rows. It has bent towards each
// row that it was, so there a small model follows it otherwise than on new ones.
type origin int

const (
	unknownRows  origin = iota
	newRows             // none of them trained it
	trainingRows        // some or all of them did
)

// originOf looks for the full model's atoms in a sample.
func originOf(s *sample, full model.Parts) origin {
	switch e := full.Expansion; {
	case e.Projection != nil:
		return originUnderLayer(s, full)
	case atomsAreRows(e):
		return originAmong(s, rows.Views(e.Atoms), full)
	default:
		return unknownRows
	}
}

// originAmong takes a sample in the space of the atoms. Training rows are atoms in the model's
// own proportion, in whatever order or subset they come. New rows are so only by chance.
func originAmong(s *sample, atoms []data.Row, full model.Parts) origin {
	const (
		coincidences = 5    // matches that prove nothing in a large sample
		rareAtoms    = 20   // new rows that have so many atoms only once also lack some
		negligible   = 0.01 // share of training rows
		tolerable    = 0.05 // share of training rows, if chance can explain them
	)
	// A common row equals an atom wherever it is from, so only the others are evidence.
	witnesses := unrepeated(s.representatives(s.groups))
	found := float64(newRowIndex(atoms).count(witnesses))
	hasEveryAtom := found >= rareAtoms && newRowIndex(s.rows).count(atoms) == len(atoms)
	if hasEveryAtom || isTrainingFile(s.rows, atoms, full.Training.AtomRows) {
		return trainingRows
	}

	explained := 2 * chanceOfRepeat(s, atoms, full.Training.Rows)
	if len(atoms) == 0 || explained >= 1 { // rows of so little variety all look alike
		return unknownRows
	}
	ifTrained := float64(len(witnesses)*len(atoms)) / float64(max(full.Training.Rows, len(s.rows)))
	switch {
	case found > max(explained, negligible)*ifTrained+min(coincidences, ifTrained/4):
		return trainingRows
	case found <= tolerable*ifTrained && wouldShowAtoms(len(witnesses), full):
		return newRows
	default:
		return unknownRows
	}
}

// isTrainingFile reports whether each atom is the row that the model records for it.
func isTrainingFile(rows, atoms []data.Row, atomRows []int) bool {
	for atom, row := range atomRows {
		if row < 0 || row >= len(rows) || !sameRow(rows[row], atoms[atom]) {
			return false
		}
	}
	return len(atomRows) > 1
}

// chanceOfRepeat estimates how often a new row equals one of so many training rows, by how
// often the sample's independent rows equal each other. Copies and equal atoms count too, as
// real tables have some. They count only so far: many mean that a table was repeated.
func chanceOfRepeat(s *sample, atoms []data.Row, trainingRows int) float64 {
	const mostByCopies = 0.125
	repeated := func(rows []data.Row) float64 {
		return float64(len(rows)-len(unrepeated(rows))) / float64(max(len(rows), 1))
	}
	moreRows := float64(max(trainingRows, len(atoms), len(s.rows))) / float64(len(s.rows))
	byChance := moreRows * repeated(s.representatives(s.groups))
	byCopies := max(moreRows*repeated(s.rows), repeated(atoms))
	return max(byChance, min(byCopies, mostByCopies))
}

// wouldShowAtoms reports whether so many of a model's training rows would surely include an atom.
func wouldShowAtoms(rows int, full model.Parts) bool {
	const (
		enough        = 7    // expected atoms, of which none comes once in a thousand times
		lowProportion = 0.05 // for a model that does not record its number of rows
	)
	proportion := lowProportion
	if atoms, _ := full.Expansion.Atoms.Dims(); full.Training.Rows > 0 {
		proportion = float64(atoms) / float64(full.Training.Rows)
	}
	return isSVM(full) && float64(rows)*proportion >= enough
}

// isSVM reports whether a model's atoms are support vectors, as all of a kernel ridge's rows are. An imported
// model may be one that was compressed and exported. Then its weights miss the dual's constraint: to sum
// to zero, or for a novelty detector to be positive.
func isSVM(full model.Parts) bool {
	const rounding = 1e-6
	if method := full.Training.Method; method != "import" {
		return method == "" || method == "ridge"
	}
	return !slices.ContainsFunc(full.Expansion.Outputs, func(o model.Output) bool {
		if full.Task == model.Novelty {
			return slices.ContainsFunc(o.Weights, math.Signbit)
		}
		return math.Abs(floats.Sum(o.Weights)) > rounding*floats.Norm(o.Weights, 1)
	})
}

// atomsAreRows reports whether an expansion's atoms are points of the data's space.
func atomsAreRows(e model.Expansion) bool {
	areSections := e.Feature == model.Section && e.Kernel.Base() != kernel.Precomputed
	return areSections && e.Projection == nil && !atomsAreWeights(e)
}

// atomsAreWeights reports whether e is as a linear model's file has it: with each output's weights as an atom.
func atomsAreWeights(e model.Expansion) bool {
	atoms, _ := e.Atoms.Dims()
	return gram.HasWeights(gram.Map{Feature: e.Feature, Kernel: e.Kernel}, e.Atoms) && atoms == len(e.Outputs)
}
