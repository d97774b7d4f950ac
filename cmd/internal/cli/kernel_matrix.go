package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/cmd/internal/report"
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/gramfile"
	"github.com/kernwright/kernwright/internal/tower"
	"github.com/kernwright/kernwright/kernel"
)

type matrixFlags struct {
	common           kernelFlags
	settings         gramfile.Settings
	test, testLabels string
	output           string
	limit            timeLimit
}

var matrixFormats = map[string]gramfile.Format{"npy": gramfile.NPY, "csv": gramfile.CSV, "libsvm": gramfile.LIBSVM}

func (a *app) kernelMatrix() *cobra.Command {
	var f matrixFlags
	command := &cobra.Command{
		Use:   "matrix SPEC DATA",
		Short: "Write a Gram matrix for scikit-learn or LIBSVM",
		Long: `Write the kernel's value for every pair of rows of DATA, in float64.

With --test, each row of that file meets each row of DATA, which still decides
the columns, the scaling and a missing rate. As in train, a table's last column
is its target, and the features are scaled; --no-target and --scale none undo that.`,
		Example: `  kernwright kernel matrix gaussian,depth=3 train.csv -o train.npy
  kernwright kernel matrix gaussian,depth=3 train.csv --test test.csv -o test.npy`,
		PreRunE: func(_ *cobra.Command, args []string) error { return f.check(args[1], a.json) },
		RunE:    work(func(ctx context.Context, args []string) error { return a.runMatrix(ctx, args[1], f) }),
	}
	f.common.add(command, 1, "SPEC", "DATA")
	addReadFlags(command, &f.settings.Read)
	addEncodingFlags(command, &f.settings.Read, &f.settings.Scale)
	flags := command.Flags()
	flags.StringVarP(&f.output, "output", "o", stdio, "the `file` to write to")
	flags.StringVar(&f.test, "test", "", "a `file` whose rows take the place of DATA's down the side")
	flags.StringVar(&f.testLabels, "test-labels", "",
		"a `file` with the target of --test, if that holds features only")
	flags.BoolVar(&f.settings.Read.NoTarget, "no-target", false, "every column of a table is a feature")
	flags.Uint64Var(&f.settings.Seed, "seed", 1, "seed of the sample from which a rate is chosen")
	option(command, "format", "format",
		"npy, csv or libsvm (default: the output's extension, or csv on standard output)",
		f.setFormat, "npy", "csv", "libsvm")
	f.limit.add(command, "fail if the work takes longer")
	return command
}

func (f *matrixFlags) setFormat(name string) error {
	format, known := matrixFormats[name]
	if !known {
		return errors.New("want npy, csv or libsvm")
	}
	f.settings.Format = format
	return nil
}

// format returns the format that is asked for or implied, or "" if there is none.
func (f *matrixFlags) format() gramfile.Format {
	if f.output == stdio {
		return cmp.Or(f.settings.Format, gramfile.CSV)
	}
	return cmp.Or(f.settings.Format, matrixFormats[extension(f.output)])
}

// check refuses flags that do not go together.
func (f *matrixFlags) check(path string, json bool) error {
	k := f.common.kernels[0]
	read := f.settings.Read
	switch {
	case k.Base() == kernel.Precomputed:
		return errors.New("a precomputed kernel has no formula from which to write a matrix; name another kernel")
	case f.format() == "":
		return fmt.Errorf("-o %s: the name does not end in .npy, .csv or .libsvm; choose one with --format", f.output)
	case json && f.output == stdio:
		return errors.New("--json takes standard output, so name the matrix's file with -o")
	case read.NoTarget && (read.Target != "" || read.Labels != ""):
		return errors.New("--no-target goes with neither --target nor --labels")
	case f.testLabels != "" && f.test == "":
		return errors.New("--test-labels needs --test")
	case path == stdio && f.test == stdio:
		return errors.New("only one of DATA and --test can be standard input")
	case f.common.settings.Raw && math.IsInf(math.Exp(tower.LogDivisor(k)), 0):
		return errors.New("--raw multiplies depth 4 by about 10^1656520, which overflows; drop it, or lower the depth")
	}
	return nil
}

func (a *app) runMatrix(ctx context.Context, path string, f matrixFlags) error {
	ctx, cancel := f.limit.context(ctx)
	defer cancel()
	s := f.settings
	s.Kernel = f.common.kernels[0]
	s.Raw = f.common.settings.Raw
	s.Format = f.format()
	s.Threads = int(a.threads)
	if err := a.prepareOutputs([]string{f.output}, path, s.Read.Labels, f.test, f.testLabels); err != nil {
		return err
	}

	training, _, err := a.read(ctx, path, s.Read)
	if err != nil {
		return err
	}
	notes := a.spell(training.Notes()...)
	var test *data.Dataset
	if f.test != "" {
		options := f.testOptions()
		options.Dialect = training.Dialect()
		test, _, err = a.read(ctx, f.test, options)
		if err != nil {
			return err
		}
		notes = append(notes, a.spell(test.Notes()...)...)
	}
	matrix, err := gramfile.New(training, test, s)
	if err != nil {
		return err
	}
	notes = append(notes, a.tell(matrix.Notes...)...)
	features := matrix.Encoding.Features()
	if dim := f.common.settings.Dim; dim != 0 && dim != features {
		return fmt.Errorf("%s: %d features, but --dim is %d; "+
			"drop --dim, or choose the columns with --target, --no-target and --ignore", training.Name(), features, dim)
	}

	writing := a.begin("writing")
	err = a.write(ctx, f.output, func(w io.Writer) error { return matrix.Write(ctx, w, writing.progress) })
	writing.end()
	if err != nil || f.output == stdio {
		return err
	}
	height, width := matrix.Dims()
	return a.show(report.KernelMatrix{
		Kernel:   matrix.Kernel,
		Raw:      s.Raw,
		Rows:     height,
		Columns:  width,
		Features: features,
		Scaling:  matrix.Encoding.String(),
		Format:   string(s.Format),
		Matrix:   f.output,
		Notes:    notes,
	})
}

// testOptions leaves the choice of columns to the encoding, so the test file may lack the target.
func (f *matrixFlags) testOptions() data.ReadOptions {
	options := f.settings.Read
	options.Labels = f.testLabels
	options.Target = ""
	options.Ignore = nil
	options.Keep = nil
	options.Categorical = nil
	return options
}
