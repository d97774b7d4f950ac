package fit

import (
	"cmp"
	"fmt"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// Given is what a caller has settled already. The dataset decides the zero fields.
type Given struct {
	Task     model.Task
	Encoding *data.Encoding
	// Labels fixes the classes and their order. Some may have no rows.
	Labels   []string
	Positive string
}

// A Problem is a dataset made ready for training. It does not change, and is
// safe for concurrent use.
type Problem struct {
	// Settings have their defaults, and a task other than Auto.
	Settings
	// Data has the rows that count. In this package, a row is an index into it.
	Data *data.Dataset
	// Origin returns a row's index in the dataset that was posed.
	Origin   func(row int) int
	Encoding *data.Encoding
	X        *data.Matrix

	Labels []string
	Class  []int     // of each row, for a classifier
	Y      []float64 // in the user's units, for a regression

	Notes diag.Notes

	targetName  string
	weights     []float64    // of the rows; nil if all are 1
	classFactor []float64    // the user's weight for each class; nil if all are 1
	groups      [][]int      // the rows of each class, or all rows
	precomputed *precomputed // nil for other kernels
}

type notes diag.Notes

func (n *notes) warn(format string, args ...any) { *n = append(*n, diag.Warnf(format, args...)) }

func (p *Problem) note(format string, args ...any) { p.Notes.Add(diag.Notef(format, args...)) }

// Pose settles the task, the encoding and the target of d.
func Pose(d *data.Dataset, s Settings, g Given) (*Problem, error) {
	p := &Problem{Settings: s.withDefaults(), Data: d, Origin: func(row int) int { return row }}
	p.Task, p.Positive = cmp.Or(g.Task, s.Task), cmp.Or(g.Positive, s.Positive)
	target, err := d.Target()
	switch {
	case p.Task == model.Novelty:
		p.Nu = cmp.Or(p.Nu, 0.5)
	case err != nil:
		return nil, err
	default:
		p.Data, p.Origin, p.targetName, p.Notes = target.Dataset(), target.Origin, target.Name(), target.Notes()
	}
	if p.Task == model.AutoTask {
		p.guessTask(target)
	}
	if err := p.encode(g.Encoding); err != nil {
		return nil, err
	}
	if p.Kernel.Base() == kernel.Precomputed {
		if err := p.findColumns(d.Len()); err != nil {
			return nil, err
		}
	}
	p.weights = p.Data.Weights()
	if err := p.poseTarget(target, g.Labels); err != nil {
		return nil, err
	}
	p.noteIdleSettings(s)

	p.groups = make([][]int, max(len(p.Labels), 1))
	for row := range p.Data.Len() {
		p.groups[p.group(row)] = append(p.groups[p.group(row)], row)
	}
	return p, nil
}

// poseTarget takes the target, which is nil if a novelty detector's rows have none.
func (p *Problem) poseTarget(target *data.Target, labels []string) (err error) {
	classless := !p.Balanced && len(p.ClassWeights) == 0 && p.Positive == ""
	switch p.Task {
	case model.Classify:
		return p.poseClasses(target, labels)
	case model.Novelty:
		if !classless {
			return fmt.Errorf("%s: novelty detection has no classes to weight or to call positive", p.Data.Name())
		}
		if target != nil && p.Encoding.Inputs() != nil {
			p.note("%q is the target, which novelty detection does not train on", target.Name())
		}
		return nil
	}
	if p.Y, err = target.Numbers(); err == nil && !classless {
		err = fmt.Errorf("%s: this is a regression, which has no classes to weight or to call positive; pass --task classify if %q holds labels", p.Data.Name(), target.Name())
	}
	return err
}

// noteIdleSettings warns of what the user set and the formulation does not use.
func (p *Problem) noteIdleSettings(s Settings) {
	switch {
	case s.Epsilon == nil:
	case p.Task == model.Classify:
		p.warn("epsilon has no effect on a classifier")
	case p.Nu > 0:
		p.warn("epsilon has no effect, as nu takes its place")
	}
	if s.Cost != 0 && p.Nu > 0 && p.Task != model.Regress {
		p.warn("the cost has no effect, as nu takes its place")
	}
}

// RowWeights returns each row's weight times its class's, or nil if all are 1.
func (p *Problem) RowWeights() []float64 {
	if p.weights == nil && p.classFactor == nil && !p.Balanced {
		return nil
	}
	weights := make([]float64, p.Data.Len())
	for row := range weights {
		weights[row] = p.weight(row)
	}
	p.weighClasses(weights)
	return weights
}

func (p *Problem) weight(row int) float64 {
	if p.weights == nil {
		return 1
	}
	return p.weights[row]
}

func (p *Problem) group(row int) int {
	if p.Class == nil {
		return 0
	}
	return p.Class[row]
}

func (p *Problem) guessTask(target *data.Target) {
	if target.LooksLikeClasses() {
		p.Task = model.Classify
		p.note("chose to classify, since %q looks like labels; --task overrides", target.Name())
	} else {
		p.Task = model.Regress
		p.note("chose to regress, since %q looks like quantities; --task overrides", target.Name())
	}
}

// encode applies an encoding, or one fitted to the rows if it is nil.
func (p *Problem) encode(e *data.Encoding) (err error) {
	if e == nil {
		scale := p.Scale
		if p.Kernel.Base() == kernel.Precomputed {
			scale = data.NoScale
		}
		var guesses diag.Notes
		if e, guesses, err = data.FitEncoding(p.Data, scale); err != nil {
			return err
		}
		p.Notes = append(p.Notes, guesses...)
	}
	p.Encoding = e
	p.X, _, err = e.Apply(p.Data)
	return err
}

// Encoded returns the same problem under another encoding, such as a fold's.
func (p *Problem) Encoded(e *data.Encoding) (*Problem, error) {
	other := *p
	if err := other.encode(e); err != nil {
		return nil, err
	}
	return &other, nil
}

// Rated returns k, with a rate that suits the rows if it has none.
func (p *Problem) Rated(k kernel.Kernel) (kernel.Kernel, error) {
	if k.Rate() != 0 {
		return k, nil
	}
	if p.precomputed != nil {
		return k.WithRate(p.precomputed.rate(k))
	}
	k, err := k.WithRate(DefaultRate(k, p.X, p.Seed))
	if err != nil {
		return k, fmt.Errorf("%s: distances between rows overflow or vanish, so no rate suits them; scale the features (--scale standard)", p.Data.Name())
	}
	return k, nil
}

func (p *Problem) warn(format string, args ...any) {
	p.Notes.Add(diag.Warnf(format, args...))
}
