package tune_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/learn/split"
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
		class := min(max(int((v+1)/2*float64(classes)), 0), classes-1)
		labels[i] = string(rune('a' + class))
	}
	return testkit.Must(data.FromMatrix(x).WithLabels(labels))
}

// table returns a table with categories, missing cells, an outlier and weights.
func table() *data.Dataset {
	rng := testkit.Rand(2)
	var text bytes.Buffer
	text.WriteString("size,colour,w,y\n")
	for i := range 90 {
		size := rng.NormFloat64() + 30*float64(i/89)
		colour := rng.IntN(3)
		cell := fmt.Sprint(size)
		if i%7 == 0 {
			cell = ""
		}
		fmt.Fprintf(&text, "%s,c%d,%d,%v\n", cell, colour, 1+i%2, 100*math.Sin(size)+50*float64(colour))
	}
	return testkit.Must(data.Read(&text, "t.csv", data.ReadOptions{WeightColumn: "w"}))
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

// cycle puts n rows in the folds by turns.
func cycle(n, folds int) []int {
	foldOf := make([]int, n)
	for i := range foldOf {
		foldOf[i] = i % folds
	}
	return foldOf
}

// search runs a search without a refit.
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
func parts(d *data.Dataset, foldOf []int, f int) (rest, held *data.Dataset) {
	restRows, heldRows := split.Rows(foldOf, f)
	return testkit.Must(d.Select(restRows)), testkit.Must(d.Select(heldRows))
}

// separately trains a cell from nothing, and scores it.
func separately(t *testing.T, s svm.Settings, c tune.Cell, metric tune.Metric, train, test *data.Dataset) float64 {
	t.Helper()
	if !s.Kernel.Given() {
		s.Kernel = testkit.Kernel(c.Base.String())
	}
	s.Kernel = testkit.Must(testkit.Must(s.Kernel.WithDepth(c.Depth)).WithRate(c.Rate))
	s.Cost = c.Cost
	s.Epsilon = c.Epsilon
	m, _, err := svm.Train(t.Context(), train, s)
	if err != nil {
		t.Fatal(err)
	}
	e := testkit.Must(m.Evaluate(t.Context(), test, model.PredictOptions{}))
	switch metric {
	case tune.RMSE:
		return e.Regression.RMSE
	case tune.MAE:
		return e.Regression.MAE
	case tune.Accuracy:
		return e.Classification.Accuracy
	case tune.BalancedAccuracy:
		return e.Classification.BalancedAccuracy
	case tune.F1:
		return e.F1
	default:
		return *e.AUC
	}
}

// wantNote returns the first note that has the given text.
func wantNote(t *testing.T, r tune.Result, part string) diag.Note {
	t.Helper()
	at := slices.IndexFunc(r.Notes, func(note diag.Note) bool { return strings.Contains(note.String(), part) })
	if at < 0 {
		t.Fatalf("no note has %q, among %q", part, r.Notes)
	}
	return r.Notes[at]
}

func wantNoWarning(t *testing.T, r tune.Result) {
	t.Helper()
	if slices.ContainsFunc(r.Notes, func(note diag.Note) bool { return note.Warning }) {
		t.Errorf("the notes are %q", r.Notes)
	}
}
