package quadrature

import (
	"cmp"
	"errors"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/greedy"
)

// Check says which settings, if any, are out of range or of no use to the method.
// [Grow] and [Compress] call it too, and each refuses the other's settings.
func (s Settings) Check() error {
	if err := errors.Join(s.checkNumbers(), s.checkNames()); err != nil {
		return err
	}
	if s.Method == Forward {
		return s.checkForForward()
	}
	return s.checkForPaper()
}

func (s Settings) checkNumbers() error {
	errs := []error{
		number.NotNegative(diag.Atoms, float64(s.Atoms)),
		number.NotNegative(diag.MaxLoss, s.MaxLoss),
		number.NotNegative(diag.Candidates, float64(s.Candidates)),
		number.NotNegative(diag.Ridge, s.Ridge),
		number.NotNegative(diag.ProposalWidth, s.ProposalWidth),
		number.NotNegative(diag.Radius, s.Radius),
		number.NotNegative(diag.Threads, float64(s.Threads)),
		number.NotNegative(diag.Memory, float64(s.Memory)),
		number.NotNegative(diag.TimeLimit, s.TimeLimit.Seconds()),
	}
	if s.Confidence != 0 && !(s.Confidence >= 0.5 && s.Confidence < 1) {
		errs = append(errs, diag.Errorf("%v must be from 0.5 to below 1, not %v", diag.Confidence, s.Confidence))
	}
	if slices.ContainsFunc(s.TrialSizes, func(size int) bool { return size < 1 || size >= s.Atoms }) {
		errs = append(errs, diag.Errorf("%v must be from 1 to below %v, not %v",
			diag.TrialSizes, diag.Atoms, s.TrialSizes))
	}
	return errors.Join(errs...)
}

func (s Settings) checkNames() error {
	switch {
	case !methodNames.Has(s.Method):
		return diag.Errorf("unknown method %v in %v", s.Method, diag.Method)
	case s.feature() < model.Section || s.feature() > model.Fourier:
		return diag.Errorf("unknown feature %v in %v", s.feature(), diag.Feature)
	case s.Task < model.AutoTask || s.Task > model.Novelty:
		return diag.Errorf("unknown task %v in %v", s.Task, diag.Task)
	}
	return nil
}

// given returns the setting if the caller has set it, and otherwise "".
func given(setting diag.Setting, isSet bool) diag.Setting {
	if isSet {
		return setting
	}
	return ""
}

// firstForPaper returns the first setting that is given and serves only the paper's methods, or "".
func (s Settings) firstForPaper() diag.Setting {
	return cmp.Or(
		given(diag.Rule, s.Rule != nil),
		given(diag.ProposalWidth, s.ProposalWidth != 0),
		given(diag.Radius, s.Radius != 0),
		given(diag.NoRefit, s.NoRefit),
	)
}

func (s Settings) hasKernel() bool { return s.Kernel.String() != kernel.Kernel{}.String() }

func (s Settings) checkForCompress(d *data.Dataset) error {
	forGrow := cmp.Or(
		given(diag.Method, s.Method != Forward),
		given(diag.Feature, s.Feature != nil),
		given(diag.Kernel, s.hasKernel()),
		given(diag.Task, s.Task != model.AutoTask),
		given(diag.Scale, s.Scale != data.AutoScale),
		given(diag.ClassWeights, len(s.ClassWeights) > 0),
		given(diag.Balanced, s.Balanced),
		given(diag.Positive, s.Positive != ""),
		given(diag.Candidates, s.Candidates != 0),
		given(diag.Ridge, s.Ridge != 0),
		s.firstForPaper(),
	)
	switch {
	case forGrow != "":
		return diag.Errorf("%v is for growing a model, not for compressing one", forGrow).Advise("leave it out")
	case s.Confidence != 0 && d == nil && s.Certify == nil:
		return diag.Errorf("%v is for a certificate, and there are no rows for one", diag.Confidence).
			Advise("pass rows with %v", diag.Data)
	}
	return s.Check()
}

func (s Settings) checkForGrow() error {
	forCompress := cmp.Or(
		given(diag.MaxLoss, s.MaxLoss != 0),
		given(diag.Certify, s.Certify != nil),
		given(diag.Confidence, s.Confidence != 0),
	)
	if forCompress != "" {
		return diag.Errorf("%v is for compressing a model, not for growing one", forCompress).Advise("leave it out")
	}
	return s.Check()
}

func (s Settings) checkForForward() error {
	switch forPaper := s.firstForPaper(); {
	case forPaper != "":
		return diag.Errorf("%v is for the paper's methods", forPaper).
			Advise("pass %v, %v or %v", diag.Method.To(UKQ.String()), EKQ, SIR)
	case s.Candidates > distil.MaxCandidates:
		return diag.Errorf("forward selection takes at most %d candidates", distil.MaxCandidates).
			Advise("lower %v", diag.Candidates)
	case s.hasKernel() && s.feature().IsNeuron():
		return diag.Errorf("%v is for sections and waves, not for %v neurons", diag.Kernel, s.feature()).
			Advise("leave it out")
	}
	return nil
}

// checkForPaper leaves to each method the refusal of what it cannot do.
func (s Settings) checkForPaper() error {
	forForward := cmp.Or(given(diag.KeepRate, s.KeepRate), given(diag.TrialSizes, len(s.TrialSizes) > 0))
	stepsTakeRidge := s.Method == UKQ && s.stepsRefit()
	switch {
	case forForward != "":
		return diag.Errorf("%v is for forward selection, not for %v", forForward, s.Method).Advise("leave it out")
	case s.TimeLimit != 0 && s.Atoms != 0:
		return diag.Errorf("%v cannot hurry %v, and only ends its search for a size", diag.TimeLimit, s.Method).
			Advise("leave it out").
			Advise("leave out %v", diag.Atoms)
	case s.Ridge != 0 && s.NoRefit && !stepsTakeRidge:
		return diag.Errorf("%v is for the refit, which %v leaves out", diag.Ridge, diag.NoRefit).
			Advise("drop one of them")
	case s.Radius != 0 && s.stepsRefit():
		return diag.Errorf("%v does not bound a step that refits the weights", diag.Radius).
			Advise("leave it out").
			Advise("pass %v", diag.Rule.To(EqualWeights.String()))
	case s.Method == UKQ && s.hasKernel() && !s.ukqReadsKernel():
		return diag.Errorf("%v plays no part in how %v draws these %v atoms", diag.Kernel, UKQ, s.feature()).
			Advise("leave it out")
	}
	return nil
}

// stepsRefit reports whether the method takes greedy steps that set all the weights freely.
func (s Settings) stepsRefit() bool {
	if s.Rule == nil {
		return s.Method == EKQ
	}
	return s.Method != SIR && greedy.Refits(*s.Rule)
}

// ukqReadsKernel reports whether UKQ's candidates depend on the kernel. A proposal's
// width takes its place for neurons and waves, and neurons take only a Gaussian's width.
func (s Settings) ukqReadsKernel() bool {
	if s.feature() == model.Section {
		return true
	}
	return s.ProposalWidth == 0 && (s.feature() == model.Fourier || s.Kernel.Base() == kernel.Gaussian)
}
