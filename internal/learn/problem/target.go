package problem

import (
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/model"
)

func (p *Problem) chooseTask() {
	name := p.target.Name()
	switch {
	case len(p.Settings.Classes) > 0:
		p.Task = model.Classify
	case dataops.LooksLikeClasses(p.target):
		p.Task = model.Classify
		p.Notes.Add(diag.Notef("chose to classify, since %q looks like labels", name).
			Advise("%v overrides", diag.Task))
	default:
		p.Task = model.Regress
		p.Notes.Add(diag.Notef("chose to regress, since %q looks like quantities", name).
			Advise("%v overrides", diag.Task))
	}
}

// needClasses reports whether any setting applies only to a classifier.
func (s Settings) needClasses() bool {
	return len(s.Classes) > 0 || len(s.ClassWeights) > 0 || s.Balanced || s.Positive != ""
}

// readNumbers reads a regression's target.
func (p *Problem) readNumbers() (err error) {
	p.Y, err = p.target.Numbers()
	if err != nil {
		return err
	}
	if p.Settings.needClasses() {
		return diag.Errorf("this is a regression, which has no classes to weight or to call positive").
			At(p.Place()).
			Advise("pass %v if %q holds labels", diag.Task.To("classify"), p.target.Name())
	}
	return nil
}

// setTargetAside tells which column novelty detection leaves out. The target may be nil.
func (p *Problem) setTargetAside(target *data.Target) error {
	if p.Settings.needClasses() {
		return diag.Errorf("novelty detection has no classes to weight or to call positive").At(p.Place())
	}
	isTable := p.Encoding.Inputs() != nil
	if target != nil && isTable {
		p.Notes.Add(diag.Notef("%q is the target, which novelty detection does not train on", target.Name()))
	}
	return nil
}

// TargetScaler fits a scaler to y, which has some or all of a regression's targets.
func (p *Problem) TargetScaler(y []float64, scale data.Scale) (data.Scaler, error) {
	scaler, err := data.FitScaler(y, scale)
	if err != nil {
		return data.Scaler{}, diag.Errorf("target %q: %w", p.target.Name(), err).At(p.Place())
	}
	return scaler, nil
}
