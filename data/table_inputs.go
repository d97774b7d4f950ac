package data

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// An Input is a column that a raw row must have.
type Input struct {
	Name string `json:"name"`
	// Kind is number, boolean, date or category; or unused, for a column that
	// holds its position but is not read.
	Kind string `json:"kind"`
	// Categories is nil for the other kinds.
	Categories []string `json:"categories,omitempty"`
	// Scaler turns a number, a boolean (0 or 1) or a date (days since 1970) into its feature.
	Scaler Scaler `json:"-"`
	// Fill stands in for a missing one, before scaling. It is NaN if that is an error.
	Fill float64 `json:"-"`
}

// Used reports whether the column is read.
func (i Input) Used() bool { return i.Kind != string(unusedRole) }

// Inputs returns the training table's columns in order, less its target and
// weights. It is nil for an array, whose raw rows have Features numbers.
func (e *Encoding) Inputs() []Input {
	var inputs []Input
	for _, c := range e.inputs {
		input := Input{c.Name, string(c.Role), slices.Clone(c.Levels), c.Scaler, c.Fill}
		if c.Required {
			input.Fill = math.NaN()
		}
		inputs = append(inputs, input)
	}
	return inputs
}

// Missing returns the cells that training was told stand for a missing value.
func (e *Encoding) Missing() []string { return slices.Clone(e.rules.Missing) }

// Spellings returns the texts that one of [Encoding.Inputs] knows, for writing the
// encoding in another format. Each maps to the index of its category, or for a
// boolean to 0 or 1. Other texts count as missing.
func (e *Encoding) Spellings(input int) map[string]int {
	if input < 0 || input >= len(e.inputs) {
		return nil
	}
	r, spellings := e.inputs[input], map[string]int{}
	for v, level := range r.level {
		spellings[v.String()] = level
	}
	if r.Role == booleanRole {
		for _, pair := range append([][2]string{{"0", "1"}, {"0.0", "1.0"}}, booleanWords...) {
			for truth, word := range pair {
				for _, spelling := range letterCases(word) {
					spellings[spelling] = truth
				}
			}
		}
	}
	maps.DeleteFunc(spellings, func(s string, _ int) bool { return e.isMissing(Text(s)) })
	return spellings
}

// letterCases returns an ASCII word in every mixture of small and capital letters.
func letterCases(word string) (cases []string) {
	if word == "" {
		return []string{""}
	}
	for _, rest := range letterCases(word[1:]) {
		cases = append(cases, word[:1]+rest, strings.ToUpper(word[:1])+rest)
	}
	return cases
}

// NewTableEncoding returns the encoding of a table whose inputs were settled
// elsewhere. Its target is whichever column is left over.
func NewTableEncoding(inputs []Input) (*Encoding, error) {
	r, named := rules{Scale: NoScale, Header: true}, map[string]bool{}
	for _, input := range inputs {
		c := &columnRule{Name: clean(input.Name), Role: role(input.Kind), Scaler: input.Scaler, Fill: input.Fill, Levels: slices.Clone(input.Categories)}
		if c.Name == "" || named[c.Name] {
			return nil, fmt.Errorf("the column name %q is empty or given twice", c.Name)
		}
		if c.Required = math.IsNaN(c.Fill); c.Required {
			c.Fill = 0
		}
		r.Columns, named[c.Name] = append(r.Columns, c), true
		r.Given = r.Given || c.Scaler.valid() && c.Scaler != identity
	}
	return newEncoding(r)
}
