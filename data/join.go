package data

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/rows"
)

// Join returns the features of the datasets' rows, one dataset after another, so
// that one [Encoding] can be fitted to them all. Weights and any target that was
// asked for are left out, and so are the largest table's identifiers. Every other
// column is a feature: the last one too, and those that are constant.
//
// Tables must have the same features. They match by name, or by position where
// one has no names or is an array.
func Join(sets ...*Dataset) (*Dataset, error) {
	if len(sets) == 0 || slices.ContainsFunc(sets, func(d *Dataset) bool { return d == nil || d.rows == 0 }) {
		return nil, errNoRows
	}
	joined := &Dataset{options: sets[0].options, targetGiven: true}
	var names []string
	for _, d := range sets {
		names, joined.rows = append(names, d.source), joined.rows+d.rows
	}
	if joined.source = strings.Join(names, " and "); len(sets) == 1 {
		joined.places = sets[0].places
	}
	var err error
	if at := slices.IndexFunc(sets, func(d *Dataset) bool { return d.array != nil }); at >= 0 {
		err = joined.joinArrays(sets, sets[at])
	} else {
		err = joined.joinTables(sets)
	}
	if err != nil {
		return nil, err
	}
	return joined, nil
}

// joinArrays reads every set as the given array's rows are read.
func (d *Dataset) joinArrays(sets []*Dataset, like *Dataset) error {
	if d.kind, d.firstIndex, d.array = like.kind, like.firstIndex, like.array; len(sets) == 1 {
		return nil
	}
	encoding, _, err := FitEncoding(like, NoScale)
	if err != nil {
		return err
	}
	var parts []*Matrix
	columns, entries := 0, 0
	for _, set := range sets {
		if set.array == nil {
			if set, err = set.asFeaturesOf(like, encoding.features); err != nil {
				return err
			}
		}
		x, _, err := encoding.Apply(set)
		if err != nil {
			return err
		}
		_, width := x.Dims()
		parts, columns, entries = append(parts, x), max(columns, width), entries+rows.Entries(x)
	}
	b := rows.NewBuilder(d.rows, columns, entries, rows.WorthSparse(d.rows, columns, entries))
	for _, x := range parts {
		n, _ := x.Dims()
		for i := range n {
			b.Add(x.Row(i))
		}
	}
	d.array = numberArray{b.Matrix()}
	return nil
}

// asFeaturesOf returns a table's features, without the column in which
// [Dataset.Records] puts an array's labels. They must be as many as the array's.
func (d *Dataset) asFeaturesOf(array *Dataset, width int) (features *Dataset, err error) {
	if array.target != nil && d.finder()(array.target.name) != nil {
		if d, err = d.WithColumns(ReadOptions{Ignore: []string{array.target.name}}); err != nil {
			return nil, err
		}
	}
	if features, err = Join(d); err == nil && len(features.columns) != width {
		err = d.errorAt(0, "%d columns, but %s has %d features; --ignore leaves columns out", len(features.columns), array.source, width)
	}
	return features, err
}

func (d *Dataset) joinTables(sets []*Dataset) error {
	largest := slices.MaxFunc(sets, func(a, b *Dataset) int { return cmp.Compare(a.rows, b.rows) })
	features, identifiers, err := largest.features()
	if err != nil {
		return err
	}
	if d.header = true; identifiers != nil {
		d.notes = diag.Notes{diag.Notef("%s%s", identifierGuess, list(identifiers))}
	}
	if len(features) == 0 {
		return d.errorf("no column is left as a feature, among %s; --keep and --delimiter override the guesses", largest.listColumns())
	}
	cells := &book{missing: largest.columns[0].book.missing}
	for j, c := range features {
		d.columns = append(d.columns, &column{name: largest.title(c), use: c.use | kept, book: cells, index: j})
	}
	if len(sets) == 1 { // the cells can stay where they are
		for j, c := range features {
			d.columns[j].book, d.columns[j].index = c.book, c.index
		}
		return nil
	}
	for _, set := range sets {
		own, err := set.counterparts(largest, features)
		if err != nil {
			return err
		}
		for _, p := range own[0].book.pages {
			copied := page{rows: p.rows, stride: p.rows, texts: p.texts, cells: make([]float64, 0, p.rows*len(own))}
			for _, c := range own {
				copied.cells = append(copied.cells, p.cells[c.index*p.stride:][:p.rows]...)
			}
			cells.add(copied)
		}
	}
	return nil
}

// offered returns the columns that have no other part.
func (d *Dataset) offered() []*column {
	return slices.DeleteFunc(slices.Clone(d.columns), func(c *column) bool {
		return c.use&ignored != 0 || c == d.weight || c == d.target && d.targetGiven
	})
}

// features returns those of the offered columns that are not identifiers, and
// the names of the rest. It fails on a cell that cannot be read.
func (d *Dataset) features() (features []*column, identifiers []string, err error) {
	f := &fitter{Dataset: d, scale: NoScale, guessed: map[guess][]string{}}
	for _, c := range d.offered() {
		before := len(f.guessed[identifierGuess])
		if err := f.fit(&columnRule{Name: d.title(c)}, c); err != nil {
			return nil, nil, err
		}
		if len(f.guessed[identifierGuess]) == before {
			features = append(features, c)
		}
	}
	return features, f.guessed[identifierGuess], nil
}

// counterparts returns the columns of d that hold the features of another table.
func (d *Dataset) counterparts(other *Dataset, features []*column) (own []*column, err error) {
	if d == other {
		return features, nil
	}
	mine, _, err := d.features()
	if err != nil {
		return nil, err
	}
	offered, theirs := d.offered(), other.offered()
	if !d.header || !other.header {
		if len(offered) != len(theirs) {
			offered, theirs = mine, features
		}
		if len(offered) != len(theirs) {
			return nil, d.errorAt(0, "%d columns, but %s has %d; --ignore leaves columns out", len(offered), other.source, len(theirs))
		}
		for _, c := range features {
			own = append(own, offered[slices.Index(theirs, c)])
		}
		return own, nil
	}
	const lacks = "no column matches %q of %s; rename one, or pass --ignore %[1]q"
	find, findTheirs := d.finder(), other.finder()
	for _, c := range features {
		match := find(c.name)
		if !slices.Contains(offered, match) {
			return nil, d.errorOnLine(d.headerLine, lacks, c.name, other.source)
		}
		own = append(own, match)
	}
	for _, c := range mine {
		if findTheirs(c.name) == nil {
			return nil, other.errorOnLine(other.headerLine, lacks, c.name, d.source)
		}
	}
	return own, nil
}
