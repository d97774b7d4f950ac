package tune_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
	"github.com/kernwright/kernwright/tune"
)

func TestCellsEqualSeparateRuns(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow under the race detector")
	}
	poly := testkit.Kernel("poly,degree=2,offset=0.5")
	backwards := []string{"f", "e", "none", "d", "c", "b", "a"}
	classWeights := map[string]float64{"b": 4}
	for name, c := range map[string]struct {
		d       *data.Dataset
		svm     svm.Settings
		metric  tune.Metric
		epsilon *tune.Range
	}{
		"table":    {d: table(), svm: svm.Settings{Scale: data.MinMax}, epsilon: span(0, 3, 3)},
		"unscaled": {d: table(), svm: svm.Settings{Scale: data.NoScale}, metric: tune.MAE},
		"novelty":  {d: outliers(), svm: svm.Settings{Task: model.Novelty, Nu: 0.2}, metric: tune.F1},

		"sparse":       {d: rows(1, 90, 60, 0.1, 0), svm: svm.Settings{Kernel: testkit.Kernel("l1")}},
		"two classes":  {d: rows(2, 90, 3, 1, 2), svm: svm.Settings{Balanced: true, Positive: "a"}, metric: tune.F1},
		"weighted":     {d: rows(2, 90, 3, 1, 2), svm: svm.Settings{ClassWeights: classWeights}, metric: tune.Accuracy},
		"auc":          {d: rows(3, 90, 3, 1, 3), svm: svm.Settings{Kernel: testkit.Kernel("l2")}, metric: tune.AUC},
		"tied votes":   {d: rows(4, 120, 4, 1, 6), metric: tune.BalancedAccuracy},
		"tied, fixed":  {d: rows(4, 120, 4, 1, 6), svm: svm.Settings{Classes: backwards}, metric: tune.Accuracy},
		"wide":         {d: rows(5, 120, 70, 1, 4), svm: svm.Settings{Scale: data.NoScale}, metric: tune.AUC},
		"wide, scaled": {d: rows(6, 90, 70, 1, 0), svm: svm.Settings{Tolerance: 1e-4}},
		"nu-SVC":       {d: rows(8, 90, 70, 1, 3), svm: svm.Settings{Nu: 0.3, Scale: data.NoScale}, metric: tune.AUC},
		"nu-SVR":       {d: rows(9, 90, 3, 1, 0), svm: svm.Settings{Nu: 0.4}},
		"poly":         {d: rows(7, 90, 70, 1, 0), svm: svm.Settings{Kernel: poly, Scale: data.NoScale}},
	} {
		t.Run(name, func(t *testing.T) {
			s := tune.Settings{
				SVM:         c.svm,
				Metric:      c.metric,
				Depths:      []int{0, 2},
				Log2Rate:    span(-4, -2, 2),
				Log2Epsilon: c.epsilon,
				FoldOf:      cycle(c.d.Len(), 3),
			}
			if c.svm.Nu == 0 || name == "nu-SVR" {
				s.Log2Cost = span(0, 3, 3)
			}
			s.SVM.Tolerance = cmp.Or(s.SVM.Tolerance, 1e-7)
			checkCells(t, c.d, s)
		})
	}
}

func checkCells(t *testing.T, d *data.Dataset, s tune.Settings) {
	t.Helper()
	r := search(t, d, s)
	for _, cell := range r.Cells {
		beatsBest := cell.Mean != r.Best.Mean && (cell.Mean < r.Best.Mean) == r.Metric.LowerIsBetter()
		if cell.Err != nil || !cell.Converged || beatsBest {
			t.Fatalf("%+v, with the best %+v", cell, r.Best)
		}
		for f := range 3 {
			rest, held := parts(d, s.FoldOf, f)
			want := separately(t, s.SVM, cell, r.Metric, rest, held)
			tolerance := 10 * s.SVM.Tolerance * max(want, 1)
			testkit.Near(t, fmt.Sprintf("%+v in fold %d", cell, f), cell.Scores[f], want, tolerance)
		}
	}
}

func TestValidationRowsAndTheRefittedModel(t *testing.T) {
	d, test := rows(1, 100, 3, 1, 0), rows(2, 50, 3, 1, 0)
	var shares []float64
	s := tune.Settings{
		SVM:         svm.Settings{Cost: 10, Tolerance: 1e-6},
		Depths:      []int{1},
		Log2Rate:    span(-3, -1, 0.5),
		Validation:  test,
		Predictions: true,
	}
	s.SVM.Progress = func(done float64) { shares = append(shares, done) }
	m, r, err := tune.Search(t.Context(), d, s)
	if err != nil || len(r.Cells) != 5 || len(r.Predictions) != 50 || r.Best.Cost != 10 || r.Best.Std != 0 {
		t.Fatalf("%v with %+v", err, r)
	}
	if r.Training.Status != svm.Converged || r.Training.Steps == 0 {
		t.Errorf("the refit gave %+v", r.Training)
	}
	if !slices.IsSorted(shares) || slices.Index(shares, 1) != len(shares)-1 {
		t.Errorf("progress went %v", shares)
	}
	for _, cell := range r.Cells {
		testkit.Near(t, "cell", cell.Mean, separately(t, s.SVM, cell, tune.RMSE, d, test), 1e-5)
	}
	refitted := testkit.Must(m.Evaluate(t.Context(), test, model.PredictOptions{}))
	testkit.Near(t, "refitted", refitted.Regression.RMSE, r.Best.Mean, 1e-5)
}

func TestWideValidationRowsShareTheDistances(t *testing.T) {
	for classes, metric := range map[int]tune.Metric{0: tune.RMSE, 2: tune.F1, 4: tune.Accuracy} {
		d := rows(1, 80, 70, 1, classes)
		test := rows(2, 60, 70, 1, classes+classes/4) // at 4, with an unseen label
		s := tune.Settings{
			SVM:        svm.Settings{Cost: 2, Tolerance: 1e-4},
			Depths:     []int{0, 3},
			Log2Rate:   span(-12, -9, 3),
			Validation: test,
			Metric:     metric,
		}
		for _, cell := range search(t, d, s).Cells {
			want := separately(t, s.SVM, cell, metric, d, test)
			testkit.Near(t, fmt.Sprintf("%d classes, %+v", classes, cell), cell.Mean, want, 1e-3)
		}
	}
}

func TestAPrecomputedKernelScoresAsItsRowsDo(t *testing.T) {
	x := testkit.Matrix(testkit.Rand(1), 60, 3, 1)
	y := testkit.Wave(testkit.Rand(2), x, 0.1)
	k := testkit.Kernel("gaussian,rate=0.5")
	square := testkit.Must(data.NewDense(60, 60, slices.Concat(testkit.Gram(k, x)...)))
	s := tune.Settings{SVM: svm.Settings{Kernel: k, Scale: data.NoScale, Tolerance: 1e-7}, Log2Cost: span(0, 2, 2)}
	want := search(t, testkit.Must(data.FromMatrix(x).WithTarget(y)), s).Cells
	s.SVM.Kernel = testkit.Kernel("precomputed,rate=1")
	got := search(t, testkit.Must(data.FromMatrix(square).WithTarget(y)), s).Cells
	for i := range 8 {
		testkit.Near(t, fmt.Sprintf("%+v", got[i]), got[i].Mean, want[i].Mean, 1e-5)
	}
}

func TestPredictionsAreThoseThatWereScored(t *testing.T) {
	const leftOut = 4
	weights := slices.Repeat([]float64{1}, 90)
	weights[leftOut] = 0
	all := rows(1, 90, 3, 1, 0)
	y := testkit.Must(testkit.Must(all.Target()).Numbers())
	d := testkit.Must(all.WithWeights(weights))
	r := search(t, d, tune.Settings{Depths: []int{0, 1}, FoldOf: cycle(90, 3), Predictions: true})
	var squares, counts [3]float64
	for row, p := range r.Predictions {
		if math.IsNaN(p.Value) != (row == leftOut) {
			t.Fatalf("row %d has %v", row, p.Value)
		}
		if row != leftOut {
			squares[row%3] += (p.Value - y[row]) * (p.Value - y[row])
			counts[row%3]++
		}
	}
	for f := range squares {
		testkit.Near(t, "RMSE", math.Sqrt(squares[f]/counts[f]), r.Best.Scores[f], 1e-12)
	}
}

// The user's folds stay whole, so as many outer folds are those very folds.
func TestOuterFoldsEqualSearchesWithoutThem(t *testing.T) {
	d := rows(3, 90, 3, 1, 0)
	s := tune.Settings{
		SVM:      svm.Settings{Tolerance: 1e-6},
		Depths:   []int{0, 3},
		Log2Rate: span(-6, 0, 2),
		Log2Cost: span(0, 4, 4),
		FoldOf:   cycle(60, 2),
	}
	var want, got []float64
	for f := range 3 {
		rest, held := parts(d, cycle(90, 3), f)
		want = append(want, separately(t, s.SVM, search(t, rest, s).Best, tune.RMSE, rest, held))
	}
	s.FoldOf = cycle(90, 3)
	s.OuterFolds = 3
	outer := search(t, d, s).Outer
	for _, c := range outer.Cells {
		got = append(got, c.Mean)
	}
	slices.Sort(want)
	slices.Sort(got)
	for f := range want {
		testkit.Near(t, "outer score", got[f], want[f], 1e-5)
	}
	testkit.Near(t, "mean", outer.Mean, (want[0]+want[1]+want[2])/3, 1e-5)
}
