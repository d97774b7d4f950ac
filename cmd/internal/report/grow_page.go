package report

import (
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/kernwright/kernwright/cmd/internal/chart"
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/model"
)

// Page returns the page for the model and the rows that it was grown on.
func (r Grow) Page(m *model.Model, d *data.Dataset) Page {
	p := Page{
		Title:    "A model grown on " + filepath.Base(d.Name()),
		Subtitle: fmt.Sprintf("%d rows to %v; method %s, in %.2f s", r.Rows, r.Task, r.Method, r.Seconds.Fit),
		Notes:    r.Notes,
		Facts:    r.facts(),
		Sections: []Section{r.errorSection()},
	}
	if figure := drawFit(m, d); figure != nil {
		p.Sections = append(p.Sections, Section{Heading: "The fit", Figures: []chart.Figure{figure}})
	}
	return p
}

func (r Grow) facts() []Fact {
	facts := []Fact{{Name: "Atoms", Value: strconv.Itoa(r.Atoms), Note: r.atomKind()}}
	if rmse, ok := r.trainingRMSE(); ok {
		facts = append(facts, Fact{Name: "Training RMSE", Value: fmt.Sprintf("%.4g", rmse)})
	}
	if loss, ok := r.heldOutLoss(); ok {
		value := fmt.Sprintf("%.4g", loss)
		facts = append(facts, Fact{Name: r.lossName(), Value: value, Note: "those rows made the choices"})
	}
	return facts
}

func (r Grow) errorSection() Section {
	meaning := "The RMSE is that of least squares on targets of 1 for a row's class and 0 for the others"
	if _, ok := r.trainingRMSE(); ok {
		meaning = "The last point of the training curve is the finished model, on all the rows"
	}
	var training chart.Series
	for _, step := range r.Path {
		addPoint(&training, float64(step.Atoms), step.TrainRMSE)
	}
	section := Section{
		Heading:   "Error against atoms",
		Sentences: []string{meaning},
		Figures:   []chart.Figure{againstAtoms("As atoms were chosen", "training RMSE", training)},
	}
	if loss, ok := r.heldOutLoss(); ok {
		heldOut := chart.Series{Style: chart.Markers}
		for _, trial := range r.Trials {
			addPoint(&heldOut, float64(trial.Atoms), trial.Loss)
		}
		trials := againstAtoms("Whole fits of each size", r.lossName(), heldOut)
		trials.Mark = &chart.Mark{Name: "this model", X: float64(r.Atoms), Y: loss}
		section.Figures = append(section.Figures, trials)
	}
	return section
}
