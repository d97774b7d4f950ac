// Package read makes datasets of files. It tells a file's format by its content
// (formats.go), has that format's reader emit the rows in parts (part.go), and
// joins the parts into one dataset or into batches.
package read

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/format/atomicfile"
	"github.com/kernwright/kernwright/internal/machine"
)

// batchBytes is about the memory that one batch takes.
const batchBytes = 16 << 20

// All reads a whole file. Messages call it by name.
func All(source io.Reader, name string, options Options) (*dataset.Dataset, error) {
	r := newReader(name, options)
	r.shared.Umask = umaskOf(source)
	return r.all(func() error { return r.readAnyFormat(source) })
}

// umaskOf returns the permissions that a source withholds, if it is one of the system's files.
func umaskOf(source io.Reader) fs.FileMode {
	if file, isFile := source.(*os.File); isFile {
		if info, err := file.Stat(); err == nil {
			return atomicfile.UmaskOf(info)
		}
	}
	return 0
}

// OneOfPair reads a file for [dataset.Pair.Choose], and leaves the choice of
// columns to that. Only the ignored columns that this file has are left out at
// once, as they may be of a type that cannot be read.
func OneOfPair(source io.Reader, name string, options Options) (*dataset.Dataset, error) {
	ignore := options.Ignore
	options.WeightColumn = ""
	options.Ignore = nil
	options.Keep = nil
	options.Categorical = nil
	r := newReader(name, options)
	r.ignoreIfPresent = ignore
	return r.all(func() error { return r.readAnyFormat(source) })
}

// errStopped ends the reading when the loop over the batches ends.
var errStopped = errors.New("stopped")

// Batches yields a file's rows in order, some megabytes at a time. It yields nothing after an error.
func Batches(source io.Reader, name string, options Options) iter.Seq2[*dataset.Dataset, error] {
	return func(yield func(*dataset.Dataset, error) bool) {
		r := newReader(name, options)
		r.inBatches = true
		r.tallies = new(dataset.Tallies)
		r.yield = func(d *dataset.Dataset) error {
			if !yield(d, nil) {
				return errStopped
			}
			return nil
		}
		err := r.run(func() error { return r.readAnyFormat(source) })
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

// A reader gathers the parts of one file into datasets.
type reader struct {
	options         Options
	ignoreIfPresent []string
	isLabelFile     bool
	inBatches       bool
	yield           func(*dataset.Dataset) error

	// shared is what the batches have in common. A format fills it in before it emits a part.
	shared dataset.Dataset
	labels labelList

	parts     []part
	partBytes int64
	partRows  int
	rowsDone  int // in earlier batches
	tallies   *dataset.Tallies
}

func newReader(name string, options Options) *reader {
	return &reader{options: options, shared: dataset.Dataset{
		Source:      name,
		Missing:     options.Missing,
		Dates:       options.Dates,
		FirstIndex:  1,
		TargetGiven: options.NoTarget,
	}}
}

// all returns everything that readParts emits as one dataset.
func (r *reader) all(readParts func() error) (*dataset.Dataset, error) {
	var whole *dataset.Dataset
	r.yield = func(d *dataset.Dataset) error {
		whole = d
		return nil
	}
	if err := r.run(readParts); err != nil {
		return nil, err
	}
	return whole, nil
}

// run yields what readParts emits, and gives any error the file's name.
func (r *reader) run(readParts func() error) error {
	if err := r.options.Check(); err != nil {
		return err
	}
	if err := r.readLabelFile(); err != nil {
		return err
	}
	err := readParts()
	if err == nil {
		err = r.flush(true)
	}
	return diag.Locate(explainEOF(err), r.shared.FilePlace())
}

// explainEOF rewords the error of a stream that ends too soon, unless it has been placed.
func explainEOF(err error) error {
	_, placed := errors.AsType[*diag.Error](err)
	if !placed && errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the file is cut short: %w", err)
	}
	return err
}

// note keeps notes about the file.
func (r *reader) note(notes ...diag.Note) {
	for _, note := range notes {
		r.shared.Notes.Add(note.At(r.shared.FilePlace()))
	}
}

// emit takes the next rows of the file.
func (r *reader) emit(p part) error {
	if p.rows == 0 {
		return nil
	}
	// A batch ends only when more rows follow, so the last one is known as such.
	if r.inBatches && r.partBytes >= batchBytes {
		if err := r.flush(false); err != nil {
			return err
		}
	}
	r.parts = append(r.parts, p)
	r.partBytes += p.bytes()
	r.partRows += p.rows
	if r.shared.Columns != nil {
		return machine.CheckRoom(tableCopies*float64(r.partBytes), r.partRows)
	}
	return machine.CheckRoom(float64(r.partBytes), r.partRows)
}

// tableCopies counts a table and its encoded features, without which it is of no use.
const tableCopies = 2

// flush yields the parts so far as a dataset.
func (r *reader) flush(last bool) error {
	// In a single column, an empty row at the end is only a blank line.
	if last && (!r.inBatches || len(r.shared.Columns) == 1) {
		r.dropEmptyEnd()
	}
	if len(r.parts) == 0 {
		if r.rowsDone > 0 {
			return nil
		}
		return diag.Errorf("no rows of data")
	}
	if r.shared.Columns == nil && r.options.needColumns() {
		return diag.Errorf("this format has no columns to choose from, so %v, %v, %v, %v, %v and %v do not apply",
			diag.Target, diag.Ignore, diag.Keep, diag.Categorical, diag.WeightColumn, diag.Missing)
	}
	d, err := r.joinParts()
	if err != nil {
		return err
	}
	if err := r.labels.attach(d, r.rowsDone, last); err != nil {
		return err
	}
	if err := d.CheckWeights(); err != nil {
		return err
	}
	if r.rowsDone > 0 || !last {
		d.Batch = dataset.Batch{First: r.rowsDone, More: !last, Tallies: r.tallies}
	}
	r.parts = nil
	r.partBytes = 0
	r.partRows = 0
	r.rowsDone += d.Rows
	return r.yield(d)
}
