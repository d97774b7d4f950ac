package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gramrows"
	"github.com/kernwright/kernwright/internal/learn/fit"
	"github.com/kernwright/kernwright/internal/tower"
)

// A matrixInput turns the files of kernel matrix into rows, and tells of each choice.
type matrixInput struct {
	matrixFlags
	app *app

	training, side *data.Dataset // along the top, and down the side
	encoding       *data.Encoding
	notes          []string
}

func (in *matrixInput) tell(notes ...string) {
	in.app.notes(notes)
	in.notes = append(in.notes, notes...)
}

func (in *matrixInput) open(ctx context.Context, path string) (f gramrows.File, err error) {
	f = gramrows.File{Format: in.format, Factor: 1}
	f.Kernel, f.Threads = in.kernels[0], int(in.app.threads)
	if in.settings.Raw {
		f.Factor = math.Exp(tower.LogDivisor(f.Kernel))
	}
	if f.Columns, err = in.readTraining(ctx, path); err != nil {
		return f, err
	}
	if f.Kernel.Rate() == 0 {
		if f.Kernel, err = f.Kernel.WithRate(fit.DefaultRate(f.Kernel, f.Columns, cmp.Or(in.seed, 1))); err != nil {
			return f, fmt.Errorf("%s: no rate suits distances that overflow or vanish; scale the features (--scale standard)", in.training.Name())
		}
		in.tell(fmt.Sprintf("chose rate %v from %s", f.Kernel.Rate(), in.training.Name()))
	}
	if f.Rows, in.side = f.Columns, in.training; in.test != "" {
		if f.Rows, err = in.readTest(ctx); err != nil {
			return f, err
		}
	}
	if f.Format == gramrows.LIBSVM {
		f.Labels, err = in.labels()
	}
	return f, err
}

func (in *matrixInput) readTraining(ctx context.Context, path string) (x *data.Matrix, err error) {
	d, _, err := in.app.read(ctx, path, in.read)
	if err != nil {
		return nil, err
	}
	in.notes = append(in.notes, d.Notes().Strings()...)
	if in.noTarget { // a target from outside makes the last column a feature
		if d, err = d.WithTarget(make([]float64, d.Len())); err != nil {
			return nil, err
		}
	}
	encoding, notes, err := data.FitEncoding(d, in.scale)
	if err != nil {
		return nil, err
	}
	in.training, in.encoding = d, encoding
	if x, _, err = encoding.Apply(d); err != nil {
		return nil, err
	}
	in.tell(in.targetNotes()...)
	in.tell(in.scaleNote())
	in.tell(notes.Strings()...)
	if dim := in.settings.Dim; dim != 0 && dim != encoding.Features() {
		return nil, fmt.Errorf("%s: %d features, but --dim is %d; drop --dim, or choose the columns with --target, --no-target and --ignore", d.Name(), encoding.Features(), dim)
	}
	return x, nil
}

// targetNotes say which column is set aside. A target that cannot be read does no harm here.
func (in *matrixInput) targetNotes() []string {
	target, err := in.training.Target()
	notes := []string{in.asideNote(target, err)}
	if err != nil {
		return notes
	}
	if missing := in.training.Len() - target.Dataset().Len(); missing > 0 {
		return append(notes, fmt.Sprintf("warning: %d of %d rows of %s have no value for the target; train leaves them out, but the matrix keeps them",
			missing, in.training.Len(), in.training.Name()))
	}
	return append(notes, target.Notes().Strings()...)
}

func (in *matrixInput) asideNote(target *data.Target, err error) string {
	const aside = "is the target, and stays out of the kernel; --no-target makes every column a feature"
	table := in.encoding.Inputs() != nil
	switch {
	case in.noTarget, in.read.Labels != "", !table && err != nil:
		return fmt.Sprintf("no column of %s is set aside as a target", in.training.Name())
	case !table:
		return "the labels stay out of the kernel"
	case err == nil:
		return fmt.Sprintf("column %q %s", target.Name(), aside)
	case in.read.Target != "":
		return fmt.Sprintf("column %q %s", in.read.Target, aside)
	}
	return "the last column " + aside
}

// scaleNote is a warning if the user gave a rate, but did not ask for the scaling that changes its meaning.
func (in *matrixInput) scaleNote() string {
	note := "the features are " + in.encoding.String()
	if in.encoding.String() == "not scaled" {
		return note
	}
	note += ", and the rate applies after that"
	if in.scale == data.AutoScale && in.kernels[0].Rate() != 0 {
		return "warning: " + note + "; --scale none takes them as they are"
	}
	return note
}

// readTest leaves the choice of columns to the encoding, so the file may lack the target.
func (in *matrixInput) readTest(ctx context.Context) (x *data.Matrix, err error) {
	options := in.read
	options.Labels, options.Target, options.Ignore, options.Keep, options.Categorical = in.testLabels, "", nil, nil, nil
	if in.side, _, err = in.app.read(ctx, in.test, options); err != nil {
		return nil, err
	}
	in.notes = append(in.notes, in.side.Notes().Strings()...)
	x, notes, err := in.encoding.Apply(in.side)
	in.tell(notes.Strings()...)
	return x, err
}

// labels returns the numbers that start LIBSVM's rows, with 0 for any that is not known.
func (in *matrixInput) labels() ([]float64, error) {
	labels := make([]float64, in.side.Len())
	if in.noTarget {
		in.tell("every label is written as 0, since there is no target")
		return labels, nil
	}
	trained, err := in.training.Target()
	target := trained
	if err == nil && in.test != "" {
		target, err = in.encoding.Target(in.side)
	}
	if err != nil { // the values are of use without labels
		in.tell(fmt.Sprintf("warning: every label is written as 0: %v", err))
		return labels, nil
	}
	numbers, err := in.numbers(trained, target)
	if err != nil {
		return nil, err
	}
	// The matrix has every row, but a target has only those with a value.
	first := 0
	for i, number := range numbers {
		if labels[target.Origin(i)] = number; target.Origin(i) == first {
			first++
		}
	}
	switch {
	case len(numbers) == len(labels):
	case in.test == "":
		return nil, fmt.Errorf("%s: no value for the target %q, and LIBSVM would learn any label put in its place; fill in or remove such rows, or write npy or csv",
			in.side.Place(first), target.Name())
	default:
		in.tell(fmt.Sprintf("warning: %d of %d rows have no value for the target %q, which is written as 0; the first is %s",
			len(labels)-len(numbers), len(labels), target.Name(), in.side.Place(first)))
	}
	return labels, nil
}

// numbers returns a target as numbers. Text labels are counted from 1 in the
// training file's order.
func (in *matrixInput) numbers(trained, target *data.Target) ([]float64, error) {
	if _, err := trained.Numbers(); err == nil {
		return target.Numbers()
	}
	known, _, err := trained.Classes()
	if err != nil {
		return nil, err
	}
	names, class, err := target.Classes()
	if err != nil {
		return nil, err
	}
	codes := make([]float64, len(names))
	for c, name := range names {
		if codes[c] = float64(data.IndexLabel(known, name) + 1); codes[c] == 0 {
			in.tell(fmt.Sprintf("warning: %s: training never saw the label %q, which is written as 0", in.side.Name(), name))
		}
	}
	numbers := make([]float64, len(class))
	for i, c := range class {
		numbers[i] = codes[c]
	}
	in.tell("LIBSVM's labels are numbers, so these are counted from 1: " + few(known))
	return numbers, nil
}
