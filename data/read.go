package data

import (
	"io"
	"iter"
	"os"
	"slices"

	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/data/read"
)

// ReadFile reads the file at path, as [Read] does.
func ReadFile(path string, options ReadOptions) (*Dataset, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return Read(f, path, options)
}

// Read reads a delimited table, LIBSVM text, IDX, NumPy's .npy and .npz, or
// CIFAR-10's binary batches, and Parquet and Excel files if their packages are
// imported. It tells them apart by content, and undoes gzip, bzip2, xz and zstd.
// Messages call the source by name.
func Read(r io.Reader, name string, options ReadOptions) (*Dataset, error) {
	return sealed(read.All(r, name, read.Options(options)))
}

// Batches reads as [Read] does, but yields the rows in order, some megabytes at
// a time, so that a file need not fit in memory. It yields nothing after an error.
func Batches(r io.Reader, name string, options ReadOptions) iter.Seq2[*Dataset, error] {
	return func(yield func(*Dataset, error) bool) {
		for batch, err := range read.Batches(r, name, read.Options(options)) {
			if !yield(sealed(batch, err)) {
				return
			}
		}
	}
}

// ReadOptions choose among a file's columns, and say what a file leaves open.
// A column is given by its name, or by its position counted from 1. The zero
// value suits most files.
type ReadOptions struct {
	// Target is the column to predict, or that array of an .npz file. The
	// default is a table's last column.
	Target string
	// NoTarget makes a table's last column a feature like the others. Labels
	// that a format holds apart, as LIBSVM text does, are still a target.
	NoTarget bool
	// Labels is the path of a file with the target of each row, in one column,
	// for data that holds features only.
	Labels string
	// WeightColumn holds the rows' weights.
	WeightColumn string
	// Ignore lists columns that are not features.
	Ignore []string
	// Keep lists columns that are features although they look like identifiers
	// or are constant.
	Keep []string
	// Categorical lists columns whose values are categories, whatever they look like.
	Categorical []string
	// Missing lists cells that stand for a missing value, such as "-999" or
	// "NaN", beside those of [Parse].
	Missing []string
	// NotMissing takes marks such as "NA" off that list, so that they are text.
	NotMissing []string

	// Encoding is the character set of text that has no byte-order mark, by one
	// of its names in HTML, such as "windows-1252" or "shift_jis". It holds for
	// the file of Labels too. The default is UTF-8, and text that is not valid
	// UTF-8 is then an error.
	Encoding string
	// LIBSVM reads text as LIBSVM's, whatever it looks like.
	LIBSVM bool
	// Header says whether a table's first row names its columns. Nil guesses.
	Header *bool
	// Delimiter splits a table's cells; a space stands for any run of spaces
	// and tabs. Zero guesses.
	Delimiter byte
	// Decimal is a table's decimal mark, '.' or ','. The other may then group
	// thousands. Zero guesses.
	Decimal byte
	// Dates says how to read 01/02/2024.
	Dates DateOrder
	// Dialect is that of a model's training file, from [Encoding.Dialect]. It settles
	// what this file leaves open: whether 8,000 is eight thousand, and the character set.
	Dialect Dialect
	// Needed, unless it is nil, names the columns that a model uses. What cannot be
	// read, such as a map or #REF!, is then no error in the others.
	Needed []string
	// Sheet is a workbook's sheet, by name or position. The default is the first
	// that is visible and not empty.
	Sheet string
	// Array is the array of an .npz file that holds the features.
	Array string

	// Threads is the number of threads that parse text. Zero means every core.
	Threads int
}

// Check says which option, if any, is out of range. Reading calls it too.
func (o ReadOptions) Check() error { return read.Options(o).Check() }

// For returns the options for rows that a model is to take. They have the dialect
// of its training file, its marks for a missing cell, and the columns that it needs.
func (o ReadOptions) For(e *Encoding) ReadOptions {
	o.Dialect = e.Dialect()
	o.Missing = slices.Concat(o.Missing, e.Missing())
	o.Needed = e.inner().Needed()
	return o
}

// A Dialect is how a file of text was written: its decimal mark, whether it groups
// thousands, and its character set.
type Dialect = dataset.Dialect

// A DateOrder says how to read a date such as 01/02/2024. Its MarshalText and
// UnmarshalText methods use the words auto, day-first and month-first.
type DateOrder = cell.DateOrder

const (
	// AutoDates takes the order from a date that can be read only one way.
	AutoDates DateOrder = cell.AutoDates
	// DayFirst reads it as the first of February.
	DayFirst DateOrder = cell.DayFirst
	// MonthFirst reads it as the second of January.
	MonthFirst DateOrder = cell.MonthFirst
)
