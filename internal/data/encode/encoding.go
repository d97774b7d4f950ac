// Package encode turns a dataset's raw columns into the rows of numbers that a
// kernel sees. [Fit] infers an [Encoding] from the training rows, and
// [Encoding.Apply] applies it to any rows with the same columns.
package encode

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/format/textfile"
)

// An Encoding picks columns, fills missing cells, gives each category a column of
// its own, and scales numbers. It is immutable.
type Encoding struct {
	rules    rules
	inputs   []*columnRule // a table's columns, less the target and weights
	features int
	missing  []cell.Value
}

// rules are what a model file holds of an Encoding.
type rules struct {
	// Scale is what was done to the features. It is AutoScale only for images.
	Scale Scale `json:"scale"`
	// Given is set instead if the scalers were not fitted here.
	Given  bool   `json:"given,omitempty"`
	Target string `json:"target,omitempty"`

	// Columns lists every column of a training table. Array stands in its
	// place for other formats.
	Columns []*columnRule `json:"columns,omitempty"`
	Header  bool          `json:"header,omitempty"`
	Array   *arrayRule    `json:"array,omitempty"`

	// Missing lists the user's own marks for a missing cell.
	Missing []string `json:"missing,omitempty"`
	// Dialect is that of the training file.
	Dialect dataset.Dialect `json:"dialect,omitzero"`
	// Exact makes cells match as they are written, and durations count in days. Without it, as
	// in the first release, 01 is 1, a duration is in its file's ticks, and the year 55 is 2055.
	Exact bool `json:"exact,omitempty"`

	method method // for Refit; a model file does not hold it
}

// newEncoding checks the rules, and works out what follows from them.
func newEncoding(r rules) (*Encoding, error) {
	if (r.Array == nil) == (len(r.Columns) == 0) {
		return nil, errors.New("an encoding has either columns or an array")
	}
	e := &Encoding{rules: r, missing: cell.MissingValues(r.Missing)}
	if r.Array != nil {
		if err := r.Array.prepare(); err != nil {
			return nil, err
		}
		e.features = r.Array.Width
	}
	for _, rule := range r.Columns {
		if rule == nil {
			return nil, errors.New("a column has no rule")
		}
		if rule.Role == targetRole || rule.Role == weightRole {
			continue
		}
		features, err := rule.prepare(e.features, r.Exact)
		if err != nil {
			return nil, err
		}
		e.features += features
		e.inputs = append(e.inputs, rule)
	}
	return e, nil
}

// Features returns the number of columns after encoding.
func (e *Encoding) Features() int { return e.features }

// Missing returns the user's own marks for a missing cell.
func (e *Encoding) Missing() []string { return slices.Clone(e.rules.Missing) }

// Dialect returns that of the training file.
func (e *Encoding) Dialect() dataset.Dialect {
	if e.isRelease1Table() {
		return dataset.Dialect{Encoding: textfile.UTF8OrWindows1252}
	}
	return e.rules.Dialect
}

// Scales reports whether the features are scaled at all.
func (e *Encoding) Scales() bool { return e.rules.Given || e.rules.Scale != NoScale }

// String says how the features are scaled.
func (e *Encoding) String() string {
	scale := e.rules.Scale
	switch {
	case !e.Scales():
		return "not scaled"
	case e.rules.Given:
		return "scaled as where the model was trained"
	case scale == AutoScale:
		return "divided by 255"
	case e.rules.Array != nil && len(e.rules.Array.Index) > 0:
		return "scaled as by " + scale.String() + " but not shifted, to stay sparse"
	case scale == MinMax:
		return "scaled to [-1, 1]"
	default:
		return "scaled to mean 0 and variance 1"
	}
}

// MarshalJSON implements [json.Marshaler].
func (e *Encoding) MarshalJSON() ([]byte, error) { return json.Marshal(e.rules) }

// UnmarshalJSON implements [json.Unmarshaler], and checks what it reads.
func (e *Encoding) UnmarshalJSON(text []byte) error {
	var r rules
	if err := json.Unmarshal(text, &r); err != nil {
		return err
	}
	read, err := newEncoding(r)
	if err != nil {
		return err
	}
	*e = *read
	return nil
}
