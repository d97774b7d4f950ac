// Package gramfile writes the kernel matrix of a dataset, for programs that take a
// precomputed kernel.
package gramfile

import (
	"math"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/learn/problem"
	"github.com/kernwright/kernwright/internal/tower"
	"github.com/kernwright/kernwright/kernel"
)

// Settings say which matrix to write, and how.
type Settings struct {
	// Kernel may leave its rate to be chosen from the training rows.
	Kernel kernel.Kernel
	// Raw takes the paper's tower of exponentials, not divided by its value at 1.
	Raw   bool
	Scale data.Scale
	// Read is how the training rows were read, which says where their target is.
	Read   data.ReadOptions
	Format Format

	Seed    uint64
	Threads int
}

// A Matrix has a column for each training row, and a row for each test row.
type Matrix struct {
	// Kernel has its rate set.
	Kernel   kernel.Kernel
	Encoding *data.Encoding
	Notes    diag.Notes

	settings      Settings
	rows, columns side
	factor        float64   // of every value
	labels        []float64 // of the rows, for LIBSVM's format
}

// A side is the dataset along one side of the matrix, raw and encoded.
type side struct {
	data *data.Dataset
	x    *data.Matrix
}

// New prepares the matrix of test against training, which decides the encoding and
// a missing rate. If test is nil, the training rows meet themselves.
func New(training, test *data.Dataset, s Settings) (*Matrix, error) {
	p, err := problem.Unlabelled(training, problem.Settings{Scale: s.Scale, Seed: s.Seed})
	if err != nil {
		return nil, err
	}
	m := &Matrix{Encoding: p.Encoding, settings: s, columns: side{data: training, x: p.X}, factor: 1}
	m.noteTarget()
	m.noteScaling()
	m.Notes.Add(p.Notes...)

	m.Kernel, err = p.Rated(s.Kernel)
	if err != nil {
		return nil, err
	}
	if s.Kernel.Rate() == 0 {
		m.Notes.Add(diag.Notef("chose %v %v from %s", diag.Rate, m.Kernel.Rate(), training.Name()))
	}
	if s.Raw {
		m.factor = math.Exp(tower.LogDivisor(m.Kernel))
	}

	m.rows = m.columns
	if test != nil {
		x, notes, err := m.Encoding.Apply(test)
		if err != nil {
			return nil, err
		}
		m.Notes.Add(notes...)
		m.rows = side{data: test, x: x}
	}
	if s.Format == LIBSVM {
		m.labels, err = m.rowLabels()
		if err != nil {
			return nil, err
		}
	}
	return m, nil
}

// Dims returns the number of rows and of columns.
func (m *Matrix) Dims() (height, width int) { return m.rows.data.Len(), m.columns.data.Len() }

// noteTarget says which column is set aside. A target that cannot be read does no harm here.
func (m *Matrix) noteTarget() {
	training := m.columns.data
	read := m.settings.Read
	target, err := training.Target()
	isTable := m.Encoding.Inputs() != nil

	aside := func(column diag.Text) {
		m.Notes.Add(diag.Notef("%v is the target, and stays out of the kernel", column).
			Advise("%v makes every column a feature", diag.NoTarget))
	}
	switch {
	case read.NoTarget, read.Labels != "", !isTable && err != nil:
		m.Notes.Add(diag.Notef("no column of %s is set aside as a target", training.Name()))
	case !isTable:
		m.Notes.Add(diag.Notef("the labels stay out of the kernel"))
	case err == nil:
		aside(diag.Textf("column %q", target.Name()))
	case read.Target != "":
		aside(diag.Textf("column %q", read.Target))
	default:
		aside(diag.Textf("the last column"))
	}
	if err != nil || read.NoTarget {
		return
	}

	missing := training.Len() - dataops.TargetRows(target).Len()
	if missing == 0 {
		m.Notes.Add(target.Notes()...)
		return
	}
	m.Notes.Add(diag.Warnf("%d of %d rows of %s have no value for the target; "+
		"train leaves them out, but the matrix keeps them", missing, training.Len(), training.Name()))
}

// noteScaling warns if the user gave a rate, but did not ask for the scaling that changes its meaning.
func (m *Matrix) noteScaling() {
	if !dataops.Scales(m.Encoding) {
		m.Notes.Add(diag.Notef("the features are %v", m.Encoding))
		return
	}
	note := diag.Notef("the features are %v, and the %v applies after that", m.Encoding, diag.Rate)
	if m.settings.Scale == data.AutoScale && m.settings.Kernel.Rate() != 0 {
		note = note.Advise("%v takes them as they are", diag.Scale.To("none"))
		note.Warning = true
	}
	m.Notes.Add(note)
}
