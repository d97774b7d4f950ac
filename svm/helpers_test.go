package svm_test

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
)

// labelled returns x with a noisy wave as its target, cut into classes unless there are 0.
func labelled(x *data.Matrix, classes int) *data.Dataset {
	y := testkit.Wave(testkit.Rand(1), x, 0.2)
	if classes > 0 {
		for i := range y {
			y[i] = math.Floor(min(max(y[i]+1, 0), 1.99) * float64(classes) / 2)
		}
	}
	return withTarget(x, y)
}

func withTarget(x *data.Matrix, y []float64) *data.Dataset {
	return testkit.Must(data.FromMatrix(x).WithTarget(y))
}

func targetOf(d *data.Dataset) []float64 { return testkit.Must(testkit.Must(d.Target()).Numbers()) }

func dense(rows, columns int, values []float64) *data.Matrix {
	return testkit.Must(data.NewDense(rows, columns, values))
}

func read(text string) *data.Dataset {
	return testkit.Must(data.Read(strings.NewReader(text), "test.csv", data.ReadOptions{}))
}

func train(t *testing.T, d *data.Dataset, s svm.Settings) (*model.Model, svm.Result) {
	t.Helper()
	m, r, err := svm.Train(t.Context(), d, s)
	if err != nil {
		t.Fatal(err)
	}
	return m, r
}

// predict returns a prediction, with its decisions, for every row of d.
func predict(t *testing.T, m *model.Model, d *data.Dataset) []model.Prediction {
	t.Helper()
	predictions, _, err := m.Predict(t.Context(), d, model.PredictOptions{Decisions: true})
	if err != nil || len(predictions) != d.Len() {
		t.Fatalf("%d predictions for %d rows, and the error %v", len(predictions), d.Len(), err)
	}
	return predictions
}

func evaluate(t *testing.T, m *model.Model, d *data.Dataset) *model.Evaluation {
	t.Helper()
	return testkit.Must(m.Evaluate(t.Context(), d, model.PredictOptions{}))
}

func file(t *testing.T, m *model.Model) []byte {
	t.Helper()
	var b bytes.Buffer
	if err := m.Write(&b); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

// reloaded returns m as it comes back from its file.
func reloaded(t *testing.T, m *model.Model) *model.Model {
	t.Helper()
	return testkit.Must(model.Load(file(t, m)))
}

func hasNote(r svm.Result, part string) bool { return strings.Contains(fmt.Sprint(r.Notes), part) }
