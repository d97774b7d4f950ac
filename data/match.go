package data

import (
	"slices"

	"github.com/kernwright/kernwright/diag"
)

// A matching pairs a table's columns with an encoding's.
type matching struct {
	inputs []*column // nil for an unused input that the table lacks
	target *column
	notes  diag.Notes
}

// Target returns the column of d that holds what the training target held.
func (e *Encoding) Target(d *Dataset) (*Target, error) {
	if d == nil || d.rows == 0 || d.targetGiven || d.array != nil {
		return d.Target()
	}
	m, err := e.match(d)
	if err != nil {
		return nil, err
	}
	if m.target == nil && e.rules.Target == "" {
		return nil, d.errorf("cannot tell which column holds the target; give it with --target or --labels")
	}
	if m.target == nil {
		return nil, d.errorf("no column holds the target %q; give it with --target or --labels", e.rules.Target)
	}
	return d.targetIn(m.target)
}

func (e *Encoding) match(d *Dataset) (matching, error) {
	if e.rules.Header && d.header {
		return e.matchNames(d)
	}
	return e.matchPositions(d)
}

func (e *Encoding) matchNames(d *Dataset) (matching, error) {
	named, trained := d.finder(), map[string]bool{}
	for _, r := range e.rules.Columns {
		trained[r.Name] = true
	}
	find := func(name string) *column {
		c := named(name)
		// Another letter case will do, unless training had that name too.
		if c != nil && c.name != name && trained[c.name] {
			return nil
		}
		return c
	}
	m := matching{target: find(e.rules.Target)}
	var absent []string
	for _, r := range e.inputs {
		c := find(r.Name)
		if c == nil && r.Role != unusedRole {
			absent = append(absent, r.Name)
		}
		m.inputs = append(m.inputs, c)
	}
	if e.rules.Target == "" && len(absent) == 0 { // an imported model does not know its target's name
		others := slices.DeleteFunc(slices.Clone(d.columns), func(c *column) bool {
			return slices.Contains(m.inputs, c) || c.use&(ignored|kept) != 0 || c.unnamed
		})
		if m.target = nil; len(others) == 1 {
			m.target = others[0]
		}
	}
	if len(absent) > 0 {
		return m, d.errorOnLine(d.headerLine, "the model needs columns that are not here: %s; the columns are %s", list(absent), d.listColumns())
	}
	return m, nil
}

// matchPositions takes a table laid out as the training table was, or one with
// the inputs alone, or with the inputs and then the target.
func (e *Encoding) matchPositions(d *Dataset) (matching, error) {
	var m matching
	want, trained := len(e.inputs), e.rules.Columns
	if e.rules.Array != nil {
		want = e.features
	}
	trainedIndex := len(trained) > 0 && trained[0].Role == unusedRole
	columns := slices.DeleteFunc(slices.Clone(d.columns), func(c *column) bool {
		// A column that training ignored too keeps its place.
		ignoredBefore := c.index < len(trained) && trained[c.index].Role == unusedRole
		return c.use&ignored != 0 && !ignoredBefore || c.index == 0 && d.hasIndex() && !trainedIndex
	})
	if len(columns) == len(trained) && (!d.targetGiven || !slices.Contains(columns, d.target)) {
		for j, r := range trained {
			if r.Role == targetRole {
				m.target = columns[j]
			} else if r.Role != weightRole {
				m.inputs = append(m.inputs, columns[j])
			}
		}
	} else {
		m.inputs = slices.DeleteFunc(columns, func(c *column) bool { return c == d.weight || c == d.target && d.targetGiven })
		if !d.targetGiven && len(m.inputs) == want+1 {
			m.inputs, m.target = m.inputs[:want], m.inputs[want]
		}
	}
	if len(m.inputs) != want {
		return m, d.errorAt(0, "%d columns, but the model takes %d, or %d with the target; --ignore leaves columns out", len(m.inputs), want, want+1)
	}

	switch {
	case m.target != nil && !trainedIndex && isCounter(m.inputs[0]):
		m.notes = append(m.notes, d.warning("column %q counts the rows, but is taken for a feature; if it is an index, pass --ignore %[1]s", d.title(m.inputs[0])))
	case m.target != nil && d.header:
		m.notes = append(m.notes, d.warning("training had no column names, so columns go by position, and %q is taken for the target; --target names another", m.target.name))
	case d.header:
		m.notes = append(m.notes, diag.Notef("training had no column names, so columns go by position").At(diag.Place{File: d.source}))
	}
	return m, nil
}

// isCounter reports whether a column of some length counts up from 0 or 1.
func isCounter(c *column) bool {
	first, rows := 0.0, 0
	for i, v := range c.all() {
		if i == 0 && v == Number(1) {
			first = 1
		}
		if rows++; v != Number(first+float64(i)) {
			return false
		}
	}
	return rows >= 5
}

// hasIndex reports whether the first column is the unnamed index of pandas or R.
func (d *Dataset) hasIndex() bool { return d.columns[0].unnamed }

func (e *Encoding) listInputs() string {
	names := make([]string, len(e.inputs))
	for j, r := range e.inputs {
		names[j] = r.Name
	}
	return list(names)
}
