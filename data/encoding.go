package data

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/kernwright/kernwright/internal/number"
)

// An Encoding turns raw rows into features: it picks columns, fills missing
// cells, gives each category a column of its own, and scales numbers. It is
// immutable, and safe for concurrent use.
type Encoding struct {
	rules    rules
	inputs   []*columnRule // a table's columns, less the target and weights
	features int
	missing  []Value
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
}

type role string

const (
	numberRole   role = "number"
	booleanRole  role = "boolean"
	dateRole     role = "date"
	categoryRole role = "category"
	unusedRole   role = "unused"
	targetRole   role = "target"
	weightRole   role = "weight"
)

type columnRule struct {
	Name   string    `json:"name"`
	Role   role      `json:"role"`
	Scaler Scaler    `json:"scaler,omitzero"`
	Fill   float64   `json:"fill,omitempty"` // for a missing number, before scaling
	Levels []string  `json:"levels,omitempty"`
	Dates  DateOrder `json:"dates,omitempty"`
	// Required makes a missing number an error.
	Required bool `json:"required,omitempty"`

	feature int // the first that the column gives
	level   map[Value]int
}

// newEncoding checks the rules, and works out what follows from them.
func newEncoding(r rules) (*Encoding, error) {
	e := &Encoding{rules: r, missing: ReadOptions{Missing: r.Missing}.missing()}
	if (r.Array == nil) == (len(r.Columns) == 0) {
		return nil, errors.New("an encoding has either columns or an array")
	}
	if r.Array != nil {
		e.features = r.Array.Width
		return e, r.Array.check()
	}
	for _, c := range r.Columns {
		if c == nil {
			return nil, errors.New("a column has no rule")
		}
		switch c.feature = e.features; c.Role {
		case numberRole, booleanRole, dateRole:
			if !c.Scaler.valid() || !number.Finite(c.Fill) {
				return nil, fmt.Errorf("column %q: its numbers are too large or too small to scale", c.Name)
			}
			e.features++
		case categoryRole:
			c.level = make(map[Value]int, len(c.Levels))
			for k, level := range c.Levels {
				c.level[Text(level)] = k
			}
			// Each format spells a flag in its own way.
			for k, level := range c.Levels {
				for _, spelling := range []string{"true", "True", "TRUE"} {
					if _, seen := c.level[Text(spelling)]; !seen && strings.EqualFold(level, spelling) {
						c.level[Text(spelling)] = k
					}
				}
			}
			e.features += len(c.Levels)
		case unusedRole:
		case targetRole, weightRole:
			continue
		default:
			return nil, fmt.Errorf("column %q has the unknown role %q", c.Name, c.Role)
		}
		e.inputs = append(e.inputs, c)
	}
	return e, nil
}

// Features returns the number of columns after encoding.
func (e *Encoding) Features() int { return e.features }

// Scales reports whether the features are scaled at all.
func (e *Encoding) Scales() bool { return e.rules.Given || e.rules.Scale != NoScale }

// String says how the features are scaled.
func (e *Encoding) String() string {
	shifted := e.rules.Array == nil || len(e.rules.Array.Index) == 0
	switch scale := e.rules.Scale; {
	case e.rules.Given:
		return "scaled as where the model was trained"
	case scale == NoScale:
		return "not scaled"
	case scale == AutoScale:
		return "divided by 255"
	case !shifted:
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
