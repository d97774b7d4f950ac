package split

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// draw returns n numbers below limit.
func draw(rng *rand.Rand, n, limit int) []int {
	values := make([]int, n)
	for i := range values {
		values[i] = rng.IntN(limit)
	}
	return values
}

// unevenness returns how far apart the folds' counts of the chosen rows are.
func unevenness(fold []int, folds int, chosen func(row int) bool) int {
	counts := make([]int, folds)
	for row, f := range fold {
		if chosen(row) {
			counts[f]++
		}
	}
	return slices.Max(counts) - slices.Min(counts)
}

func TestStratifiedFoldsAreEven(t *testing.T) {
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 0))
		class := draw(rng, 1+rng.IntN(200), 4)
		folds := 2 + rng.IntN(6)
		fold := Stratified(class, folds, seed)
		for c := -1; c <= 3; c++ {
			if unevenness(fold, folds, func(row int) bool { return c < 0 || class[row] == c }) > 1 {
				t.Fatalf("class %d is uneven in %v", c, fold)
			}
		}
	}
}

func TestGroupsStayWholeAndFillEveryFold(t *testing.T) {
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 0))
		group, names := Number(draw(rng, 1+rng.IntN(200), 30))
		class := draw(rng, len(group), 4)
		folds := 1 + rng.IntN(len(names))
		fold := Grouped(class, group, folds, 1)
		for row, g := range group {
			if fold[row] != fold[slices.Index(group, g)] {
				t.Fatalf("group %d is cut", g)
			}
		}
		if _, used := Number(fold); len(used) != folds {
			t.Fatalf("only the folds %v of %d are used", used, folds)
		}
	}
}

func TestGroupsSpreadARareClass(t *testing.T) {
	class, group := make([]int, 500), make([]int, 500)
	for row := range class {
		group[row] = row / 10
		if row < 50 {
			class[row] = 1
		}
	}
	for seed := range uint64(20) {
		fold := Grouped(class, group, 5, seed)
		for c := range 2 {
			if unevenness(fold, 5, func(row int) bool { return class[row] == c }) != 0 {
				t.Fatalf("seed %d: class %d is uneven", seed, c)
			}
		}
	}
}
