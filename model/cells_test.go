package model_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
)

func TestAnImportedModelReadsBooleansAsNumbers(t *testing.T) {
	for _, changes := range []map[string][]byte{nil, {"columns": nil}} {
		m := testkit.Must(model.Load(network(changes)))
		want := predict(t, m, read("a,b\n1,0\n0,1\n"))
		for i, p := range predict(t, m, read("a,b\nTrue,False\nFALSE,true\n")) {
			if p.Value != want[i].Value {
				t.Errorf("row %d: got %v, want %v", i, p.Value, want[i].Value)
			}
		}
		single := testkit.Must(m.NewPredictor().PredictValues([]data.Value{data.Text("true"), data.Number(0)}))
		testkit.Near(t, "one row", single.Value, want[0].Value, 1e-6)
		_, _, err := m.Predict(t.Context(), read("a,b\n1,0\nred,1\n"), model.PredictOptions{})
		testkit.WantError(t, err, `cannot read "red"`)
	}
}

func TestTextThatCountsFromZeroIsNamed(t *testing.T) {
	for _, changes := range []map[string][]byte{nil, {"columns": nil}} {
		m := testkit.Must(model.Load(network(changes)))
		_, _, err := m.Predict(t.Context(), read("1 0:1 1:2\n"), model.PredictOptions{})
		testkit.WantError(t, err, "has an index 0, but the model's features have the indices 1 to 2")
	}
}

func TestLIBSVMGetsNoModelThatFillsGaps(t *testing.T) {
	for _, c := range []struct {
		cell    string
		missing []string
		scale   data.Scale
		want    string
	}{
		{cell: "", want: `column "x"`},
		{cell: "NA", scale: data.Standard, want: `column "x"`},
		{cell: "?", missing: []string{"?"}, scale: data.NoScale, want: `column "x"`},
		{cell: "3", missing: []string{"-999"}, want: "takes -999 for one"},
		{cell: "3", missing: []string{"?"}},
		{cell: "3"},
	} {
		text := "x,y\n1.5,a\n2,a\n" + c.cell + ",a\n7,b\n8,b\n"
		d := testkit.Must(data.Read(strings.NewReader(text), "test.csv", data.ReadOptions{Missing: c.missing}))
		_, err := reloaded(train(t, d, svm.Settings{Scale: c.scale})).ExportLIBSVM()
		if c.want != "" {
			testkit.WantError(t, err, "LIBSVM has no missing cells", c.want, "onnx.Export")
		} else if err != nil {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestLabelsThatVersion1WouldMergeNeedVersion2(t *testing.T) {
	for labels, version := range map[[2]string]string{
		{"1", "2"}:                               "1",
		{"9007199254740993", "9007199254740992"}: "2",
		{`"042"`, `"42"`}:                        "2",
		{`"NA"`, `"EU"`}:                         "2",
	} {
		d := read("x,y\n1.5," + labels[0] + "\n8," + labels[1] + "\n")
		m := train(t, d, svm.Settings{Task: model.Classify})
		if !bytes.Contains(file(m), []byte(`"format_version": `+version)) {
			t.Errorf("%s: want version %s", labels, version)
		}
		for i, p := range predict(t, reloaded(m), d) {
			if p.Label != strings.Trim(labels[i], `"`) {
				t.Errorf("%s came back as %s", labels[i], p.Label)
			}
		}
	}
}

func TestAVersion1ModelMatchesLabelsAsItDid(t *testing.T) {
	m := train(t, read("x,y\n1.5,2.1\n8,other\n"), svm.Settings{Task: model.Classify})
	old := testkit.Must(model.Load(rewritten(file(m), "model.json", `"exact": true`, `"exact": false`)))
	rows := read("x,y\n1,2.10\n9,other\n")
	for m, want := range map[*model.Model]float64{m: 0.5, old: 1} {
		e := testkit.Must(m.Evaluate(t.Context(), rows, model.PredictOptions{}))
		testkit.Near(t, "accuracy", e.Classification.Accuracy, want, 0)
	}
}
