package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/internal/format/atomicfile"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/onnx"
)

type exportFlags struct {
	modelFile
	format, output string
}

func (a *app) export() *cobra.Command {
	var f exportFlags
	command := &cobra.Command{
		Use:   "export MODEL --format libsvm|onnx -o FILE",
		Short: "Write a model for LIBSVM or for an ONNX runtime",
		Long: `Write a model for LIBSVM or for an ONNX runtime.

ONNX holds every model, with its scaling, layers and vote inside the graph.

LIBSVM holds gaussian, poly, linear, sigmoid and precomputed kernels at depth 0,
on numbers. A model that scales its features also gets FILE.range, for
svm-scale -r. One whose labels are not whole numbers also gets FILE.labels.`,
		Args: arguments("MODEL"),
		PreRunE: func(*cobra.Command, []string) error {
			if f.format == "" && strings.EqualFold(filepath.Ext(f.output), ".onnx") {
				f.format = "onnx"
			}
			switch {
			case f.format == "":
				return errors.New("choose --format libsvm or --format onnx")
			case f.output == "" || f.output == "-":
				return errors.New("name the file to write with -o")
			}
			return nil
		},
		RunE: work(func(ctx context.Context, args []string) error { return a.runExport(ctx, args[0], f) }),
	}
	f.add(command)
	command.Flags().StringVarP(&f.output, "output", "o", "", "the `file` to write")
	option(command, "format", "format", "libsvm or onnx", func(s string) error {
		if f.format = strings.ToLower(s); f.format != "libsvm" && f.format != "onnx" {
			return errors.New("want libsvm or onnx")
		}
		return nil
	}, "libsvm", "onnx")
	return command
}

type exportReport struct {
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

	Notes []string `json:"notes,omitempty"`
}

// An exportFile is one of the files of an export.
type exportFile struct {
	path  string
	write func(io.Writer) error
}

func (a *app) runExport(ctx context.Context, path string, f exportFlags) error {
	m, err := f.load(path)
	if err != nil {
		return err
	}
	r := &exportReport{Format: f.format, Model: f.output}
	r.Atoms, _ = m.Parts().Expansion.Atoms.Dims()
	prepare := r.forLIBSVM
	if f.format == "onnx" {
		prepare = r.forONNX
	}
	files, err := prepare(m)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}

	// Every file is ready before any is written, as a model must not meet another's range file.
	contents := make([]bytes.Buffer, len(files))
	for i, file := range files {
		if err := errors.Join(a.checkOutput(file.path, path, f.rangePath), file.write(&contents[i])); err != nil {
			return err
		}
	}
	r.Bytes = contents[0].Len()
	for i, file := range files {
		if err := atomicfile.Write(ctx, file.path, func(w io.Writer) error { _, err := contents[i].WriteTo(w); return err }); err != nil {
			return err
		}
	}
	a.notes(r.Notes)
	return a.print(r)
}

func (r *exportReport) forONNX(m *model.Model) ([]exportFile, error) {
	graph, err := onnx.Export(m)
	if err != nil {
		return nil, err
	}
	r.Inputs, r.Outputs = graph.Inputs, graph.Outputs
	for _, input := range m.Parts().Encoding.Inputs() {
		if input.Kind == "date" {
			r.note("give the graph column %q as days since 1970", input.Name)
		}
	}
	return []exportFile{{r.Model, graph.Write}}, nil
}

func (r *exportReport) forLIBSVM(m *model.Model) ([]exportFile, error) {
	l, err := m.ExportLIBSVM()
	if err != nil {
		return nil, err
	}
	r.Rows = new(l.Rows())
	files := []exportFile{{r.Model, l.WriteModel}}
	companion := func(suffix string, needed bool, write func(io.Writer) error) string {
		path := r.Model + suffix
		if needed {
			files = append(files, exportFile{path, write})
			return path
		}
		if _, err := os.Stat(path); err == nil {
			r.note("warning: %s does not belong to this model, which needs no such file", path)
		}
		return ""
	}
	r.Range = companion(".range", l.NeedsRange(), l.WriteRange)
	r.LabelMap = companion(".labels", l.LabelMap() != nil, func(w io.Writer) error {
		for i, label := range l.LabelMap() {
			if _, err := fmt.Fprintf(w, "%d\t%s\n", i+1, oneLine.Replace(label)); err != nil {
				return err
			}
		}
		return nil
	})

	p := m.Parts()
	if p.Encoding.Inputs() != nil {
		r.note("index j is the table's column j, less the target and weights; LIBSVM takes a missing cell for 0, so fill those first")
	}
	if layout, _ := p.Encoding.Layout(); l.NeedsRange() && layout.Indexed && !layout.DropOthers {
		r.note("svm-scale drops an index above %d, which training never saw, whereas predict counts it in distances", layout.FirstIndex+layout.Width-1)
	}
	const repeats, wayOut = "LIBSVM's format repeats a shared atom for each class but one", "--format onnx and the Go library keep each atom once"
	switch before := p.Training.AtomsBefore; {
	case *r.Rows <= r.Atoms:
	case before > 0 && *r.Rows >= before:
		r.note("warning: with %d rows, the file is no smaller than the full model of %d atoms, as %s; %s", *r.Rows, before, repeats, wayOut)
	default:
		r.note("%s, so %d atoms take %d rows; %s", repeats, r.Atoms, *r.Rows, wayOut)
	}
	return files, nil
}

func (r *exportReport) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *exportReport) write(t *table) {
	t.row("model\t%s (%s, %s)", r.Model, r.Format, humanize.Bytes(uint64(r.Bytes)))
	t.row("atoms\t%d", r.Atoms)
	if r.Rows != nil {
		t.row("rows written\t%d", *r.Rows)
	}
	if r.Range != "" {
		t.row("range\t%s: pass rows through svm-scale -r %[1]s first", r.Range)
	}
	if r.LabelMap != "" {
		t.row("label map\t%s: the label for each number that svm-predict writes", r.LabelMap)
	}
	for i, tensor := range slices.Concat(r.Inputs, r.Outputs) {
		kind, shape := "input", "[rows]"
		if i >= len(r.Inputs) {
			kind = "output"
		}
		if tensor.Columns > 0 {
			shape = fmt.Sprintf("[rows, %d]", tensor.Columns)
		}
		t.row("%s\t%s: %s %s", kind, tensor.Name, tensor.Type, shape)
	}
}
