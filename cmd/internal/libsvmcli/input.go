package libsvmcli

import (
	"context"
	"errors"
	"os"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
)

// readOptions take any bytes, as LIBSVM does: rows are ASCII, but a comment may be in any encoding.
func readOptions(threads int) data.ReadOptions {
	return data.ReadOptions{LIBSVM: true, Encoding: "windows-1252", Threads: threads}
}

// readAll returns the rows of a file, and their labels.
func readAll(path string, threads int) (*data.Dataset, []float64, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, cannot("open input file", path, err)
	}
	defer file.Close()
	d, err := data.Read(file, path, readOptions(threads))
	if err != nil {
		return nil, nil, badInput(err)
	}
	y, err := labelsOf(d)
	return d, y, err
}

// eachBatch calls visit on the rows of a file and their labels, some at a time.
func eachBatch(ctx context.Context, file *os.File, threads int, visit func(*data.Dataset, []float64) error) error {
	for d, err := range data.Batches(file, file.Name(), readOptions(threads)) {
		if err != nil {
			return badInput(err)
		}
		y, err := labelsOf(d)
		if err == nil {
			err = visit(d, y)
		}
		if err != nil || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
	}
	return nil
}

// labelsOf returns the rows' labels, each of which must be a number.
func labelsOf(d *data.Dataset) ([]float64, error) {
	var y []float64
	target, err := d.Target()
	if err == nil {
		y, err = target.Numbers()
	}
	if err != nil {
		return nil, badLabel(diag.Place{File: d.Name(), Line: lineOf(err)})
	}
	if len(y) == d.Len() {
		return y, nil
	}
	row := 0 // the first that the target has left out
	for row < len(y) && dataops.Origin(target, row) == row {
		row++
	}
	return nil, badLabel(dataops.Place(d, row))
}

func badLabel(place diag.Place) error {
	return badInput(diag.Errorf("a row must start with its label, a finite number").At(place))
}
