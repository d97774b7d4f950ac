package greedy

import "github.com/kernwright/kernwright/internal/enum"

// A Rule says how a step picks an atom and sets the weights.
type Rule int

// The rules, which package quadrature describes.
const (
	ForwardSelection Rule = iota
	GreedyRefit
	FullyCorrective
	LineSearch
	FixedStep
	Herding
	EqualWeights
)

var ruleNames = enum.Names[Rule]{
	ForwardSelection: "forward",
	GreedyRefit:      "refit",
	FullyCorrective:  "corrective",
	LineSearch:       "line-search",
	FixedStep:        "fixed",
	Herding:          "herding",
	EqualWeights:     "equal",
}

// String returns forward, refit, corrective, line-search, fixed, herding or equal.
func (r Rule) String() string { return ruleNames.Of(r) }

// MarshalText implements [encoding.TextMarshaler].
func (r Rule) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (r *Rule) UnmarshalText(text []byte) error { return ruleNames.Read(r, text, "step") }

// Known reports whether r is one of the rules.
func Known(r Rule) bool { return ruleNames.Has(r) }

// Refits reports whether r sets all weights freely at each step, and so needs no radius.
func Refits(r Rule) bool { return r == ForwardSelection || r == GreedyRefit }
