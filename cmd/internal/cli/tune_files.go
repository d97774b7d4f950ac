package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/tune"
)

// checkTuneOutputs finds, before the search, an output that could not be written after it.
func (a *app) checkTuneOutputs(path string, f tuneFlags) error {
	work, _ := filepath.Abs(f.settings.Work)
	for _, output := range f.outputs() {
		switch full, _ := filepath.Abs(output); {
		case f.settings.Work == "":
		case full == work || full == filepath.Join(work, "search.json"):
			return fmt.Errorf("%s: --work needs this name; give the output another", output)
		case filepath.Dir(full) == work:
			_ = os.MkdirAll(work, 0o777) // the check below reports a failure
		}
		if err := a.checkOutput(output, path, f.read.Labels, f.foldFile, f.validation, f.validationLabels); err != nil {
			return err
		}
	}
	return nil
}

// readSearch reads the data, and completes the settings from the other files.
func (a *app) readSearch(ctx context.Context, path string, f tuneFlags) (d *data.Dataset, s tune.Settings, err error) {
	if s = f.settings; f.group != "" {
		f.read.Ignore = append(slices.Clip(f.read.Ignore), f.group)
	}
	// Folds need the target even of novelty detection, to be scored.
	f.read.NoTarget = s.SVM.Task == model.Novelty && f.validation != "" && f.read.Target == "" && f.read.Labels == ""
	if d, _, err = a.read(ctx, path, f.read); err != nil {
		// The reader knows the group's column only as one to ignore.
		if text := err.Error(); f.group != "" && (strings.Contains(text, "--ignore "+f.group+": ") || strings.Contains(text, "--ignore,")) {
			err = errors.New(strings.Replace(text, "--ignore", "--group", 1))
		}
		return nil, s, err
	}
	switch {
	case f.group != "":
		s.Groups, err = groups(d, f.group)
	case f.foldFile != "":
		s.FoldOf, err = a.readFolds(ctx, f.foldFile, d)
	case f.validation != "":
		// As for eval, the model knows the columns and their kinds.
		o := f.read
		o.Labels, o.WeightColumn, o.Keep, o.Categorical, o.NoTarget = f.validationLabels, "", nil, nil, false
		if o.Labels != "" {
			o.Target = ""
		}
		if s.Validation, _, err = a.read(ctx, f.validation, o); err == nil && f.read.Labels != "" && o.Labels == "" {
			err = fmt.Errorf("%s: the training target comes from --labels, so give this file's with --validation-labels", f.validation)
		}
	}
	return d, s, err
}

func groups(d *data.Dataset, column string) ([]string, error) {
	cells, err := d.Cells(column)
	for row, cell := range cells {
		if data.Text(cell) == (data.Value{}) {
			return nil, fmt.Errorf("%s: --group %s: this row has no group; give it one, of its own if it is like no other row", d.Place(row), column)
		}
	}
	return cells, err
}

// readFolds reads one integer for each row of d, from a table of one column,
// which may follow the index of pandas or R.
func (a *app) readFolds(ctx context.Context, path string, d *data.Dataset) ([]int, error) {
	const advice = "a fold file holds one integer a line, for each row"
	file, _, err := a.read(ctx, path, data.ReadOptions{})
	if err != nil {
		return nil, err
	}
	column := 1
	if _, err := file.Cells("unnamed 1"); err == nil {
		column++
	}
	cells, err := file.Cells(strconv.Itoa(column))
	if _, none := file.Cells(strconv.Itoa(column + 1)); err != nil || none == nil {
		return nil, fmt.Errorf("%s: this is not a table of one column; %s", file.Name(), advice)
	}
	folds := make([]int, len(cells))
	for row, cell := range cells {
		x, err := strconv.ParseFloat(cell, 64)
		if err != nil || x != math.Trunc(x) || math.Abs(x) > math.MaxInt32 {
			return nil, fmt.Errorf("%s: cannot read %.40q as a fold; %s", file.Place(row), cell, advice)
		}
		folds[row] = int(x)
	}
	if len(folds) != d.Len() {
		return nil, fmt.Errorf("%s: %d folds for the %d rows of %s; %s", file.Name(), len(folds), d.Len(), d.Name(), advice)
	}
	return folds, nil
}

// writeHeldOut writes a line for each row, as predict does. It is empty for a row that was left out.
func writeHeldOut(w io.Writer, predictions []model.Prediction) error {
	for _, p := range predictions {
		answer := oneLine.Replace(p.Label)
		if answer == "" && !math.IsNaN(p.Value) {
			answer = formatNumber(p.Value)
		}
		if _, err := fmt.Fprintln(w, answer); err != nil {
			return err
		}
	}
	return nil
}
