package data

import (
	"fmt"
	"slices"
)

// A matching pairs a table's columns with an encoding's.
type matching struct {
	inputs []*column // nil for an unused input that the table lacks
	target *column
	notes  []string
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
		if c == nil && isDigits(name) {
			// A column without a name goes by its position.
			c, _ = d.chosen("", name)
		}
		// Another letter case will do, unless training had that name too.
		if c != nil && d.title(c) != name && (trained[c.name] || looseKey(c.name) != looseKey(name)) {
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
	if len(absent) > 0 {
		return m, d.errorOnLine(d.headerLine, "the model needs columns that are not here: %s; the columns are %s", list(absent), d.listColumns())
	}
	return m, nil
}

// matchPositions takes a table laid out as the training table was, or one with
// the inputs alone, or with the inputs and then the target.
func (e *Encoding) matchPositions(d *Dataset) (matching, error) {
	var m matching
	want := len(e.inputs)
	if e.rules.Array != nil {
		want = e.features
	}
	if d.header {
		m.notes = append(m.notes, fmt.Sprintf("%s: the training data had no column names, so columns go by position", d.source))
	}
	if len(d.columns) == len(e.rules.Columns) && !d.hasIndex() {
		for j, r := range e.rules.Columns {
			if r.Role == targetRole {
				m.target = d.columns[j]
			} else if r.Role != weightRole {
				m.inputs = append(m.inputs, d.columns[j])
			}
		}
		return m, nil
	}
	m.inputs = slices.DeleteFunc(slices.Clone(d.columns), func(c *column) bool {
		return c.use&ignored != 0 || c == d.weight || c == d.target && d.targetGiven || c.index == 0 && d.hasIndex()
	})
	if !d.targetGiven && len(m.inputs) == want+1 {
		m.inputs, m.target = m.inputs[:want], m.inputs[want]
	}
	if len(m.inputs) != want {
		return m, d.errorAt(0, "%d columns, but the model takes %d, or %d with the target", len(m.inputs), want, want+1)
	}
	return m, nil
}

// hasIndex reports whether the first column is the unnamed index of pandas or R.
func (d *Dataset) hasIndex() bool { return d.header && d.columns[0].name == "" }

func (e *Encoding) listInputs() string {
	names := make([]string, len(e.inputs))
	for j, r := range e.inputs {
		names[j] = r.Name
	}
	return list(names)
}
