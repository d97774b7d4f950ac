package onnx_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/onnx"
)

// A trial is a model and some rows, in Kernwright's form and as the cells of each input.
type trial struct {
	name  string
	model *model.Model
	rows  *data.Dataset
	feed  map[string][][]string
}

// arrayTrial feeds the rows of x to the one input.
func arrayTrial(name string, m *model.Model, x *data.Matrix) trial {
	var cells [][]string
	for _, row := range testkit.Rows(x) {
		var text []string
		for _, v := range row {
			text = append(text, fmt.Sprint(v))
		}
		cells = append(cells, text)
	}
	return trial{name, m, data.FromMatrix(x), map[string][][]string{"input": cells}}
}

func exported(t *testing.T, m *model.Model) (*onnx.Graph, []byte) {
	t.Helper()
	var file bytes.Buffer
	g, err := onnx.Export(m)
	if err == nil {
		err = g.Write(&file)
	}
	if err != nil {
		t.Fatal(err)
	}
	return g, file.Bytes()
}

func TestONNXRuntimeAgrees(t *testing.T) {
	testkit.Peer(t, "python")
	if testing.Short() {
		t.Skip("Python takes seconds to start")
	}
	folder, trials := t.TempDir(), trials(t)
	path := func(i int, suffix string) string { return filepath.Join(folder, strconv.Itoa(i)+suffix) }
	for i, c := range trials {
		_, file := exported(t, c.model)
		testkit.Must(0, os.WriteFile(path(i, ".onnx"), file, 0o600))
		testkit.Must(0, os.WriteFile(path(i, ".in"), testkit.Must(json.Marshal(c.feed)), 0o600))
	}
	testkit.RunPeer(t, folder, "python", testkit.Must(filepath.Abs("testdata/run_graphs.py")))
	for i, c := range trials {
		t.Run(c.name, func(t *testing.T) {
			var outputs [][][]string
			testkit.Must(0, json.Unmarshal(testkit.Must(os.ReadFile(path(i, ".out"))), &outputs))
			c.check(t, outputs)
		})
	}
}

// check compares the runtime's outputs with the model's predictions.
func (c trial) check(t *testing.T, outputs [][][]string) {
	// A tight tolerance makes the model predict in float64.
	p := c.model.Parts()
	p.Training.Tolerance = 1e-300
	m := testkit.Must(model.New(p))
	if p.Calibration != nil {
		m = testkit.Must(m.WithProbabilities())
	}
	predictions, _, err := m.Predict(t.Context(), c.rows, model.PredictOptions{Decisions: true})
	if err != nil {
		t.Fatal(err)
	}
	g, _ := exported(t, m)
	if last := g.Outputs[len(g.Outputs)-1]; (last.Name == "probabilities") != (p.Calibration != nil && p.Task != model.Regress) {
		t.Fatalf("the outputs are %v", g.Outputs)
	}
	for i, want := range predictions {
		near := func(cells []string, want ...float64) {
			t.Helper()
			if len(cells) != len(want) {
				t.Fatalf("row %d: got %v, want %v", i, cells, want)
			}
			for j, cell := range cells {
				testkit.Near(t, fmt.Sprint("row ", i), testkit.Must(strconv.ParseFloat(cell, 64)), want[j], 1e-6*(1+math.Abs(want[j])))
			}
		}
		if p.Calibration != nil {
			want.Label = want.Vote
		}
		for o, output := range g.Outputs {
			switch cells := outputs[o][i]; {
			case p.Task == model.Regress, output.Name == "decision" && output.Columns == 1:
				near(cells, want.Value)
			case o == 0 && data.Text(cells[0]) != data.Text(want.Label):
				t.Fatalf("row %d: got the label %q, want %q", i, cells[0], want.Label)
			case output.Name == "decision":
				near(cells, want.Decisions...)
			case output.Name == "scores":
				near(cells[:1], want.Decisions[0]+testkit.Must(strconv.ParseFloat(cells[1], 64)))
			case output.Name == "probabilities":
				near(cells, want.Probabilities...)
			}
		}
	}
}
