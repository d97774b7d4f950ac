package report

import (
	"fmt"
	"io"

	"github.com/kernwright/kernwright/internal/quote"
	"github.com/kernwright/kernwright/onnx"
)

// Export is the result of the export command.
type Export struct {
	Format string `json:"format"`
	Model  string `json:"model"`
	Bytes  int    `json:"bytes"`
	Atoms  int    `json:"atoms"`

	// For LIBSVM.
	Rows     *int   `json:"rows,omitempty"`
	Range    string `json:"range,omitempty"`
	LabelMap string `json:"label_map,omitempty"`

	// For ONNX.
	Inputs  []onnx.Tensor `json:"inputs,omitempty"`
	Outputs []onnx.Tensor `json:"outputs,omitempty"`

	Notes []Note `json:"notes,omitempty"`
}

// WriteText implements [Result].
func (r Export) WriteText(t *Text) {
	t.Linef("model\t%s (%s, %s)", r.Model, r.Format, fileSize(r.Bytes))
	t.Linef("atoms\t%d", r.Atoms)
	if r.Rows != nil {
		t.Linef("rows written\t%d", *r.Rows)
	}
	if r.Range != "" {
		t.Linef("range\t%s: pass rows through svm-scale -r %[1]s first", r.Range)
	}
	if r.LabelMap != "" {
		t.Linef("label map\t%s: the label for each number that svm-predict writes", r.LabelMap)
	}
	for _, tensor := range r.Inputs {
		t.Linef("input\t%s", describeTensor(tensor))
	}
	for _, tensor := range r.Outputs {
		t.Linef("output\t%s", describeTensor(tensor))
	}
}

func describeTensor(tensor onnx.Tensor) string {
	if tensor.Columns > 0 {
		return fmt.Sprintf("%s: %s [rows, %d]", tensor.Name, tensor.Type, tensor.Columns)
	}
	return fmt.Sprintf("%s: %s [rows]", tensor.Name, tensor.Type)
}

// WriteLabelMap writes the label for each number, from 1, that svm-predict gives.
func WriteLabelMap(w io.Writer, labels []string) error {
	for i, label := range labels {
		if _, err := fmt.Fprintf(w, "%d\t%s\n", i+1, quote.Escape(label)); err != nil {
			return err
		}
	}
	return nil
}
