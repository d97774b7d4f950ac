package encode

import (
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/data/table"
	"github.com/kernwright/kernwright/internal/quote"
)

// A matching pairs a table's columns with an encoding's.
type matching struct {
	inputs []*table.Column // nil for an unused input that the table lacks
	target *table.Column
	notes  diag.Notes
}

// Target returns the column of d that holds what the training target held.
func (e *Encoding) Target(d *dataset.Dataset) (*dataset.Target, error) {
	if e.isRelease1Table() && !d.Empty() {
		d = withMarksMissing(d)
	}
	if d.Empty() || d.TargetGiven || d.Array != nil {
		return d.OwnTarget()
	}
	m, err := e.match(d)
	if err != nil {
		return nil, err
	}
	if m.target != nil {
		return d.TargetIn(m.target)
	}
	absent := d.Errorf("no column holds the target %q", e.rules.Target)
	if e.rules.Target == "" {
		absent = d.Errorf("cannot tell which column holds the target")
	}
	return nil, absent.Advise("give it with %v or %v", diag.Target, diag.Labels)
}

func (e *Encoding) match(d *dataset.Dataset) (matching, error) {
	if e.rules.Header && d.HasHeader {
		return e.matchNames(d)
	}
	return e.matchPositions(d)
}

func (e *Encoding) matchNames(d *dataset.Dataset) (matching, error) {
	inTraining := map[string]bool{}
	for _, rule := range e.rules.Columns {
		inTraining[rule.Name] = true
	}
	byName := d.ByName()
	find := func(name string) *table.Column {
		c := byName.Find(name)
		// Another letter case will do, unless training had that name too.
		if c != nil && c.Name != name && inTraining[c.Name] {
			return nil
		}
		return c
	}

	var m matching
	var absent []string
	for _, rule := range e.inputs {
		c := find(rule.Name)
		if c == nil && rule.Role != unusedRole {
			absent = append(absent, rule.Name)
		}
		m.inputs = append(m.inputs, c)
	}
	if err := e.checkLists(d, m.inputs); err != nil {
		return matching{}, err
	}
	if absent != nil {
		return matching{}, diag.Errorf("the model needs columns that are not here: %s; the columns are %s",
			quote.List(absent), d.ListColumns()).At(d.HeaderPlace())
	}
	if e.rules.Target != "" {
		m.target = find(e.rules.Target)
		return m, nil
	}
	// An imported model does not know its target's name, so that is the one column left over.
	isInput := map[*table.Column]bool{}
	for _, c := range m.inputs {
		isInput[c] = true
	}
	others := without(d.Columns, func(c *table.Column) bool {
		return isInput[c] || c.Is(table.Ignored|table.Kept|table.RowIndex) || c.Unnamed
	})
	if len(others) == 1 {
		m.target = others[0]
	}
	return m, nil
}

// without returns a copy of the columns, less some.
func without(columns []*table.Column, dropped func(*table.Column) bool) []*table.Column {
	return slices.DeleteFunc(slices.Clone(columns), dropped)
}

// unusedInTraining reports whether the training table had an unused column in a position.
func (e *Encoding) unusedInTraining(position int) bool {
	return position < len(e.rules.Columns) && e.rules.Columns[position].Role == unusedRole
}

// matchPositions takes a table laid out as the training table was, or one with
// the inputs alone, or with the inputs and then the target.
func (e *Encoding) matchPositions(d *dataset.Dataset) (matching, error) {
	columns := without(d.Columns, func(c *table.Column) bool {
		leftOut := c.Is(table.Ignored) || isIndex(d, c)
		return leftOut && !e.unusedInTraining(c.Index) // which keeps its place
	})
	want := e.width()
	hasGivenTarget := d.TargetGiven && slices.Contains(columns, d.Target)

	var m matching
	if len(columns) == len(e.rules.Columns) && !hasGivenTarget {
		for j, rule := range e.rules.Columns {
			if rule.Role == targetRole {
				m.target = columns[j]
			} else if rule.Role != weightRole {
				m.inputs = append(m.inputs, columns[j])
			}
		}
	} else {
		m.inputs = without(columns, func(c *table.Column) bool {
			return c == d.Weight || hasGivenTarget && c == d.Target
		})
		if !d.TargetGiven && len(m.inputs) == want+1 {
			m.target = m.inputs[want]
			m.inputs = m.inputs[:want]
		}
	}
	if len(m.inputs) != want {
		return matching{}, errColumnCount(d, diag.Errorf("%d columns, but the model takes %d, or %d with the target",
			len(m.inputs), want, want+1))
	}
	if d.HasHeader {
		m.notes.Add(byPositionNote(m.target).At(d.FilePlace()))
	}
	return m, nil
}

// errColumnCount places an error about the number of d's columns, and gives the way out.
func errColumnCount(d *dataset.Dataset, err *diag.Error) error {
	return err.At(d.Place(0)).Advise("%v leaves columns out", diag.Ignore)
}

// byPositionNote says that a table's names are passed over. The target may be nil.
func byPositionNote(target *table.Column) diag.Note {
	const byPosition = "training had no column names, so columns go by position"
	if target == nil {
		return diag.Notef(byPosition)
	}
	return diag.Notef(byPosition+", and %q is taken for the target", target.Name).
		Advise("%v names another", diag.Target)
}

// checkLists refuses a list whose length is not what it was in training.
func (e *Encoding) checkLists(d *dataset.Dataset, inputs []*table.Column) error {
	here, inTraining := map[string]int{}, map[string]int{}
	for _, c := range d.Columns {
		here[c.List]++
	}
	for _, rule := range e.inputs {
		inTraining[rule.List]++
	}
	for j, rule := range e.inputs {
		c := inputs[j]
		if rule.List != "" && c != nil && c.List != "" && here[c.List] != inTraining[rule.List] {
			return diag.Errorf("its lists have %d numbers, but training's had %d", here[c.List], inTraining[rule.List]).
				At(diag.Place{File: d.Source, Column: c.List})
		}
	}
	return nil
}
