package data

import (
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataset"
)

// A Target is the column to be predicted, on the rows that count: those in which
// it has a value, and whose weight is not 0. A row of totals does not count.
type Target dataset.Target

func (t *Target) inner() *dataset.Target { return (*dataset.Target)(t) }

// Target returns the column that training predicts. If none was named, and a
// column other than the last has a name such as Class, that is an error.
func (d *Dataset) Target() (*Target, error) {
	t, err := d.inner().OwnTarget()
	return (*Target)(t), err
}

// Name returns the column's name.
func (t *Target) Name() string { return t.inner().Name() }

// Notes report the rows that were left out.
func (t *Target) Notes() diag.Notes { return t.inner().Notes() }

// Numbers returns the target as numbers.
func (t *Target) Numbers() ([]float64, error) { return t.inner().Numbers() }

// Classes returns the distinct labels, spelled and ordered as they first appear,
// and each row's index among them. Numbers that are equal are one label.
func (t *Target) Classes() (labels []string, class []int, err error) { return t.inner().Classes() }
