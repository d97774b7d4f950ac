package fit

import (
	"context"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// A Solution is what a trial has reached. It outlives its session.
type Solution struct {
	// Outputs has one for each pair of classes, in the model's order, or else just one.
	Outputs []Output

	Status    smo.Status // the worst of the outputs
	Objective float64    // summed over the outputs
	Gap       float64    // the largest
	Steps     int
	Atoms     int
	ISA       string
	Notes     diag.Notes

	formulation *formulation
	kernel      kernel.Kernel
	threads     int
	atomRows    []int // in the order of the groups
	calibration *model.Calibration
	rule        *model.DecisionRule
}

func (s *Session) newSolution(f *formulation, outputs []Output) (*Solution, error) {
	if err := checkStarted(outputs); err != nil {
		return nil, err
	}
	solution := &Solution{Outputs: outputs, ISA: s.isa.Name, formulation: f, kernel: s.kernel, threads: s.threads}
	isAtom := make([]bool, s.problem.Data.Len())
	for _, o := range outputs {
		for _, row := range o.rows {
			isAtom[row] = true
		}
		solution.Status = max(solution.Status, o.status)
		solution.Objective += o.Objective
		solution.Gap = max(solution.Gap, o.gap)
		solution.Steps += o.Steps
	}
	if !number.Finite(solution.Objective + solution.Gap) {
		return nil, diag.Errorf("the objective overflows").Advise("lower the cost").Advise("scale the target")
	}
	byGroup := slices.Concat(s.problem.Groups...)
	solution.atomRows = slices.DeleteFunc(byGroup, func(row int) bool { return !isAtom[row] })
	solution.Atoms = len(solution.atomRows)
	solution.Notes = solution.warnings()
	return solution, nil
}

// checkStarted refuses outputs of which some had no time for a first step, as their model would be of no use.
func checkStarted(outputs []Output) error {
	for _, o := range outputs {
		if o.status == smo.Stopped && o.Steps == 0 {
			return diag.Errorf("the time limit came before there was a model to keep: %w", context.DeadlineExceeded).
				Advise("raise %v", diag.TimeLimit)
		}
	}
	return nil
}

// warnings gives the first reason, if there is any, to doubt the model.
func (s *Solution) warnings() diag.Notes {
	// Both are shares of a margin of 1.
	const (
		coarsestTolerance = 0.1
		leastSpread       = 0.01
	)
	var spread, scale float64 // the largest of any output
	for _, o := range s.Outputs {
		spread = max(spread, o.spread)
		scale = max(scale, o.Cost)
	}

	f := s.formulation
	var notes diag.Notes
	switch {
	case s.Status == smo.Stalled:
		notes.Add(diag.Warnf("not converged: the KKT gap stalled at %.3g", s.Gap).
			Advise("scale the features, lower the cost or raise the tolerance"))
	case s.Status == smo.Stopped:
		notes.Add(diag.Warnf(
			"not converged: the time limit came with the KKT gap at %.3g, and the model may be poor", s.Gap))
	case scale > 1 && scale*f.tolerance > coarsestTolerance:
		notes.Add(diag.Warnf(
			"the margin, %.2g, is too narrow for the tolerance to resolve, so the model may be poor", 1/scale).
			Advise("raise nu").
			Advise("lower the tolerance"))
	case len(f.problem.Labels) > 1 && spread < leastSpread:
		notes.Add(diag.Warnf("the model is nearly a constant, as the kernel barely tells the classes apart").
			Advise("raise the cost").
			Advise("change the %v or %v", diag.Rate, diag.Depth))
	case f.problem.Task == model.Regress && s.Atoms == 0:
		notes.Add(diag.Warnf("every target lies within epsilon of one value, so the model is a constant"))
	}
	return notes
}

// Model returns the solution as a model.
func (s *Solution) Model() (*model.Model, error) { return model.New(s.parts()) }

func (s *Solution) parts() model.Parts {
	p := s.formulation.problem
	return model.Parts{
		Task:         p.Task,
		Encoding:     p.Encoding,
		Labels:       p.Labels,
		Positive:     p.Positive,
		Target:       s.formulation.scaler,
		Expansion:    s.expansion(),
		Calibration:  s.calibration,
		DecisionRule: s.rule,
		Training:     s.training(),
		Umask:        dataops.Umask(p.Data),
	}
}

func (s *Solution) expansion() model.Expansion {
	p := s.formulation.problem
	atomOf := make([]int32, p.Data.Len())
	for atom, row := range s.atomRows {
		atomOf[row] = int32(atom)
	}
	e := model.Expansion{Kernel: s.kernel, Atoms: p.Atoms(s.atomRows)}
	for _, o := range s.Outputs {
		output := model.Output{Bias: o.Bias, Atoms: make([]int32, len(o.rows)), Weights: make([]float64, len(o.rows))}
		for i, row := range o.rows {
			output.Atoms[i] = atomOf[row]
			output.Weights[i] = o.weights[i] * o.Cost
		}
		e.Outputs = append(e.Outputs, output)
	}
	return e
}

func (s *Solution) training() model.Training {
	f := s.formulation
	t := f.training
	t.Converged = s.Status == smo.Converged
	t.KKTGap = s.Gap
	t.Objective = s.Objective
	if f.problem.Task == model.Regress && f.nu > 0 {
		t.Epsilon = max(s.Outputs[0].Epsilon, 0) * f.scaler.Spread
	}
	for _, row := range s.atomRows {
		t.AtomRows = append(t.AtomRows, f.problem.Origin(row))
	}
	return t
}
