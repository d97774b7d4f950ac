package tune_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
	"github.com/kernwright/kernwright/tune"
)

// Near twins with a random label are learnt by heart unless they share a fold.
func TestGroupsStopALeak(t *testing.T) {
	rng := testkit.Rand(5)
	x := testkit.Matrix(rng, 50, 5, 1)
	var (
		twins          []int
		labels, groups []string
	)
	for i := range 50 {
		label := fmt.Sprint(rng.IntN(2) == 0)
		for range 4 {
			twins = append(twins, i)
			labels = append(labels, label)
			groups = append(groups, fmt.Sprint(i))
		}
	}
	values := slices.Concat(testkit.Rows(x.Select(twins))...)
	for i := range values {
		values[i] += 0.01 * rng.NormFloat64()
	}
	d := testkit.Must(data.FromMatrix(testkit.Must(data.NewDense(len(twins), 5, values))).WithLabels(labels))
	s := tune.Settings{SVM: svm.Settings{Kernel: testkit.Kernel("gaussian,rate=2,depth=1"), Cost: 10}}
	leaky := search(t, d, s).Best.Mean
	s.Groups = groups
	if honest := search(t, d, s).Best.Mean; leaky < 0.95 || honest > 0.7 {
		t.Errorf("accuracy is %v without groups and %v with them", leaky, honest)
	}

	s.SVM.Probability = true
	m, _, err := tune.Search(t.Context(), d, s)
	calibrated := testkit.Must(testkit.Must(m, err).WithProbabilities())
	e := testkit.Must(calibrated.Evaluate(t.Context(), tosses(6, 500, 1, 0), model.PredictOptions{}))
	testkit.Near(t, "log loss on fresh coin tosses", *e.LogLoss, math.Ln2, 0.1)
}

// The target is far finer than the rows' typical distance, so the first grid misses it.
func TestTheSearchWidensAndRefines(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow under the race detector")
	}
	rng := testkit.Rand(6)
	x, y := make([]float64, 150), make([]float64, 150)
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
				sameKernel := c.Depth == best.Depth && c.Rate == best.Rate*step[0]
				return sameKernel && c.Cost == best.Cost*step[1] && *c.Epsilon == *best.Epsilon*step[2]
			}) {
				t.Errorf("%+v lacks its neighbour %v", best, step)
			}
		}
	}
	if r.Best.Mean > 0.2 || r.ByDepth[0].Rate < 8*r.ByDepth[1].Rate {
		t.Errorf("the best are %+v", r.ByDepth)
	}
	if !slices.IsSorted(shares) || shares[len(shares)-1] != 1 {
		t.Errorf("progress went %v", shares)
	}
	note := wantNote(t, r, "depth made no difference beyond the spread between folds")
	if note.About != diag.Depth {
		t.Errorf("the note is about %q", note.About)
	}
}

func TestAFailingCellDoesNotEndTheSearch(t *testing.T) {
	d := rows(1, 60, 3, 1, 2)
	s := tune.Settings{
		SVM:      svm.Settings{Kernel: testkit.Kernel("linear"), Cost: 1},
		Depths:   []int{3},
		Log2Rate: span(-6, 4, 10),
		Work:     t.TempDir(),
	}
	r := search(t, d, s)
	testkit.WantError(t, r.Cells[1].Err, "overflows")
	if r.Best.Rate != 0x1p-6 || !math.IsNaN(r.Cells[1].Mean) {
		t.Errorf("got %+v", r.Cells)
	}
	note := wantNote(t, r, "warning: 1 of 2 cells failed")
	if !slices.Contains(note.Settings(), diag.Scale.To("minmax")) {
		t.Errorf("the note names the settings %v", note.Settings())
	}

	// The folder's text may reach any front end, so it has none of Go's names.
	stored := search(t, d, s).Cells[1].Err
	testkit.WantError(t, stored, "overflows on this row, the longest; lower the rate, offset, degree or depth")

	s.Work = ""
	s.Log2Rate.Low = 4
	_, _, err := tune.Search(t.Context(), d, s)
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

func TestAClassInOneFoldGetsAWarning(t *testing.T) {
	labels := slices.Repeat([]string{"common"}, 40)
	for _, row := range []int{0, 4, 8, 12} {
		labels[row] = "rare"
	}
	d := testkit.Must(rows(1, 40, 2, 1, 2).WithLabels(labels))
	k := testkit.Kernel("gaussian,rate=1,depth=1")
	s := tune.Settings{SVM: svm.Settings{Kernel: k, Cost: 1}, FoldOf: cycle(40, 4)}
	r := search(t, d, s)
	wantNote(t, r, `one fold holds every row of class "rare"`)
	s.FoldOf = cycle(40, 3)
	wantNoWarning(t, search(t, d, s))
}

func TestAFixedClassWithoutRowsIsNotRare(t *testing.T) {
	d := rows(1, 60, 2, 1, 2)
	classes := []string{"b", "none", "a"}
	s := tune.Settings{SVM: svm.Settings{Kernel: testkit.Kernel("gaussian,rate=1,depth=1"), Cost: 1}}
	s.FoldOf = cycle(60, 5)
	want := search(t, d, s)
	s.SVM.Classes = classes
	m, r, err := tune.Search(t.Context(), d, s)
	if err != nil {
		t.Fatal(err)
	}
	wantNoWarning(t, r)
	if r.Metric != tune.Accuracy || !slices.Equal(m.Parts().Labels, classes) {
		t.Errorf("the metric is %v, and the labels are %q", r.Metric, m.Parts().Labels)
	}
	if !slices.Equal(r.Best.Scores, want.Best.Scores) {
		t.Errorf("the scores are %v, and %v without the class", r.Best.Scores, want.Best.Scores)
	}
}
