package read

import (
	"fmt"
	"slices"

	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/table"
	"github.com/kernwright/kernwright/internal/format/tabular"
)

// named returns columns of which only the names are known.
func named(names []string) []tabular.Column {
	columns := make([]tabular.Column, len(names))
	for j, name := range names {
		columns[j].Name = name
	}
	return columns
}

// setColumns makes a table's columns, and chooses among them as the options ask.
// A list of numbers gives a column for each element.
func (r *reader) setColumns(declared []tabular.Column, hasHeader bool) error {
	var names []string
	var origins []*tabular.Column
	elements := map[string][]string{}
	for j, c := range declared {
		own := []string{c.Name}
		if c.Length > 0 {
			own = elementNames(c)
			elements[cell.LooseKey(c.Name)] = own
		}
		names = append(names, own...)
		origins = append(origins, slices.Repeat([]*tabular.Column{&declared[j]}, len(own))...)
	}
	if err := r.shared.SetColumns(names, hasHeader); err != nil {
		return err
	}
	for j, c := range r.shared.Columns {
		origin := origins[j]
		c.PerDay = origin.PerDay
		if origin.RowIndex {
			c.Use |= table.RowIndex
		}
		if origin.Length > 0 {
			c.List = cell.Clean(origin.Name)
		}
	}

	choices := r.options.Choices()
	choices.Ignore = expandLists(choices.Ignore, elements)
	choices.Keep = expandLists(choices.Keep, elements)
	for _, name := range expandLists(r.ignoreIfPresent, elements) {
		if r.shared.Column(name) != nil {
			choices.Ignore = append(choices.Ignore, name)
		}
	}
	return r.shared.Choose(choices)
}

func elementNames(list tabular.Column) []string {
	names := make([]string, list.Length)
	for k := range names {
		names[k] = fmt.Sprintf("%s[%d]", list.Name, k)
	}
	return names
}

// expandLists returns a copy of some names, with each list's replaced by those of its elements.
func expandLists(names []string, elements map[string][]string) []string {
	var expanded []string
	for _, name := range names {
		if own, isList := elements[cell.LooseKey(name)]; isList {
			expanded = append(expanded, own...)
		} else {
			expanded = append(expanded, name)
		}
	}
	return expanded
}
