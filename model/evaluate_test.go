package model_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
)

// yesAboveFive has its boundary at 5 under a linear kernel.
const yesAboveFive = "x,y\n1,no\n2,no\n3,no\n7,yes\n8,yes\n"

func TestEvaluateWithEitherClassPositive(t *testing.T) {
	m := trained(t, read(yesAboveFive), "linear")
	test := read("y,x\nno,0\nno,6.5\nno,4\nyes,6\nyes,9\nmaybe,1\n")
	for positive, f1 := range map[string]float64{"yes": 0.8, "no": 4.0 / 6} {
		chosen := testkit.Must(m.WithPositive(positive))
		e := testkit.Must(chosen.Evaluate(t.Context(), test, model.PredictOptions{}))
		testkit.Near(t, "F1", e.F1, f1, 1e-15)
		testkit.Near(t, "AUC", *e.AUC, 5.0/6, 1e-15)
		if got := fmt.Sprint(e.Classification.Confusion); got != "[[2 1 0] [0 2 0] [1 0 0]]" {
			t.Errorf("the confusion matrix is %s", got)
		}
		if !strings.Contains(e.Notes[0].String(), `"maybe"`) {
			t.Errorf("the notes are %v", e.Notes)
		}
		for _, p := range predict(t, chosen, test) {
			if (p.Value > 0) != (p.Label == positive) {
				t.Errorf("with %s positive, %+v", positive, p)
			}
		}
	}
}

func TestAUCOfThreeClassesIsTheMeanOverPairs(t *testing.T) {
	m := trained(t, read("x,y\n1,a\n5,b\n9,c\n"), "linear")
	e := testkit.Must(m.Evaluate(t.Context(), read("x,y\n6,a\n5,b\n9,c\n"), model.PredictOptions{}))
	testkit.Near(t, "AUC", *e.AUC, 2.0/3, 1e-15)
}

func TestLabelsThatCannotBeScored(t *testing.T) {
	classifier := trained(t, read(yesAboveFive), "linear")
	_, err := classifier.Evaluate(t.Context(), read("x,y\n1,0\n2,1\n"), model.PredictOptions{})
	testkit.WantError(t, err, "test.csv:2: no label")

	detector := train(t, read("1 1:1\n1 1:2\n1 1:3\n"), svm.Settings{Task: model.Novelty})
	_, err = detector.Evaluate(t.Context(), read("1 1:1\n-1 1:9\n0 1:2\n"), model.PredictOptions{})
	testkit.WantError(t, err, "test.csv:3:", `is "0", but a novelty detector`)
}

func TestEvaluateCountsAWeightAsThatManyRows(t *testing.T) {
	const weighted = "x,w,y\n1,3,0\n4,1,1\n6.5,2,0\n7,0,1\n9,1,1\n"
	const repeated = "x,y\n1,0\n1,0\n1,0\n4,1\n6.5,0\n6.5,0\n9,1\n"
	d := testkit.Must(data.Read(strings.NewReader(weighted), "test.csv", data.ReadOptions{WeightColumn: "w"}))
	for _, task := range []model.Task{model.Classify, model.Regress} {
		m := train(t, read("x,y\n1.5,0\n2,0\n8,1\n9,1\n"), svm.Settings{Task: task})
		got := testkit.Must(m.Evaluate(t.Context(), d, model.PredictOptions{}))
		want := testkit.Must(m.Evaluate(t.Context(), read(repeated), model.PredictOptions{}))
		if task == model.Regress {
			testkit.Near(t, "RMSE", got.Regression.RMSE, want.Regression.RMSE, 1e-6)
			continue
		}
		testkit.Near(t, "accuracy", got.Classification.Accuracy, 4.0/7, 1e-12)
		testkit.Near(t, "AUC", *got.AUC, *want.AUC, 1e-12)
	}
}
