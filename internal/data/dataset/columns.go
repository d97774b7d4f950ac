package dataset

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/table"
	"github.com/kernwright/kernwright/internal/quote"
)

// Choices say what a table's columns are for. Each gives a column by its name, or
// by its position from 1.
type Choices struct {
	Target       string
	WeightColumn string
	Ignore       []string
	Keep         []string
	Categorical  []string
}

// A columnList is the columns that a setting gives a use.
type columnList struct {
	setting diag.Setting
	names   []string
	use     table.Use
}

func (c Choices) lists() []columnList {
	return []columnList{
		{setting: diag.Ignore, names: c.Ignore, use: table.Ignored},
		{setting: diag.Keep, names: c.Keep, use: table.Kept},
		{setting: diag.Categorical, names: c.Categorical, use: table.Categorical},
	}
}

// errNoColumn is in the error for a choice of a column that is not there.
var errNoColumn = errors.New("no such column")

// SetColumns makes the columns of a table that is being read. The names are empty
// if it has no header.
func (d *Dataset) SetColumns(names []string, hasHeader bool) error {
	if len(names) == 0 || len(names) > MaxDenseColumns {
		return diag.Errorf("%d columns, where a table has 1 to %d", len(names), MaxDenseColumns).
			At(d.HeaderPlace()).Advise("write wider data as LIBSVM text")
	}
	d.HasHeader = hasHeader
	positions := map[string]int{}
	for j, name := range names {
		c := &table.Column{Name: cell.Clean(name), Index: j}
		if hasHeader && c.Name == "" {
			c.Name = "unnamed " + strconv.Itoa(j+1)
			c.Unnamed = true
		}
		if earlier, twice := positions[c.Name]; twice && hasHeader {
			return diag.Errorf("columns %d and %d are both named %q", earlier, j+1, c.Name).
				At(d.HeaderPlace()).Advise("rename one")
		}
		positions[c.Name] = j + 1
		d.Columns = append(d.Columns, c)
	}
	return nil
}

// Choose gives the columns of a table that is being read their uses, and picks
// its target and weights.
func (d *Dataset) Choose(choices Choices) error {
	index := d.ByName()
	for _, list := range choices.lists() {
		for _, name := range list.names {
			columns := index.all(name)
			if columns == nil {
				return d.errNotChosen(list.setting, name)
			}
			for _, c := range columns {
				c.Use |= list.use
			}
		}
	}
	if choices.WeightColumn != "" {
		c, err := d.chosen(diag.WeightColumn, choices.WeightColumn)
		if err != nil {
			return err
		}
		d.Weight = c
	}
	if d.TargetGiven { // it comes from elsewhere, or there is none
		return nil
	}
	return d.chooseTarget(choices.Target)
}

func (d *Dataset) chooseTarget(name string) error {
	if name == "" {
		d.Target = d.defaultTarget()
		if d.endsInWeightName() { // so that the column before may yet become the target
			d.Columns[len(d.Columns)-2].Use |= table.Labels
		}
	} else {
		c, err := d.chosen(diag.Target, name)
		if err != nil {
			return err
		}
		if c == d.Weight || c.Is(table.Ignored) {
			return d.Errorf("column %q cannot be the target and also be ignored or hold the weights", c.Title())
		}
		d.Target = c
		d.TargetGiven = true
	}
	if d.Target != nil {
		d.Target.Use |= table.Labels
	}
	return nil
}

// defaultTarget returns the last column that has no other use, or nil. Beside
// named columns, an unnamed one is more likely a note in the margin.
func (d *Dataset) defaultTarget() *table.Column {
	var last *table.Column
	for _, c := range d.Columns {
		free := c != d.Weight && !c.Is(table.Ignored|table.RowIndex) && c.List == ""
		if free && (!c.Unnamed || last == nil || last.Unnamed) {
			last = c
		}
	}
	return last
}

// WithChoices returns a table with further columns chosen.
func (d *Dataset) WithChoices(choices Choices) (*Dataset, error) {
	changed := d.WithStores(func(same *table.Store) *table.Store { return same })
	if err := changed.Choose(choices); err != nil {
		return nil, err
	}
	return changed, changed.CheckWeights()
}

func (d *Dataset) chosen(setting diag.Setting, name string) (*table.Column, error) {
	c := d.Column(name)
	if c == nil {
		return nil, d.errNotChosen(setting, name)
	}
	return c, nil
}

func (d *Dataset) errNotChosen(setting diag.Setting, name string) error {
	return d.Errorf("%v: %w; the columns are %s", setting.To(name), errNoColumn, d.ListColumns())
}

// Column is [NameIndex.Chosen] for a single name.
func (d *Dataset) Column(name string) *table.Column { return d.ByName().Chosen(name) }

// A NameIndex finds a table's columns by name.
type NameIndex struct {
	columns []*table.Column
	exact   map[string]*table.Column
	loose   map[string]*table.Column   // holds nil for a key that several columns have
	parts   map[string][]*table.Column // of each list and struct, by its loose key
}

// ByName indexes the columns.
func (d *Dataset) ByName() NameIndex {
	index := NameIndex{
		columns: d.Columns,
		exact:   map[string]*table.Column{},
		loose:   map[string]*table.Column{},
		parts:   map[string][]*table.Column{},
	}
	for _, c := range slices.Backward(d.Columns) {
		if c.Name == "" {
			continue
		}
		for _, whole := range c.Within {
			key := cell.LooseKey(whole)
			index.parts[key] = append(index.parts[key], c)
		}
		index.exact[c.Name] = c
		key := cell.LooseKey(c.Name)
		if _, twice := index.loose[key]; twice {
			index.loose[key] = nil
		} else {
			index.loose[key] = c
		}
	}
	return index
}

// Find returns the column with exactly a name, or else the only one whose name
// differs just in letter case or spacing, or else nil.
func (index NameIndex) Find(name string) *table.Column {
	return cmp.Or(index.exact[name], index.loose[cell.LooseKey(name)])
}

// Chosen returns the column that a user gave by name or position, or nil.
func (index NameIndex) Chosen(name string) *table.Column {
	if c := index.Find(name); c != nil {
		return c
	}
	position, err := strconv.Atoi(name)
	if err != nil || position < 1 || position > len(index.columns) {
		return nil
	}
	return index.columns[position-1]
}

// all returns the parts of the list or struct with a name, or else the column that it gives.
func (index NameIndex) all(name string) []*table.Column {
	if parts := index.parts[cell.LooseKey(name)]; parts != nil && index.exact[name] == nil {
		return parts
	}
	if c := index.Chosen(name); c != nil {
		return []*table.Column{c}
	}
	return nil
}

// Present returns those of the names that give any column.
func (index NameIndex) Present(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return index.all(name) == nil })
}

// HasIndex reports whether a table's first column is the unnamed index of pandas or R.
func (d *Dataset) HasIndex() bool { return d.Columns[0].Unnamed }

// Titles returns the title of each column.
func (d *Dataset) Titles() []string {
	var titles []string
	for _, c := range d.Columns {
		titles = append(titles, c.Title())
	}
	return titles
}

// ListColumns lists the columns for a message.
func (d *Dataset) ListColumns() string { return quote.List(d.Titles()) }

// DateOrder returns the order of a column's dates: the user's, or else the first
// that a date shows, or else AutoDates.
func (d *Dataset) DateOrder(c *table.Column) cell.DateOrder {
	if d.Dates != cell.AutoDates {
		return d.Dates
	}
	for _, v := range c.All() {
		if order := v.DateOrder(); order != cell.AutoDates {
			return order
		}
	}
	return cell.AutoDates
}
