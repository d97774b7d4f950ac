package paper

import (
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/progress"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/greedy"
)

// A Method is one of the paper's ways to place atoms.
type Method int

const (
	// UKQ is greedy quadrature in the unitary kernel of the rows.
	UKQ Method = iota
	// EKQ is greedy quadrature of a kernel ridge fit.
	EKQ
	// SIR is sampling importance resampling.
	SIR
)

// Settings steer a fit. From Rule on, a zero field suits the data.
type Settings struct {
	Method  Method
	Feature model.Feature
	// Kernel has its rate.
	Kernel kernel.Kernel
	Atoms  int

	Rule          *greedy.Rule
	Candidates    int
	ProposalWidth float64
	// Radius is in the units of the targets that the fit is given.
	Radius  float64
	Ridge   float64
	NoRefit bool

	Seed     uint64
	Threads  int
	Progress *progress.Meter
}

// A Result is a fitted expansion.
type Result struct {
	Expansion model.Expansion
	// Path holds the root mean square error on the rows after each atom.
	Path  []float64
	Notes diag.Notes
}
