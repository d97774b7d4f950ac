package gramfile

import (
	"fmt"
	"strings"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/seq"
)

// rowLabels returns the numbers that start LIBSVM's rows, with 0 for any that is not known.
func (m *Matrix) rowLabels() ([]float64, error) {
	d := m.rows.data
	isTest := d != m.columns.data
	labels := make([]float64, d.Len())
	if m.settings.Read.NoTarget {
		m.Notes.Add(diag.Notef("every label is written as 0, since there is no target"))
		return labels, nil
	}
	trained, err := m.columns.data.Target()
	target := trained
	if err == nil && isTest {
		target, err = dataops.FindTarget(m.Encoding, d)
	}
	if err != nil { // the values are of use without labels
		m.Notes.Add(diag.Warnf("every label is written as 0: %v", err))
		return labels, nil
	}
	numbers, err := m.asNumbers(trained, target)
	if err != nil {
		return nil, err
	}

	// The matrix has every row, but a target has only those with a value.
	firstMissing := 0
	for i, label := range numbers {
		row := dataops.Origin(target, i)
		labels[row] = label
		if row == firstMissing {
			firstMissing++
		}
	}
	missing := len(labels) - len(numbers)
	if missing == 0 {
		return labels, nil
	}
	place := dataops.Place(d, firstMissing)
	if !isTest {
		return nil, diag.Errorf("no value for the target %q, and LIBSVM would learn any label put in its place",
			target.Name()).At(place).Advise("fill in or remove such rows").Advise("write npy or csv")
	}
	m.Notes.Add(diag.Warnf("%d of %d rows have no value for the target %q, which is written as 0; the first is %v",
		missing, len(labels), target.Name(), place))
	return labels, nil
}

// asNumbers returns a target as numbers. Text labels are counted from 1 in the training rows' order.
func (m *Matrix) asNumbers(trained, target *data.Target) ([]float64, error) {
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
		codes[c] = float64(dataops.IndexLabel(known, name) + 1)
		if codes[c] == 0 {
			m.Notes.Add(diag.Warnf("training never saw the label %q, which is written as 0", name).
				At(diag.Place{File: m.rows.data.Name()}))
		}
	}
	m.Notes.Add(diag.Notef("LIBSVM's labels are numbers, so these are counted from 1: %s", firstFew(known)))
	return seq.Pick(codes, class), nil
}

func firstFew(labels []string) string {
	const most = 12
	if len(labels) <= most {
		return strings.Join(labels, ", ")
	}
	return fmt.Sprintf("%s, ... (%d in all)", strings.Join(labels[:most], ", "), len(labels))
}
