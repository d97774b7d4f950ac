package encode

import (
	"maps"
	"math"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/cell"
)

// An Input is data.Input, which describes it and converts to this type.
type Input struct {
	Name       string
	Kind       string
	Categories []string
	Scaler     Scaler
	Fill       float64
	Gap        float64
	HadGaps    bool
	List       string
}

// Used reports whether the column is read.
func (i Input) Used() bool { return role(i.Kind) != unusedRole }

// Inputs returns the training table's columns in order, less its target and weights.
func (e *Encoding) Inputs() []Input {
	var inputs []Input
	for _, rule := range e.inputs {
		input := Input{
			Name:       rule.Name,
			Kind:       string(rule.Role),
			Categories: slices.Clone(rule.Levels),
			Scaler:     rule.Scaler,
			Fill:       rule.Fill,
			Gap:        rule.Gap,
			HadGaps:    rule.Gap != 0 || rule.Role.isScalar() && rule.Known > 0 && rule.Known < 1,
			List:       rule.List,
		}
		if rule.Required {
			input.Fill = math.NaN()
		}
		inputs = append(inputs, input)
	}
	return inputs
}

// Spellings maps each text that an input knows to its category, or for a boolean to 0 or 1.
func (e *Encoding) Spellings(input int) map[string]int {
	if input < 0 || input >= len(e.inputs) {
		return nil
	}
	rule := e.inputs[input]
	spellings := rule.levels.spellings()
	if rule.Role == booleanRole {
		spellings = cell.BooleanSpellings()
	}
	for _, written := range rule.Levels {
		if level, found := rule.levels.find(cell.Text(written)); found {
			spellings[written] = level
		}
	}
	maps.DeleteFunc(spellings, func(s string, _ int) bool { return e.isMarkedMissing(cell.Parse(s)) })
	return spellings
}

// NewTableEncoding returns the encoding of a table whose inputs were fitted elsewhere.
func NewTableEncoding(inputs []Input) (*Encoding, error) {
	r := rules{Scale: NoScale, Header: true, Exact: true}
	taken := map[string]bool{}
	for _, input := range inputs {
		rule := &columnRule{
			Name:     cell.Clean(input.Name),
			Role:     role(input.Kind),
			Scaler:   input.Scaler,
			Gap:      input.Gap,
			List:     input.List,
			Levels:   slices.Clone(input.Categories),
			Required: math.IsNaN(input.Fill),
		}
		if rule.Name == "" || taken[rule.Name] {
			return nil, diag.Errorf("the column name %q is empty or given twice", rule.Name)
		}
		taken[rule.Name] = true
		if !rule.Required {
			rule.Fill = input.Fill
		}
		if rule.Scaler.valid() && rule.Scaler != identity {
			r.Given = true
		}
		r.Columns = append(r.Columns, rule)
	}
	return newEncoding(r)
}
