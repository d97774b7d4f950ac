package data

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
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
	Scale  Scale  `json:"scale"`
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

	feature int // the first that the column gives
	level   map[Value]int
}

type arrayRule struct {
	Width int `json:"width"`
	// Indexed is set if rows may have columns past Width, as LIBSVM's may.
	Indexed    bool `json:"indexed,omitempty"`
	FirstIndex int  `json:"first_index"`
	// Scalers apply to the columns in Index, or to all if Index is empty.
	Index   []int32  `json:"index,omitempty"`
	Scalers []Scaler `json:"scalers,omitempty"`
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
			if !c.Scaler.valid() || !finite(c.Fill) {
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

func (a *arrayRule) check() error {
	scaled := len(a.Index)
	if scaled == 0 && len(a.Scalers) > 0 {
		scaled = a.Width
	}
	if a.Width < 0 || a.Width > maxColumns || a.FirstIndex < 0 || a.FirstIndex > 1 || len(a.Scalers) != scaled || !slices.IsSorted(a.Index) {
		return errors.New("the array's width and scaling do not fit together")
	}
	for j, s := range a.Scalers {
		if len(a.Index) > 0 {
			j = int(a.Index[j])
		}
		if !s.valid() {
			return fmt.Errorf("feature %d: its numbers are too large or too small to scale", j+a.FirstIndex)
		}
	}
	return nil
}

// Features returns the number of columns after encoding.
func (e *Encoding) Features() int { return e.features }

// An Input is a column that a raw row must have.
type Input struct {
	Name string `json:"name"`
	// Kind is number, boolean, date or category; or unused, for a column that
	// holds its position but is not read.
	Kind string `json:"kind"`
	// Categories is nil for the other kinds.
	Categories []string `json:"categories,omitempty"`
}

// Used reports whether the column is read.
func (i Input) Used() bool { return i.Kind != string(unusedRole) }

// Inputs returns the training table's columns in order, less its target and
// weights. It is nil for an array, whose raw rows have Features numbers.
func (e *Encoding) Inputs() []Input {
	var inputs []Input
	for _, c := range e.inputs {
		inputs = append(inputs, Input{c.Name, string(c.Role), slices.Clone(c.Levels)})
	}
	return inputs
}

// String says how the features are scaled.
func (e *Encoding) String() string {
	shifted := e.rules.Array == nil || len(e.rules.Array.Index) == 0
	switch scale := e.rules.Scale; {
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
