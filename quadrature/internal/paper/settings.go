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

const (
	defaultRidge = 1e-5

	// maxColumns bounds the columns of neurons and waves, whose candidates are dense.
	maxColumns = 1 << 13
	// maxAtoms bounds the atoms, whose refit takes memory in their square.
	maxAtoms = 1 << 15
	// maxCandidateNumbers bounds the numbers that the candidates take: 2 GB.
	maxCandidateNumbers = 1 << 28
	// A proposal's width must lie between these, for its square to be of use.
	minWidth, maxWidth = 1e-100, 1e100
)

// checkMethod says why the method cannot work with the other settings.
func (s Settings) checkMethod() error {
	section := s.Feature == model.Section
	base := s.Kernel.Base()
	ukq := diag.Method.To("ukq")
	neurons := diag.Feature.To(model.GaussianDerivative.String())
	switch {
	case s.Method != UKQ && s.Feature.IsNeuron() && s.Feature != model.GaussianDerivative:
		return diag.Errorf("ekq and sir have no closed form for %v neurons", s.Feature).
			Advise("pass %v", ukq).
			Advise("pass %v", neurons)
	case s.Method == SIR && (s.Rule != nil || s.Radius != 0):
		return diag.Errorf("sir takes no greedy steps, so %v and %v do not apply", diag.Rule, diag.Radius).
			Advise("drop them").
			Advise("pass %v", ukq)
	case section && base == kernel.Precomputed:
		return diag.Errorf("the paper's methods need features, not a precomputed kernel").
			Advise("pass %v", diag.Method.To("forward"))
	case section && s.ProposalWidth != 0:
		return diag.Errorf("a kernel's sections sit on the rows, so %v does not apply", diag.ProposalWidth).
			Advise("drop it").
			Advise("pass %v", neurons)
	case section && s.Method != UKQ && (base == kernel.Sigmoid || s.Kernel.Offset() < 0):
		return diag.Errorf("ekq and sir need a positive definite kernel, which %v is not", s.Kernel).
			Advise("pass %v", ukq)
	case s.Feature == model.Fourier && s.Method == EKQ && (base != kernel.Gaussian || s.Kernel.Depth() > 0):
		return diag.Errorf("ekq has a closed form for the waves of a plain gaussian kernel, not of %v", s.Kernel).
			Advise("pass %v or sir", ukq)
	}
	return nil
}

// checkSizes says which setting is too large, for rows of so many columns.
func (s Settings) checkSizes(columns int) error {
	switch {
	case s.Feature != model.Section && columns > maxColumns:
		return diag.Errorf("%d features are too many for dense %v atoms, which take %d",
			columns, s.Feature, maxColumns).
			Advise("pass %v", diag.Feature.To(model.Section.String()))
	case s.Atoms > maxAtoms:
		return diag.Errorf("%d atoms are too many for the paper's methods, which take %d", s.Atoms, maxAtoms).
			Advise("lower %v", diag.Atoms)
	case s.ProposalWidth != 0 && (s.ProposalWidth < minWidth || s.ProposalWidth > maxWidth):
		return diag.Errorf("the square of the width %v overflows or vanishes", s.ProposalWidth).
			Advise("pass a %v nearer to 1", diag.ProposalWidth)
	case float64(s.Candidates)*float64(min(columns, maxColumns)+s.Atoms) > maxCandidateNumbers:
		return diag.Errorf("%d candidates need too much memory", s.Candidates).
			Advise("lower %v", diag.Candidates)
	}
	return nil
}
