package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/tune"
)

// readSearch reads the data, and completes the settings from the other files.
func (a *app) readSearch(ctx context.Context, path string, f tuneFlags) (d *data.Dataset, s tune.Settings, err error) {
	if s = f.settings; f.group != "" {
		f.read.Ignore = append(slices.Clip(f.read.Ignore), f.group)
	}
	// Folds need the target even of novelty detection, to be scored.
	f.read.NoTarget = s.SVM.Task == model.Novelty && f.validation != "" && f.read.Target == "" && f.read.Labels == ""
	if d, _, err = a.read(ctx, path, f.read); err != nil {
		if f.group != "" && strings.Contains(err.Error(), "--ignore "+f.group+": ") {
			err = fmt.Errorf("%s", strings.Replace(err.Error(), "--ignore", "--group", 1))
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

// readFolds reads one integer for each row of d. It passes over a heading and blank lines.
func (a *app) readFolds(ctx context.Context, path string, d *data.Dataset) (folds []int, err error) {
	source, err := a.open(path)
	if err != nil {
		return nil, err
	}
	defer source.close()
	lines := bufio.NewScanner(source.until(ctx))
	for line := 1; lines.Scan(); line++ {
		cell := strings.Trim(lines.Text(), " \t\ufeff\"")
		var x float64 // NumPy writes 1 as 1.000000000000000000e+00
		_, err := fmt.Sscanf(cell+"\n", "%g\n", &x)
		switch {
		case cell == "", line == 1 && err != nil && !strings.ContainsAny(cell[:1], "+-.0123456789"):
		case err != nil || x != math.Trunc(x) || math.Abs(x) > math.MaxInt32:
			return nil, fmt.Errorf("%s:%d: cannot read %.40q as a fold; a fold file holds one integer a line", source.name, line, cell)
		default:
			folds = append(folds, int(x))
		}
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("%s: cannot read it as a fold file, which holds one integer a line: %w", source.name, err)
	}
	if len(folds) != d.Len() {
		return nil, fmt.Errorf("%s: %d folds for the %d rows of %s; a fold file holds one integer for each row", source.name, len(folds), d.Len(), d.Name())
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
