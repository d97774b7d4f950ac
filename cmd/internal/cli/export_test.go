package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

func TestExportWarnsWhenLIBSVMUndoesTheCompression(t *testing.T) {
	p := model.Parts{Task: model.Classify, Labels: []string{"1", "2", "3"}, PerClass: true}
	p.Encoding = testkit.Must(data.NewArrayEncoding(data.ArrayLayout{Width: 1, FirstIndex: 1}))
	p.Expansion = model.Expansion{Kernel: testkit.Kernel("gaussian,rate=1"), Atoms: testkit.Matrix(testkit.Rand(1), 2, 1, 1)}
	for w := range 3 {
		p.Expansion.Outputs = append(p.Expansion.Outputs, model.Output{Atoms: []int32{0, 1}, Weights: slices.Repeat([]float64{float64(w)}, 2)})
	}
	for before, want := range map[int]string{4: "warning: with 4 rows, the file is no smaller", 5: "LIBSVM's format repeats"} {
		p.Training.AtomsBefore = before
		r := exportReport{Model: t.TempDir(), Atoms: 2}
		testkit.Must(r.forLIBSVM(testkit.Must(model.New(p))))
		if len(r.Notes) != 1 || !strings.HasPrefix(r.Notes[0], want) || !strings.Contains(r.Notes[0], "--format onnx") {
			t.Errorf("for a full model of %d atoms, the notes are %q", before, r.Notes)
		}
	}
}
