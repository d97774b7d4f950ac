package encode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/data/table"
	"github.com/kernwright/kernwright/internal/engine/rows"
)

// Join returns the features of the datasets' rows, one dataset after another, so
// that one encoding can be fitted to them all. dataops.Join has the rules.
func Join(sets ...*dataset.Dataset) (*dataset.Dataset, error) {
	if len(sets) == 0 || slices.ContainsFunc(sets, (*dataset.Dataset).Empty) {
		return nil, dataset.ErrNoRows
	}
	joined := &dataset.Dataset{Missing: sets[0].Missing, Dates: sets[0].Dates, TargetGiven: true, Joined: true}
	var sources []string
	bytes := 0.0
	for _, d := range sets {
		sources = append(sources, d.Source)
		joined.Rows += d.Rows
		bytes += bytesOf(d)
	}
	joined.Source = strings.Join(sources, " and ")
	if len(sets) == 1 {
		joined.Places = sets[0].Places
	}
	const copies = 2 // the sets, and their join
	if err := checkRoom(joined, copies*bytes); err != nil {
		return nil, err
	}

	var err error
	if at := slices.IndexFunc(sets, func(d *dataset.Dataset) bool { return d.Array != nil }); at >= 0 {
		err = joinArrays(joined, sets, sets[at])
	} else {
		err = joinTables(joined, sets)
	}
	if err != nil {
		return nil, err
	}
	return joined, nil
}

// joinArrays reads every set as the rows of one of them, an array, are read.
func joinArrays(joined *dataset.Dataset, sets []*dataset.Dataset, array *dataset.Dataset) error {
	joined.Kind = array.Kind
	joined.FirstIndex = array.FirstIndex
	if len(sets) == 1 {
		joined.Array = array.Array
		return nil
	}
	encoding, _, err := Fit(array, NoScale)
	if err != nil {
		return err
	}
	var parts []*rows.Matrix
	columns, entries := 0, 0
	for _, d := range sets {
		features, err := asArrayFeatures(d, array)
		if err != nil {
			return err
		}
		x, _, err := encoding.Apply(features)
		if err != nil {
			return err
		}
		_, width := x.Dims()
		parts = append(parts, x)
		columns = max(columns, width)
		entries += rows.Entries(x)
	}
	builder := rows.NewBuilder(joined.Rows, columns, entries, rows.WorthSparse(joined.Rows, columns, entries))
	for _, x := range parts {
		height, _ := x.Dims()
		for i := range height {
			builder.Add(x.Row(i))
		}
	}
	joined.Array = dataset.Numbers{Matrix: builder.Matrix()}
	return nil
}

// asArrayFeatures returns d if it is an array, or else its features, which must be
// as many as the array's. They lack the column in which Records puts an array's labels.
func asArrayFeatures(d, array *dataset.Dataset) (*dataset.Dataset, error) {
	if d.Array != nil {
		return d, nil
	}
	if array.Target != nil && d.ByName().Find(array.Target.Name) != nil {
		unlabelled, err := d.WithChoices(dataset.Choices{Ignore: []string{array.Target.Name}})
		if err != nil {
			return nil, err
		}
		d = unlabelled
	}
	features, err := Join(d)
	if err != nil {
		return nil, err
	}
	if len(features.Columns) != array.Array.Width() {
		return nil, errColumnCount(d, diag.Errorf("%d columns, but %s has %d features",
			len(features.Columns), array.Source, array.Array.Width()))
	}
	return features, nil
}

func joinTables(joined *dataset.Dataset, sets []*dataset.Dataset) error {
	largest := slices.MaxFunc(sets, func(a, b *dataset.Dataset) int { return cmp.Compare(a.Rows, b.Rows) })
	features, identifiers, err := featureColumns(largest)
	if err != nil {
		return err
	}
	if len(features) == 0 {
		return adviseOnGuesses(joined.Errorf("no column is left as a feature, among %s", largest.ListColumns()))
	}
	if identifiers != nil {
		joined.Notes.Add(identifiersNote(identifiers))
	}
	joined.HasHeader = true
	for _, c := range features {
		kept := *c
		kept.Name = c.Title()
		kept.Unnamed = false
		kept.Use |= table.Kept
		if !c.Is(table.Kept) && c.List == "" && isNamedIdentifier(largest, c) {
			kept.Use |= table.Categorical
		}
		joined.Columns = append(joined.Columns, &kept)
	}
	if len(sets) == 1 { // the cells can stay where they are
		return nil
	}

	store := &table.Store{Missing: features[0].Store.Missing}
	for _, d := range sets {
		own, err := counterparts(d, largest, features)
		if err != nil {
			return err
		}
		store.AddColumns(own)
	}
	for j, c := range joined.Columns {
		c.Store = store
		c.Index = j
	}
	return nil
}

// isFree is false for a column that is ignored, holds the weights, or was asked for as the target.
func isFree(d *dataset.Dataset, c *table.Column) bool {
	return !c.Is(table.Ignored) && c != d.Weight && (c != d.Target || !d.TargetGiven)
}

func freeColumns(d *dataset.Dataset) []*table.Column {
	return without(d.Columns, func(c *table.Column) bool { return !isFree(d, c) })
}

// featureColumns returns the free columns that are not identifiers, and the names
// of those that are. It fails on a cell that cannot be read.
func featureColumns(d *dataset.Dataset) (features []*table.Column, identifiers []string, err error) {
	m := method{scale: NoScale}
	f := m.newTableFitter(d)
	free := freeColumns(d)
	guesses := m.guessColumns(d, free)
	for _, c := range free {
		before := len(f.identifiers)
		if err := f.fit(&columnRule{Name: c.Title()}, c, guesses[c]); err != nil {
			return nil, nil, err
		}
		if len(f.identifiers) == before {
			features = append(features, c)
		}
	}
	return features, f.identifiers, nil
}

// counterparts returns the columns of d that hold the features of another table.
func counterparts(d, other *dataset.Dataset, otherFeatures []*table.Column) ([]*table.Column, error) {
	if d == other {
		return otherFeatures, nil
	}
	features, _, err := featureColumns(d)
	if err != nil {
		return nil, err
	}
	if d.HasHeader && other.HasHeader {
		return counterpartsByName(d, other, features, otherFeatures)
	}
	free, otherFree := freeColumns(d), freeColumns(other)
	if len(free) != len(otherFree) {
		if len(features) != len(otherFeatures) {
			return nil, errColumnCount(d, diag.Errorf("%d columns, but %s has %d",
				len(features), other.Source, len(otherFeatures)))
		}
		return features, nil
	}
	var own []*table.Column
	for at, c := range otherFree {
		if len(own) < len(otherFeatures) && c == otherFeatures[len(own)] {
			own = append(own, free[at])
		}
	}
	return own, nil
}

func counterpartsByName(d, other *dataset.Dataset, features, otherFeatures []*table.Column) ([]*table.Column, error) {
	byName, otherByName := d.ByName(), other.ByName()
	var own []*table.Column
	for _, c := range otherFeatures {
		match := byName.Find(c.Name)
		if match == nil || !isFree(d, match) {
			return nil, errNoCounterpart(d, other, c)
		}
		own = append(own, match)
	}
	for _, c := range features {
		if otherByName.Find(c.Name) == nil {
			return nil, errNoCounterpart(other, d, c)
		}
	}
	return own, nil
}

// errNoCounterpart says that one table lacks a column of another.
func errNoCounterpart(lacking, having *dataset.Dataset, c *table.Column) error {
	err := diag.Errorf("no column matches %q of %s", c.Name, having.Source).At(lacking.HeaderPlace())
	return adviseIgnoring(err.Advise("rename one"), c.Name)
}
