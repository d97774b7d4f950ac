package tune_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/svm"
	"github.com/kernwright/kernwright/tune"
)

// Twins with a random label are learnt by heart unless they share a fold.
func TestGroupsStopALeak(t *testing.T) {
	rng := testkit.Rand(5)
	x := testkit.Matrix(rng, 50, 5, 1)
	var (
		twins          []int
		labels, groups []string
	)
	for i := range 50 {
		label := fmt.Sprint(rng.IntN(2))
		for range 4 {
			twins, labels, groups = append(twins, i), append(labels, label), append(groups, fmt.Sprint(i))
		}
	}
	d := testkit.Must(data.FromMatrix(x.Select(twins)).WithLabels(labels))
	s := tune.Settings{SVM: svm.Settings{Kernel: testkit.Kernel("gaussian,rate=2,depth=1"), Cost: 10}}
	leaky := search(t, d, s).Best.Mean
	s.Groups = groups
	if honest := search(t, d, s).Best.Mean; leaky < 0.95 || honest > 0.7 {
		t.Errorf("accuracy is %v without groups and %v with them", leaky, honest)
	}
}

// The target is far finer than the rows' typical distance, so the first grid misses it.
func TestTheSearchWidensAndRefines(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow under the race detector")
	}
	rng, x, y := testkit.Rand(6), make([]float64, 150), make([]float64, 150)
	for i := range x {
		x[i] = 1000 * rng.Float64()
		y[i] = math.Sin(x[i]/20) + 0.1*rng.NormFloat64()
	}
	d := testkit.Must(data.FromMatrix(testkit.Must(data.NewDense(150, 1, x))).WithTarget(y))
	s := tune.Settings{SVM: svm.Settings{Scale: data.NoScale}, Depths: []int{0, 3}, Folds: 3}
	var shares []float64
	s.SVM.Progress = func(done float64) { shares = append(shares, done) }
	r := search(t, d, s)
	for _, best := range r.ByDepth {
		for _, step := range [][3]float64{{2, 1, 1}, {0.5, 1, 1}, {1, 2, 1}, {1, 0.5, 1}, {1, 1, 2}, {1, 1, 0.5}} {
			if !slices.ContainsFunc(r.Cells, func(c tune.Cell) bool {
				return c.Depth == best.Depth && c.Rate == best.Rate*step[0] && c.Cost == best.Cost*step[1] && *c.Epsilon == *best.Epsilon*step[2]
			}) {
				t.Errorf("%+v lacks its neighbour %v", best, step)
			}
		}
	}
	if r.Best.Mean > 0.2 || r.ByDepth[0].Rate < 8*r.ByDepth[1].Rate || !slices.IsSorted(shares) || shares[len(shares)-1] != 1 {
		t.Errorf("the best are %+v, after the progress %v", r.ByDepth, shares)
	}
	wantNote(t, r, "depth made no difference beyond the spread between folds")
}

func wantNote(t *testing.T, r tune.Result, part string) {
	t.Helper()
	if !strings.Contains(strings.Join(r.Notes.Strings(), "\n"), part) {
		t.Errorf("no note has %q, among %q", part, r.Notes)
	}
}

func TestAFailingCellDoesNotEndTheSearch(t *testing.T) {
	s := tune.Settings{SVM: svm.Settings{Kernel: testkit.Kernel("linear"), Cost: 1}, Depths: []int{3}, Log2Rate: span(-6, 4, 10)}
	r := search(t, rows(1, 60, 3, 1, 2), s)
	if testkit.WantError(t, r.Cells[1].Err, "overflows"); r.Best.Rate != 0x1p-6 || !math.IsNaN(r.Cells[1].Mean) {
		t.Errorf("got %+v", r.Cells)
	}
	wantNote(t, r, "warning: 1 of 2 cells failed")
	s.Log2Rate.Low = 4
	_, _, err := tune.Search(t.Context(), rows(1, 60, 3, 1, 2), s)
	testkit.WantError(t, err, "every cell failed", "overflows")
}

func TestRareClasses(t *testing.T) {
	labels := slices.Repeat([]string{"common"}, 40)
	labels[7] = "rare"
	d := testkit.Must(rows(1, 40, 2, 1, 2).WithLabels(labels))
	r := search(t, d, tune.Settings{Depths: []int{0}})
	wantNote(t, r, `class "rare" is rarer than the folds: it has only 1 of the 5`)
	if r.Metric != tune.BalancedAccuracy {
		t.Errorf("the metric is %v", r.Metric)
	}
	_, _, err := tune.Search(t.Context(), d, tune.Settings{Metric: tune.AUC})
	testkit.WantError(t, err, `class "rare"`, "fewer folds")
}

func TestBadSettings(t *testing.T) {
	d := rows(1, 20, 2, 1, 2)
	for want, s := range map[string]tune.Settings{
		"3:1 is empty":          {Log2Rate: span(3, 1, 0)},
		"must lie between":      {Log2Cost: span(0, math.NaN(), 0)},
		"more than 1000 values": {Log2Cost: span(0, 1, 1e-300)},
		"both fixed":            {Log2Cost: span(0, 1, 0), SVM: svm.Settings{Cost: 2}},
		"depths is empty":       {Depths: []int{}},
		"largest depth":         {Depths: []int{5}},
		"2 folds or more":       {Folds: 1},
		"20 rows cannot make":   {Folds: 21},
		"choose one way":        {Folds: 2, Validation: d},
		"are given for 3":       {FoldOf: cycle(3, 2)},
		"only one fold":         {FoldOf: cycle(20, 2), OuterFolds: 2},
		"1 groups":              {Groups: make([]string, 20)},
		"does not suit":         {Metric: tune.RMSE},
		"drop Log2Epsilon":      {Log2Epsilon: span(0, 1, 0)},
		"the model takes 2":     {Validation: rows(1, 20, 3, 1, 2)},
	} {
		_, _, err := tune.Search(t.Context(), d, s)
		testkit.WantError(t, err, want)
	}
	_, _, err := tune.Search(t.Context(), nil, tune.Settings{})
	testkit.WantError(t, err, "no rows")
}

func TestFoldsThatMissAClassGetAWarning(t *testing.T) {
	labels := slices.Repeat([]string{"common"}, 40)
	labels[0], labels[4], labels[8], labels[12] = "rare", "rare", "rare", "rare"
	d := testkit.Must(rows(1, 40, 2, 1, 2).WithLabels(labels))
	s := tune.Settings{SVM: svm.Settings{Kernel: testkit.Kernel("gaussian,rate=1,depth=1"), Cost: 1}, FoldOf: cycle(40, 4)}
	r := search(t, d, s)
	wantNote(t, r, `one fold holds every row of class "rare"`)
	wantNote(t, r, "3 of the 4 folds lack a class")
	s.FoldOf = cycle(40, 3)
	if notes := search(t, d, s).Notes; strings.Contains(strings.Join(notes.Strings(), "\n"), "warning") {
		t.Errorf("folds with every class got %q", notes)
	}
}
