package report

import (
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
)

// Grow is the result of the grow command.
type Grow struct {
	Summary
	Path    []growStep  `json:"path"`
	Trials  []growTrial `json:"trials"`
	Model   string      `json:"model"`
	Seconds Seconds     `json:"seconds"`
	Notes   []Note      `json:"notes,omitempty"`
}

type growStep struct {
	Atoms     int     `json:"atoms"`
	TrainRMSE float64 `json:"train_rmse"`
}

type growTrial struct {
	Atoms int     `json:"atoms"`
	Loss  float64 `json:"loss"`
}

// NewGrow returns the result of growing a model, without its file, seconds or notes.
func NewGrow(m *model.Model, grown quadrature.Report) Grow {
	r := Grow{
		Summary: Summarise(m),
		Path:    make([]growStep, len(grown.Path)),
		Trials:  make([]growTrial, len(grown.Trials)),
	}
	for i, rmse := range grown.Path {
		r.Path[i] = growStep{Atoms: i + 1, TrainRMSE: rmse}
	}
	for i, trial := range grown.Trials {
		r.Trials[i] = growTrial{Atoms: trial.Atoms, Loss: trial.Loss}
	}
	return r
}

// WriteText implements [Result].
func (r Grow) WriteText(t *Text) {
	r.writeSummary(t)
	if rmse, ok := r.trainingRMSE(); ok {
		t.Linef("training RMSE\t%.5g", rmse)
	}
	if loss, ok := r.heldOutLoss(); ok {
		t.Linef("%s\t%.5g (a little optimistic, as those rows made the choices)", r.lossName(), loss)
	}
	t.Linef("time\t%.2f s to read, %.2f s to fit", r.Seconds.Read, r.Seconds.Fit)
	t.Linef("model\t%s", r.Model)
}

// trainingRMSE returns the finished model's error, if it is a regressor.
func (r Grow) trainingRMSE() (rmse float64, ok bool) {
	if r.Task != model.Regress || len(r.Path) == 0 {
		return 0, false
	}
	return r.Path[len(r.Path)-1].TrainRMSE, true
}

// heldOutLoss returns the loss in the trial of the model's size, if there was one.
func (r Grow) heldOutLoss() (loss float64, ok bool) {
	for _, trial := range r.Trials {
		if trial.Atoms == r.Atoms {
			return trial.Loss, true
		}
	}
	return 0, false
}

func (r Grow) lossName() string {
	if r.Task == model.Regress {
		return "held-out RMSE"
	}
	return "held-out error rate"
}
