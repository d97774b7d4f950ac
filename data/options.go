package data

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// ReadOptions choose among a file's columns, and settle what a file leaves open.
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
	// "NaN", beside those of [Text].
	Missing []string

	// Encoding is the character set of text that is not UTF-8 and has no byte-order mark.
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
	// Sheet is a workbook's sheet, by name or position. The default is the first
	// that is visible and not empty.
	Sheet string
	// Array is the array of an .npz file that holds the features.
	Array string

	// Threads is the number of threads that parse text. Zero means every core.
	Threads int
}

// Check says which option, if any, is out of range. Reading calls it too.
func (o ReadOptions) Check() error {
	switch {
	case o.Decimal != 0 && o.Decimal != '.' && o.Decimal != ',':
		return fmt.Errorf("the decimal mark is a point or a comma, not %q", o.Decimal)
	case o.Delimiter > '~' || strings.IndexByte("\"\r\n.+-eE0123456789", o.Delimiter) >= 0:
		return fmt.Errorf("%q cannot be a delimiter", o.Delimiter)
	case o.Labels != "" && o.Target != "":
		return errors.New("--target and --labels both give the target; drop one")
	case o.NoTarget && (o.Labels != "" || o.Target != ""):
		return errors.New("a target is given for data that is to have none; drop --target or --labels")
	case !dateOrderNames.Has(o.Dates):
		return fmt.Errorf("unknown order of dates %d", o.Dates)
	}
	return nil
}

func (o ReadOptions) namesColumns() bool {
	return o.Target != "" || o.WeightColumn != "" || len(o.Ignore)+len(o.Keep)+len(o.Categorical)+len(o.Missing) > 0
}

func (o ReadOptions) missing() []Value {
	var values []Value
	for _, marker := range o.Missing {
		if values = append(values, Text(marker)); strings.EqualFold(marker, "NaN") {
			values = append(values, Text("NaN"), Text("nan"), Text("NAN"))
		}
	}
	return values
}

// setColumns makes a table's columns, and gives each its part.
func (d *Dataset) setColumns(names []string, header bool) (err error) {
	if len(names) == 0 || len(names) > maxDenseColumns {
		return d.errorOnLine(d.headerLine, "%d columns, where a table has 1 to %d; write wider data as LIBSVM text", len(names), maxDenseColumns)
	}
	d.header = header
	first := map[string]int{}
	for j, name := range names {
		c := &column{name: clean(name), index: j}
		if c.unnamed = header && c.name == ""; c.unnamed {
			c.name = "unnamed " + strconv.Itoa(j+1)
		}
		if earlier, twice := first[c.name]; twice && header {
			return d.errorOnLine(d.headerLine, "columns %d and %d are both named %q; rename one", earlier+1, j+1, c.name)
		}
		first[c.name], d.columns = j, append(d.columns, c)
	}
	return d.chooseColumns()
}

// chooseColumns gives each column the part that the options ask for.
func (d *Dataset) chooseColumns() (err error) {
	o := d.options
	for _, list := range []struct {
		flag    string
		columns []string
		use     use
	}{{"--ignore", o.Ignore, ignored}, {"--keep", o.Keep, kept}, {"--categorical", o.Categorical, categorical}} {
		for _, name := range list.columns {
			c, err := d.chosen(list.flag, name)
			if err != nil {
				return err
			}
			c.use |= list.use
		}
	}
	if o.WeightColumn != "" {
		if d.weight, err = d.chosen("--weight-column", o.WeightColumn); err != nil {
			return err
		}
	}
	return d.setTarget()
}

func (d *Dataset) setTarget() (err error) {
	switch {
	case d.targetGiven: // it comes from elsewhere, or there is none
		return nil
	case d.options.Target != "":
		if d.target, err = d.chosen("--target", d.options.Target); err != nil {
			return err
		}
		if d.targetGiven = true; d.target == d.weight || d.target.use&ignored != 0 {
			return d.errorf("column %q cannot be the target and also be ignored or hold the weights", d.title(d.target))
		}
	default:
		for _, c := range d.columns {
			// Beside named columns, an unnamed one is more likely a stray note.
			if c != d.weight && c.use&ignored == 0 && (!c.unnamed || d.target == nil || d.target.unnamed) {
				d.target = c
			}
		}
	}
	if d.target != nil {
		d.target.use |= labels
	}
	return nil
}

// ErrNoColumn is in the error for an option that names a column which is not there.
var ErrNoColumn = errors.New("no such column")

// chosen returns the column that a user gave by name or position.
func (d *Dataset) chosen(flag, name string) (*column, error) {
	if c := d.finder()(name); c != nil {
		return c, nil
	}
	if position, err := strconv.Atoi(name); err == nil && position >= 1 && position <= len(d.columns) {
		return d.columns[position-1], nil
	}
	return nil, d.errorf("%s %s: %w; the columns are %s", flag, name, ErrNoColumn, d.listColumns())
}

// finder returns a function that finds the column with exactly a name, or else
// the only one whose name differs just in letter case or spacing, or else nil.
func (d *Dataset) finder() func(name string) *column {
	exact, loose := map[string]*column{}, map[string]*column{}
	for _, c := range slices.Backward(d.columns) {
		if c.name == "" {
			continue
		}
		key := looseKey(c.name)
		if _, twice := loose[key]; twice {
			loose[key] = nil
		} else {
			loose[key] = c
		}
		exact[c.name] = c
	}
	return func(name string) *column { return cmp.Or(exact[name], loose[looseKey(name)]) }
}

func (d *Dataset) listColumns() string {
	titles := make([]string, len(d.columns))
	for j, c := range d.columns {
		titles[j] = d.title(c)
	}
	return list(titles)
}

// list quotes the first few names for a message.
func list(names []string) string {
	const most = 8
	quoted := make([]string, min(len(names), most))
	for i := range quoted {
		quoted[i] = clip(names[i])
	}
	if len(names) > most {
		return strings.Join(quoted, ", ") + " and " + strconv.Itoa(len(names)-most) + " more"
	}
	return cmp.Or(strings.Join(quoted, ", "), "none")
}
