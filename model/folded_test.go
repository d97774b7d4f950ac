package model_test

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
)

// linearModel trains on random rows with labels that they do not explain, so that most are atoms.
func linearModel(t *testing.T, x *data.Matrix, classes int) (*model.Model, *data.Dataset) {
	t.Helper()
	n, _ := x.Dims()
	y := make([]float64, n)
	for i := range y {
		y[i] = float64(i % classes)
	}
	d := testkit.Must(data.FromMatrix(x).WithTarget(y))
	settings := svm.Settings{Kernel: testkit.Kernel("linear,rate=0.3"), Task: model.Classify, Scale: data.NoScale}
	m, _, err := svm.Train(t.Context(), d, settings)
	if err != nil {
		t.Fatal(err)
	}
	return m, d
}

func TestALinearModelIsSavedAsItsWeights(t *testing.T) {
	const n, columns = 240, 40
	for _, c := range []struct {
		classes int
		fill    float64
		folds   bool
	}{{2, 1, true}, {2, 0.1, true}, {3, 0.1, true}, {5, 1, true}, {5, 0.1, true}, {30, 1, false}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			x := testkit.Matrix(testkit.Rand(1), n, columns, c.fill)
			m, d := linearModel(t, x, c.classes)
			back := testkit.Must(model.Load(file(m)))
			e := m.Parts().Expansion
			if atoms, _ := back.Parts().Expansion.Atoms.Dims(); (atoms == len(e.Outputs)) != c.folds {
				t.Errorf("the file has %d atoms for %d outputs", atoms, len(e.Outputs))
			}
			if !bytes.Equal(file(back), file(m)) {
				t.Error("the file changed")
			}

			options := model.PredictOptions{Decisions: true}
			got, _, err := back.Predict(t.Context(), d, options)
			if unsaved, _, _ := m.Predict(t.Context(), d, options); err != nil || !reflect.DeepEqual(got, unsaved) {
				t.Fatalf("the predictions changed, with the error %v", err)
			}
			atoms := testkit.Rows(e.Atoms)
			for i, row := range testkit.Rows(x)[:10] {
				for o, output := range e.Outputs {
					want := output.Bias
					for j, atom := range output.Atoms {
						want += output.Weights[j] * e.Kernel.Eval(row, atoms[atom])
					}
					testkit.Near(t, "decision", got[i].Decisions[o], want, 1e-11*(1+math.Abs(want)))
				}
			}
		})
	}
}

func TestWeightsIgnoreColumnsThatTrainingLacked(t *testing.T) {
	m := trained(t, read("1 1:1 2:1\n1 1:2\n-1 1:-1 2:1\n-1 1:-3\n"), "linear")
	got := predict(t, m, read("1 1:0.5 2:1 900:7\n1 1:0.5 2:1\n1 800:1\n1\n"))
	if got[0].Value != got[1].Value || got[2].Value != got[3].Value || got[0].Value == got[2].Value {
		t.Errorf("%+v", got)
	}
}
