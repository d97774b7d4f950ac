package fit

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// A Solution is what a trial has reached. It outlives its session.
type Solution struct {
	Status    smo.Status // the worst of the outputs
	Objective float64    // summed over the outputs
	Gap       float64    // the largest
	Steps     int
	Atoms     int
	ISA       string
	Notes     diag.Notes

	terms       *terms
	kernel      kernel.Kernel
	threads     int
	outputs     []solved
	atomRows    []int // in the order of the groups
	calibration *model.Calibration
}

// unknownGap stands for the gap of a start that there was no time to examine.
const unknownGap = math.MaxFloat32

// Fits describes each output's solution.
func (s *Solution) Fits() []Fit {
	fits := make([]Fit, len(s.outputs))
	for o := range fits {
		fits[o] = s.outputs[o].Fit
	}
	return fits
}

func (s *Session) collect(t *terms, outputs []solved) (*Solution, error) {
	r := &Solution{ISA: s.bounds.ISA.Name, terms: t, kernel: s.kernel, threads: s.threads, outputs: outputs}
	used := make([]bool, len(t.cost))
	for _, o := range outputs {
		for _, row := range o.rows {
			used[row] = true
		}
		if o.status == smo.Stopped && math.IsInf(o.gap, 0) {
			o.Objective, o.gap = 0, unknownGap
		}
		r.Objective, r.Steps = r.Objective+o.Objective, r.Steps+o.Steps
		r.Gap, r.Status = max(r.Gap, o.gap), max(r.Status, o.status)
	}
	if math.IsNaN(r.Objective+r.Gap) || math.IsInf(r.Objective+r.Gap, 0) {
		return nil, errors.New("the objective overflows; lower the cost, or scale the target")
	}
	r.atomRows = slices.DeleteFunc(slices.Concat(t.groups...), func(row int) bool { return !used[row] })
	r.Atoms = len(r.atomRows)
	r.Notes = diag.Notes(r.warnings())
	return r, nil
}

func (s *Solution) warnings() (n notes) {
	var spread, cost float64
	untouched := 0
	for _, o := range s.outputs {
		if spread, cost = max(spread, o.spread), max(cost, o.Cost); o.status == smo.Stopped && o.Steps == 0 {
			untouched++
		}
	}
	switch t := s.terms; {
	case s.Status == smo.Stalled:
		n.warn("not converged: the KKT gap stalled at %.3g; scale the features, lower the cost or raise the tolerance", s.Gap)
	case s.Gap == unknownGap:
		n.warn("not converged: the time limit came before the first step, and the model is of no use")
	case s.Status == smo.Stopped:
		n.warn("not converged: the time limit came with the KKT gap at %.3g, and the model may be poor", s.Gap)
	case cost > 1 && cost*t.Tolerance > 0.1:
		n.warn("the margin, %.2g, is too narrow for the tolerance to resolve, so the model may be poor; raise nu, or lower the tolerance", 1/cost)
	case len(t.Labels) > 1 && spread < 0.01: // of a margin of 1
		n.warn("the model is nearly a constant, as the kernel barely tells the classes apart; raise the cost, or change the rate or depth")
	case t.Task == model.Regress && s.Atoms == 0:
		n.warn("every target lies within epsilon of one value, so the model is a constant")
	}
	if untouched > 0 && len(s.outputs) > 1 {
		n.warn("there was no time to start on %d of the %d pairs of classes", untouched, len(s.outputs))
	}
	return n
}

// Model returns the solution as a model.
func (s *Solution) Model() (*model.Model, error) { return s.model(s.terms.Encoding) }

func (s *Solution) model(e *data.Encoding) (*model.Model, error) {
	t := s.terms
	atoms, err := t.atoms(s.atomRows)
	if err != nil {
		return nil, err
	}
	p := model.Parts{Task: t.Task, Encoding: e, Labels: t.Labels, Positive: t.Positive, Target: t.scaler, Calibration: s.calibration, Training: t.record}
	p.Training.Converged, p.Training.KKTGap, p.Training.Objective = s.Status == smo.Converged, s.Gap, s.Objective
	if t.Task == model.Regress && t.record.Nu > 0 {
		p.Training.Epsilon = max(s.outputs[0].Epsilon, 0) * t.scaler.Spread
	}
	p.Expansion = model.Expansion{Kernel: s.kernel, Atoms: atoms}
	atom := make([]int32, len(t.cost))
	for j, row := range s.atomRows {
		atom[row], p.Training.AtomRows = int32(j), append(p.Training.AtomRows, t.Origin(row))
	}
	for _, o := range s.outputs {
		output := model.Output{Bias: o.Bias, Atoms: make([]int32, len(o.rows)), Weights: make([]float64, len(o.rows))}
		for i, row := range o.rows {
			output.Atoms[i], output.Weights[i] = atom[row], o.weights[i]*o.Cost
		}
		p.Expansion.Outputs = append(p.Expansion.Outputs, output)
	}
	return model.New(p)
}

// Held returns the predictions for the held rows, in order. With one output
// they cost nothing, as the solver has kept them up to date. A calibrated
// solution gives probabilities, and the most probable class.
func (s *Solution) Held(ctx context.Context) ([]model.Prediction, error) {
	t := s.terms
	var rows []int
	for row, held := range t.held {
		if held {
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 {
		return nil, nil
	}
	if len(s.outputs) != 1 || t.Task == model.Novelty || s.calibration != nil || len(s.outputs[0].held) != len(rows) {
		return s.predict(ctx, rows)
	}
	predictions, values := make([]model.Prediction, len(rows)), slices.Clone(s.outputs[0].held)
	for _, row := range slices.Concat(t.groups...) {
		if at, held := slices.BinarySearch(rows, row); held {
			predictions[at], values = t.decide(values[:1:1]), values[1:]
		}
	}
	return predictions, nil
}

// decide is the prediction of a model with one output.
func (t *terms) decide(output []float64) model.Prediction {
	if t.Task == model.Regress {
		return model.Prediction{Value: t.scaler.Invert(output[0])}
	}
	p := model.Prediction{Label: t.Labels[1], Value: output[0], Decisions: output}
	if output[0] > 0 {
		p.Label = t.Labels[0]
	}
	if t.Positive != t.Labels[0] {
		p.Value = 0 - p.Value // not -0
	}
	return p
}

// predict runs the model on some of the rows, which are encoded already.
func (s *Solution) predict(ctx context.Context, rows []int) (predictions []model.Prediction, err error) {
	d := data.FromMatrix(s.terms.X.Select(rows))
	identity, _, err := data.FitEncoding(d, data.NoScale)
	if err != nil {
		return nil, err
	}
	m, err := s.model(identity)
	if err != nil {
		return nil, err
	}
	if s.calibration != nil {
		m, _ = m.WithProbabilities() // which needs only that
	}
	predictions, _, err = m.Predict(ctx, d, model.PredictOptions{Threads: s.threads, Decisions: true})
	return predictions, err
}
