package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/model"
)

// checkTuneOutputs finds, before the search, an output that could not be written after it.
func (a *app) checkTuneOutputs(path string, f tuneFlags) error {
	if f.settings.Work != "" {
		folder := absolute(f.settings.Work)
		for _, output := range f.outputs() {
			full := absolute(output)
			if full == folder || full == filepath.Join(folder, "search.json") {
				return fmt.Errorf("%s: --work needs this name; give the output another", output)
			}
			if filepath.Dir(full) == folder {
				_ = os.MkdirAll(folder, 0o777&^a.umaskOf(f.inputs(path))) // prepareOutputs reports a failure
			}
		}
	}
	return a.prepareOutputs(f.outputs(), f.inputs(path)...)
}

// readTrainingRows reads the data of a search, in which the groups' column is not a feature.
func (a *app) readTrainingRows(ctx context.Context, path string, f tuneFlags) (*data.Dataset, error) {
	o := f.read
	if f.group != "" {
		o.Ignore = append(slices.Clip(o.Ignore), f.group)
	}
	// Folds need a target to be scored, even those of novelty detection.
	o.NoTarget = f.settings.SVM.Task == model.Novelty && f.validation != "" && !namesTarget(o)
	d, _, err := a.read(ctx, path, o)
	if f.group != "" {
		err = blameGroup(err, f.group)
	}
	return d, err
}

// blameGroup rewords an error that blames the column to ignore, which is all that
// the reader knows the groups' column as. Other errors pass as they are.
func blameGroup(err error, column string) error {
	isGroup := func(c diag.Choice) bool { return c.Setting == diag.Ignore && (c.Value == column || c.Value == "") }
	e, ok := errors.AsType[*diag.Error](err)
	if !ok || !slices.ContainsFunc(e.Cause.Settings(), isGroup) {
		return err
	}
	return errors.New(diag.Spell(err, func(c diag.Choice) string {
		if isGroup(c) {
			c.Setting = diag.Groups
		}
		return asFlag(c)
	}))
}

// readSplit completes f's settings with the groups, folds or validation rows that a flag names.
func (a *app) readSplit(ctx context.Context, d *data.Dataset, f *tuneFlags) (err error) {
	switch {
	case f.group != "":
		f.settings.Groups, err = readGroups(d, f.group)
	case f.foldFile != "":
		f.settings.FoldOf, err = a.readFolds(ctx, d, f)
	case f.validation != "":
		f.read.Dialect = d.Dialect()
		f.settings.Validation, err = a.readValidation(ctx, f)
	}
	return err
}

func readGroups(d *data.Dataset, column string) ([]string, error) {
	cells, err := dataops.Identities(d, column)
	if err != nil {
		return nil, err
	}
	for row, cell := range cells {
		if cell == "" {
			return nil, diag.Errorf("%v: this row has no group", diag.Groups.To(column)).
				At(dataops.Place(d, row)).
				Advise("give it one, of its own if it is like no other row")
		}
	}
	return cells, nil
}

// readFolds reads one integer for each row of d.
func (a *app) readFolds(ctx context.Context, d *data.Dataset, f *tuneFlags) ([]int, error) {
	const advice = "a fold file holds one integer a line, for each row"
	// Its notes are not shown, as the flags that they name apply only to the data.
	file, _, err := a.readWith(ctx, data.Read, f.foldFile, data.ReadOptions{Encoding: f.read.Encoding})
	if err != nil {
		return nil, err
	}
	cells, ok := onlyColumn(file)
	if !ok {
		return nil, fmt.Errorf("%s: this is not a table of one column; %s", file.Name(), advice)
	}
	folds := make([]int, len(cells))
	for row, cell := range cells {
		fold, err := strconv.ParseFloat(cell, 64)
		if err != nil || !isInt(fold) {
			return nil, fmt.Errorf("%s: cannot read %.40q as a fold; %s", dataops.Place(file, row), cell, advice)
		}
		folds[row] = int(fold)
	}
	if len(folds) != d.Len() {
		return nil, fmt.Errorf("%s: %d folds for the %d rows of %s; %s",
			file.Name(), len(folds), d.Len(), d.Name(), advice)
	}
	return folds, nil
}

// onlyColumn returns the cells of a table of one column, which may follow the index of pandas or R.
func onlyColumn(d *data.Dataset) (cells []string, ok bool) {
	position := 1
	if _, err := d.Cells("unnamed 1"); err == nil {
		position++
	}
	if _, err := d.Cells(strconv.Itoa(position + 1)); err == nil {
		return nil, false
	}
	cells, err := d.Cells(strconv.Itoa(position))
	return cells, err == nil
}

// readValidation reads rows as eval does: the model will know the columns and their kinds.
// The file may lack the column of weights.
func (a *app) readValidation(ctx context.Context, f *tuneFlags) (*data.Dataset, error) {
	o := f.read
	o.Keep = nil
	o.Categorical = nil
	o.Labels = f.validationLabels
	if o.Labels != "" {
		o.Target = ""
	}
	d, _, err := a.read(ctx, f.validation, o)
	if blames(err, diag.WeightColumn.To(o.WeightColumn)) && f.validation != stdio {
		o.WeightColumn = ""
		d, _, err = a.read(ctx, f.validation, o)
	}
	if err != nil {
		return nil, err
	}
	if f.read.Labels != "" && f.validationLabels == "" {
		return nil, fmt.Errorf("%s: the training target comes from --labels, "+
			"so give this file's with --validation-labels", f.validation)
	}
	return d, nil
}

// blames reports whether the cause of an error names a setting with a value.
func blames(err error, c diag.Choice) bool {
	e, ok := errors.AsType[*diag.Error](err)
	return ok && slices.Contains(e.Cause.Settings(), c)
}
