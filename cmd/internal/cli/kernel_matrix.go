package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gramrows"
	"github.com/kernwright/kernwright/internal/format/atomicfile"
	"github.com/kernwright/kernwright/internal/tower"
	"github.com/kernwright/kernwright/kernel"
)

type matrixFlags struct {
	kernelUse
	read             data.ReadOptions
	noTarget         bool
	test, testLabels string
	scale            data.Scale
	seed             uint64
	output           string
	format           gramrows.Format
	limit            timeLimit
}

var matrixFormats = map[string]gramrows.Format{"npy": gramrows.NPY, "csv": gramrows.CSV, "libsvm": gramrows.LIBSVM}

func (a *app) kernelMatrix() *cobra.Command {
	var f matrixFlags
	command := &cobra.Command{
		Use:   "matrix SPEC DATA",
		Short: "Write a Gram matrix for scikit-learn or LIBSVM",
		Long: `Write the kernel's value for every pair of rows of DATA, in float64.

With --test, each row of that file meets each row of DATA, which still settles
the columns, the scaling and a missing rate. As in train, a table's last column
is its target, and the features are scaled; --no-target and --scale none undo that.`,
		Example: `  kernwright kernel matrix gaussian,depth=3 train.csv -o train.npy
  kernwright kernel matrix gaussian,depth=3 train.csv --test test.csv -o test.npy`,
		PreRunE: func(_ *cobra.Command, args []string) error { return f.check(args[1], a.json) },
		RunE:    work(func(ctx context.Context, args []string) error { return a.runMatrix(ctx, args[1], f) }),
	}
	f.add(command, 1, "SPEC", "DATA")
	addReadFlags(command, &f.read)
	addEncodingFlags(command, &f.read, &f.scale)
	flags := command.Flags()
	flags.StringVarP(&f.output, "output", "o", "-", "the `file` to write to")
	flags.StringVar(&f.test, "test", "", "a `file` whose rows take the place of DATA's down the side")
	flags.StringVar(&f.testLabels, "test-labels", "", "a `file` with the target of --test, if that holds features only")
	flags.BoolVar(&f.noTarget, "no-target", false, "every column of a table is a feature")
	flags.Uint64Var(&f.seed, "seed", 1, "seed of the sample from which a rate is chosen")
	option(command, "format", "format", "npy, csv or libsvm (default: the output's extension, or csv on standard output)", func(s string) error {
		if f.format = matrixFormats[s]; f.format == "" {
			return errors.New("want npy, csv or libsvm")
		}
		return nil
	}, "npy", "csv", "libsvm")
	f.limit.add(command, "fail if the work takes longer")
	return command
}

// check settles the format, and refuses flags that do not go together.
func (f *matrixFlags) check(path string, json bool) error {
	if f.format = cmp.Or(f.format, matrixFormats[extension(f.output)]); f.output == "-" {
		f.format = cmp.Or(f.format, gramrows.CSV)
	}
	switch {
	case f.kernels[0].Base() == kernel.Precomputed:
		return errors.New("a precomputed kernel has no formula from which to write a matrix; name another kernel")
	case f.format == "":
		return fmt.Errorf("-o %s: the name does not end in .npy, .csv or .libsvm; choose one with --format", f.output)
	case json && f.output == "-":
		return errors.New("--json takes standard output, so name the matrix's file with -o")
	case f.noTarget && (f.read.Target != "" || f.read.Labels != ""):
		return errors.New("--no-target goes with neither --target nor --labels")
	case f.testLabels != "" && f.test == "":
		return errors.New("--test-labels needs --test")
	case path == "-" && f.test == "-":
		return errors.New("only one of DATA and --test can be standard input")
	case f.settings.Raw && math.IsInf(math.Exp(tower.LogDivisor(f.kernels[0])), 0):
		return errors.New("--raw multiplies depth 4 by about 10^1656520, which overflows; drop it, or lower the depth")
	}
	return nil
}

func (a *app) runMatrix(ctx context.Context, path string, f matrixFlags) error {
	ctx, cancel := f.limit.context(ctx)
	defer cancel()
	if f.output != "-" {
		if err := a.checkOutput(f.output, path, f.read.Labels, f.test, f.testLabels); err != nil {
			return err
		}
	}
	in := matrixInput{app: a, matrixFlags: f}
	file, err := in.open(ctx, path)
	if err != nil {
		return err
	}
	update, finish := a.progress("writing")
	file.Progress = update
	if f.output == "-" {
		err = file.Write(ctx, a.stdout)
	} else {
		err = atomicfile.Write(ctx, f.output, func(w io.Writer) error { return file.Write(ctx, w) })
	}
	finish()
	if at, ok := errors.AsType[gramrows.OverflowError](err); ok {
		return fmt.Errorf("%s: kernel %v overflows on this row and %s; scale the features (--scale minmax), or lower the rate, degree or depth",
			in.side.Place(at.Row), file.Kernel, in.training.Place(at.Column))
	}
	if err != nil || f.output == "-" {
		return err
	}
	return a.print(matrixReport{
		Kernel: file.Kernel, Raw: f.settings.Raw, Rows: in.side.Len(), Columns: in.training.Len(), Features: in.encoding.Features(),
		Scaling: in.encoding.String(), Format: f.format, Matrix: f.output, Notes: in.notes,
	})
}

type matrixReport struct {
	Kernel   kernel.Kernel   `json:"kernel"`
	Raw      bool            `json:"raw"`
	Rows     int             `json:"rows"`
	Columns  int             `json:"columns"`
	Features int             `json:"features"`
	Scaling  string          `json:"scaling"`
	Format   gramrows.Format `json:"format"`
	Matrix   string          `json:"matrix"`
	Notes    []string        `json:"notes,omitempty"`
}

func (r matrixReport) write(t *table) {
	t.row("kernel\t%v", r.Kernel)
	t.row("features\t%d, %s", r.Features, r.Scaling)
	t.row("matrix\t%s: %d by %d, as %s", r.Matrix, r.Rows, r.Columns, r.Format)
}
