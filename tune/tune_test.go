package tune_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
	"github.com/kernwright/kernwright/tune"
)

func span(low, high, step float64) *tune.Range { return &tune.Range{Low: low, High: high, Step: step} }

// rows returns random rows, with a number to predict or else one of so many classes.
func rows(seed uint64, n, columns int, fill float64, classes int) *data.Dataset {
	rng := testkit.Rand(seed)
	x := testkit.Matrix(rng, n, columns, fill)
	y := testkit.Wave(rng, x, 0.2)
	if classes == 0 {
		return testkit.Must(data.FromMatrix(x).WithTarget(y))
	}
	labels := make([]string, n)
	for i, v := range y {
		labels[i] = string(rune('a' + min(max(int((v+1)/2*float64(classes)), 0), classes-1)))
	}
	return testkit.Must(data.FromMatrix(x).WithLabels(labels))
}

// table returns a table with categories, missing cells, an outlier and weights.
func table() *data.Dataset {
	rng, text := testkit.Rand(2), "size,colour,w,y\n"
	for i := range 90 {
		size, colour := rng.NormFloat64()+30*float64(i/89), rng.IntN(3)
		cell := fmt.Sprint(size)
		if i%7 == 0 {
			cell = ""
		}
		text += fmt.Sprintf("%s,c%d,%d,%v\n", cell, colour, 1+i%2, 100*math.Sin(size)+50*float64(colour))
	}
	return testkit.Must(data.Read(strings.NewReader(text), "t.csv", data.ReadOptions{WeightColumn: "w"}))
}

// outliers returns rows labelled 1, or -1 if they are far out.
func outliers() *data.Dataset {
	x := testkit.Matrix(testkit.Rand(3), 90, 2, 1)
	y := make([]float64, 90)
	for i, row := range testkit.Rows(x) {
		y[i] = math.Copysign(1, 1.3-math.Hypot(row[0], row[1]))
	}
	return testkit.Must(data.FromMatrix(x).WithTarget(y))
}

func cycle(n, folds int) []int {
	of := make([]int, n)
	for i := range of {
		of[i] = i % folds
	}
	return of
}

func search(t *testing.T, d *data.Dataset, s tune.Settings) tune.Result {
	t.Helper()
	s.NoRefit = true
	_, r, err := tune.Search(t.Context(), d, s)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// parts returns the rows of d outside fold f, and those in it.
func parts(d *data.Dataset, of []int, f int) (rest, held *data.Dataset) {
	lists := map[bool][]int{}
	for row, fold := range of {
		lists[fold == f] = append(lists[fold == f], row)
	}
	return testkit.Must(d.Select(lists[false])), testkit.Must(d.Select(lists[true]))
}

// separately trains a cell from nothing, and scores it.
func separately(t *testing.T, s svm.Settings, c tune.Cell, metric tune.Metric, train, test *data.Dataset) float64 {
	t.Helper()
	s.Kernel, s.Cost, s.Epsilon = testkit.Must(testkit.Must(s.Kernel.WithDepth(c.Depth)).WithRate(c.Rate)), c.Cost, c.Epsilon
	m, _, err := svm.Train(t.Context(), train, s)
	if err != nil {
		t.Fatal(err)
	}
	e := testkit.Must(m.Evaluate(t.Context(), test, model.PredictOptions{}))
	if e.Regression != nil {
		return map[tune.Metric]float64{tune.RMSE: e.Regression.RMSE, tune.MAE: e.Regression.MAE}[metric]
	}
	return map[tune.Metric]float64{
		tune.Accuracy: e.Classification.Accuracy, tune.BalancedAccuracy: e.Classification.BalancedAccuracy, tune.F1: e.F1, tune.AUC: *e.AUC,
	}[metric]
}

func TestCellsEqualSeparateRuns(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow under the race detector")
	}
	for name, c := range map[string]struct {
		d *data.Dataset
		s tune.Settings
	}{
		"table":        {table(), tune.Settings{SVM: svm.Settings{Scale: data.MinMax}, Log2Epsilon: span(0, 3, 3)}},
		"unscaled":     {table(), tune.Settings{SVM: svm.Settings{Scale: data.NoScale}, Metric: tune.MAE}},
		"sparse":       {rows(1, 90, 60, 0.1, 0), tune.Settings{SVM: svm.Settings{Kernel: testkit.Kernel("l1")}}},
		"two classes":  {rows(2, 90, 3, 1, 2), tune.Settings{SVM: svm.Settings{Balanced: true, Positive: "a"}, Metric: tune.F1}},
		"auc":          {rows(3, 90, 3, 1, 3), tune.Settings{SVM: svm.Settings{Kernel: testkit.Kernel("l2")}, Metric: tune.AUC}},
		"tied votes":   {rows(4, 120, 4, 1, 6), tune.Settings{Metric: tune.BalancedAccuracy}},
		"wide":         {rows(5, 120, 70, 1, 4), tune.Settings{SVM: svm.Settings{Scale: data.NoScale}, Metric: tune.AUC}},
		"wide, scaled": {rows(6, 90, 70, 1, 0), tune.Settings{SVM: svm.Settings{Tolerance: 1e-4}}},
		"nu-SVC":       {rows(8, 90, 70, 1, 3), tune.Settings{SVM: svm.Settings{Nu: 0.3, Scale: data.NoScale}, Metric: tune.AUC}},
		"nu-SVR":       {rows(9, 90, 3, 1, 0), tune.Settings{SVM: svm.Settings{Nu: 0.4}}},
		"novelty":      {outliers(), tune.Settings{SVM: svm.Settings{Task: model.Novelty, Nu: 0.2}, Metric: tune.F1}},
		"poly":         {rows(7, 90, 70, 1, 0), tune.Settings{SVM: svm.Settings{Kernel: testkit.Kernel("poly,degree=2,offset=0.5"), Scale: data.NoScale}}},
	} {
		t.Run(name, func(t *testing.T) {
			s := c.s
			s.Depths, s.Log2Rate, s.Log2Cost, s.FoldOf = []int{0, 2}, span(-4, -2, 2), span(0, 3, 3), cycle(c.d.Len(), 3)
			if s.SVM.Nu != 0 && s.Metric != tune.AutoMetric {
				s.Log2Cost = nil
			}
			if s.SVM.Tolerance == 0 {
				s.SVM.Tolerance = 1e-7
			}
			checkCells(t, c.d, s)
		})
	}
}

func checkCells(t *testing.T, d *data.Dataset, s tune.Settings) {
	t.Helper()
	r := search(t, d, s)
	for _, cell := range r.Cells {
		if cell.Err != nil || !cell.Converged || cell.Mean != r.Best.Mean && (cell.Mean < r.Best.Mean) == r.Metric.LowerIsBetter() {
			t.Fatalf("%+v, with the best %+v", cell, r.Best)
		}
		for f := range 3 {
			rest, held := parts(d, s.FoldOf, f)
			want := separately(t, s.SVM, cell, r.Metric, rest, held)
			testkit.Near(t, fmt.Sprintf("%+v in fold %d", cell, f), cell.Scores[f], want, 10*s.SVM.Tolerance*max(want, 1))
		}
	}
}

func TestValidationRowsAndTheRefittedModel(t *testing.T) {
	d, test := rows(1, 100, 3, 1, 0), rows(2, 50, 3, 1, 0)
	s := tune.Settings{SVM: svm.Settings{Cost: 10, Tolerance: 1e-6}, Depths: []int{1}, Log2Rate: span(-3, -1, 0.5), Validation: test, Predictions: true}
	m, r, err := tune.Search(t.Context(), d, s)
	if err != nil || len(r.Cells) != 5 || len(r.Predictions) != 50 || r.Best.Cost != 10 || r.Best.Std != 0 {
		t.Fatalf("%v with %+v", err, r)
	}
	for _, cell := range r.Cells {
		testkit.Near(t, "cell", cell.Mean, separately(t, s.SVM, cell, tune.RMSE, d, test), 1e-5)
	}
	testkit.Near(t, "refitted", testkit.Must(m.Evaluate(t.Context(), test, model.PredictOptions{})).Regression.RMSE, r.Best.Mean, 1e-5)
}

func TestWideValidationRowsShareTheDistances(t *testing.T) {
	for classes, metric := range map[int]tune.Metric{0: tune.RMSE, 2: tune.F1, 4: tune.Accuracy} {
		d, test := rows(1, 80, 70, 1, classes), rows(2, 60, 70, 1, classes+classes/4) // at 4, with an unseen label
		s := tune.Settings{SVM: svm.Settings{Cost: 2, Tolerance: 1e-4}, Depths: []int{0, 3}, Log2Rate: span(-12, -9, 3), Validation: test, Metric: metric}
		for _, cell := range search(t, d, s).Cells {
			testkit.Near(t, fmt.Sprintf("%d classes, %+v", classes, cell), cell.Mean, separately(t, s.SVM, cell, metric, d, test), 1e-3)
		}
	}
}

func TestAPrecomputedKernelScoresAsItsRowsDo(t *testing.T) {
	x := testkit.Matrix(testkit.Rand(1), 60, 3, 1)
	y, k := testkit.Wave(testkit.Rand(2), x, 0.1), testkit.Kernel("gaussian,rate=0.5")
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
	weights := slices.Repeat([]float64{1}, 90)
	weights[4] = 0
	all := rows(1, 90, 3, 1, 0)
	y, d := testkit.Must(testkit.Must(all.Target()).Numbers()), testkit.Must(all.WithWeights(weights))
	r := search(t, d, tune.Settings{Depths: []int{0, 1}, FoldOf: cycle(90, 3), Predictions: true})
	var squares, counts [3]float64
	for row, p := range r.Predictions {
		if math.IsNaN(p.Value) != (row == 4) {
			t.Fatalf("row %d has %v", row, p.Value)
		} else if row != 4 {
			squares[row%3], counts[row%3] = squares[row%3]+(p.Value-y[row])*(p.Value-y[row]), counts[row%3]+1
		}
	}
	for f, score := range r.Best.Scores {
		testkit.Near(t, "RMSE", math.Sqrt(squares[f]/counts[f]), score, 1e-12)
	}
}

// A fold file's folds stay whole, so as many outer folds are those very folds.
func TestOuterFoldsEqualSearchesWithoutThem(t *testing.T) {
	d := rows(3, 90, 3, 1, 0)
	s := tune.Settings{SVM: svm.Settings{Tolerance: 1e-6}, Depths: []int{0, 3}, Log2Rate: span(-6, 0, 2), Log2Cost: span(0, 4, 4)}
	var want, got []float64
	for f := range 3 {
		rest, held := parts(d, cycle(90, 3), f)
		s.FoldOf = cycle(60, 2)
		want = append(want, separately(t, s.SVM, search(t, rest, s).Best, tune.RMSE, rest, held))
	}
	s.FoldOf, s.OuterFolds = cycle(90, 3), 3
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
