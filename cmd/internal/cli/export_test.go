package cli

import (
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

func TestExportWarnsWhenLIBSVMUndoesTheCompression(t *testing.T) {
	t.Chdir(t.TempDir())
	// Three classes share two atoms, which take four rows.
	parts := model.Parts{
		Task:     model.Classify,
		Labels:   []string{"1", "2", "3"},
		PerClass: true,
		Encoding: testkit.Must(data.NewArrayEncoding(data.ArrayLayout{Width: 1, FirstIndex: 1})),
		Expansion: model.Expansion{
			Kernel: testkit.Kernel("gaussian,rate=1"),
			Atoms:  testkit.Matrix(testkit.Rand(1), 2, 1, 1),
		},
	}
	for _, w := range []float64{0, 1, 2} {
		output := model.Output{Atoms: []int32{0, 1}, Weights: []float64{w, w}}
		parts.Expansion.Outputs = append(parts.Expansion.Outputs, output)
	}
	for atomsBefore, want := range map[int]string{
		4: "warning: with 4 rows, the file is no smaller",
		5: "note: LIBSVM's format repeats",
	} {
		parts.Training.AtomsBefore = atomsBefore
		testkit.Must(0, testkit.Must(model.New(parts)).Save(t.Context(), "m.kw"))
		notes := execute(t, nil, "export", "m.kw", "--format", "libsvm", "-o", "m.txt").stderr
		isOneLine := strings.Count(notes, "\n") == 1
		if !isOneLine || !strings.HasPrefix(notes, want) || !strings.Contains(notes, "--format onnx") {
			t.Errorf("for a full model of %d atoms, the notes are %q", atomsBefore, notes)
		}
	}
}
