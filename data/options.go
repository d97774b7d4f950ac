package data

import (
	"slices"
	"strconv"
	"strings"
)

// ReadOptions choose among a file's columns. A column is given by its name, or
// by its position counted from 1. The zero value suits most files.
type ReadOptions struct {
	// Target is the column to predict. The default is a table's last column.
	Target string
	// WeightColumn holds the rows' weights.
	WeightColumn string
	// Ignore lists columns that are not features.
	Ignore []string
	// Keep lists columns that are features although they look like identifiers
	// or are constant.
	Keep []string
	// Categorical lists columns whose numbers stand for categories.
	Categorical []string
	// Header says whether a table's first row names its columns. Nil guesses.
	Header *bool
	// Labels is the path of a file with the target of each row, for data that
	// holds features only: IDX, or text with one label a line.
	Labels string
}

func (o ReadOptions) namesColumns() bool {
	return o.Target != "" || o.WeightColumn != "" || len(o.Ignore)+len(o.Keep)+len(o.Categorical) > 0
}

// setColumns makes a table's empty columns, and gives each its part.
func (d *Dataset) setColumns(names []string, o ReadOptions) (err error) {
	first := map[string]int{}
	for j, name := range names {
		name = strings.TrimSpace(toUTF8(name))
		if earlier, twice := first[title(name, j)]; twice && name != "" {
			return d.errorf("columns %d and %d are both named %q; rename one", earlier+1, j+1, name)
		}
		first[title(name, j)] = j
		d.columns = append(d.columns, &column{name: name})
	}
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
	return d.setTarget(o)
}

func (d *Dataset) setTarget(o ReadOptions) (err error) {
	switch {
	case o.Labels != "" && o.Target != "":
		return d.errorf("--target and --labels both give the target; drop one")
	case o.Labels != "":
		return nil
	case o.Target != "":
		if d.target, err = d.chosen("--target", o.Target); err != nil {
			return err
		}
		if d.targetGiven = true; d.target == d.weight || d.target.use&ignored != 0 {
			return d.errorf("column %q cannot be the target and also be ignored or hold the weights", d.title(d.target))
		}
	default:
		for _, c := range d.columns {
			if c != d.weight && c.use&ignored == 0 {
				d.target = c
			}
		}
	}
	if d.target != nil {
		d.target.spelling = map[float64]string{}
	}
	return nil
}

// chosen returns the column that a user gave by name or position.
func (d *Dataset) chosen(flag, name string) (*column, error) {
	if c := d.named(name); c != nil {
		return c, nil
	}
	if position, err := strconv.Atoi(name); err == nil && position >= 1 && position <= len(d.columns) {
		return d.columns[position-1], nil
	}
	return nil, d.errorf("%s %s: no such column; the columns are %s", flag, name, d.listColumns())
}

// named returns the column with exactly that name, or else the only one with
// that name in another letter case, or nil.
func (d *Dataset) named(name string) *column {
	if at := slices.IndexFunc(d.columns, func(c *column) bool { return c.name == name }); at >= 0 {
		return d.columns[at]
	}
	var found *column
	for _, c := range d.columns {
		if sameName(c.name, name) {
			if found != nil {
				return nil
			}
			found = c
		}
	}
	return found
}

func (d *Dataset) listColumns() string {
	titles := make([]string, len(d.columns))
	for j, c := range d.columns {
		titles[j] = title(c.name, j)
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
	return strings.Join(quoted, ", ")
}

// finish checks a dataset whose rows are all in, and attaches its labels file.
func (d *Dataset) finish(o ReadOptions) (*Dataset, error) {
	if d.rows == 0 {
		return nil, d.errorf("no rows of data")
	}
	if d.array != nil && o.namesColumns() {
		return nil, d.errorf("this format has no named columns, so --target, --ignore, --keep, --categorical and --weight-column do not apply")
	}
	for i := 0; d.weight != nil && i < d.rows; i++ {
		if w := d.weight.at(i); !w.isNumber || w.number < 0 {
			return nil, d.errorAt(i, "column %q: a weight must be a number of 0 or more, not %s", d.title(d.weight), clip(w.String()))
		}
	}
	if o.Labels == "" {
		return d, nil
	}
	labels, err := readLabels(o.Labels)
	if err != nil {
		return nil, err
	}
	if len(labels.numbers) != d.rows {
		return nil, d.errorf("%d rows, but %s has %d labels", d.rows, o.Labels, len(labels.numbers))
	}
	return d.withTarget(labels), nil
}
