package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/kernwright/kernwright/cmd/internal/chart"
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/model"
)

// page is the report as HTML.
func (r growReport) page(m *model.Model, d *data.Dataset) chart.Page {
	p := chart.Page{
		Title:    "A model grown on " + filepath.Base(d.Name()),
		Subtitle: fmt.Sprintf("%d rows to %v; method %s, in %.2f s", r.Rows, r.Task, r.Method, r.Seconds.Fit),
		Facts:    []chart.Fact{{Name: "Atoms", Value: fmt.Sprint(r.Atoms), Note: r.atomKind()}},
	}
	against := func(title, label string, series chart.Series) chart.Chart {
		return chart.Chart{Title: title, X: chart.Axis{Label: "atoms", Scale: chart.Log}, Y: chart.Axis{Label: label, Scale: chart.Log}, Series: []chart.Series{series}}
	}
	var training chart.Series
	for _, step := range r.Path {
		training.X, training.Y = append(training.X, float64(step.Atoms)), append(training.Y, step.TrainRMSE)
	}
	section := chart.Section{
		Heading: "Error against atoms", Figures: []chart.Figure{against("As atoms were chosen", "training RMSE", training)},
		Sentences: []string{"The RMSE is that of least squares on targets of 1 for a row's class and 0 for the others"},
	}
	if r.Task == model.Regress && len(r.Path) > 0 {
		p.Facts = append(p.Facts, chart.Fact{Name: "Training RMSE", Value: fmt.Sprintf("%.4g", training.Y[len(r.Path)-1])})
		section.Sentences[0] = "The last point of the training curve is the finished model, on all the rows"
	}
	if name, loss, ok := r.heldOut(); ok {
		held := chart.Series{Style: chart.Markers}
		for _, trial := range r.Trials {
			held.X, held.Y = append(held.X, float64(trial.Atoms)), append(held.Y, trial.Loss)
		}
		whole := against("Whole fits of each size", name, held)
		whole.Mark = &chart.Mark{Name: "this model", X: float64(r.Atoms), Y: loss}
		section.Figures = append(section.Figures, whole)
		p.Facts = append(p.Facts, chart.Fact{Name: name, Value: fmt.Sprintf("%.4g", loss), Note: "those rows made the choices"})
	}
	p.Sections = []chart.Section{section}
	if figure := drawFit(m, d); figure != nil {
		p.Sections = append(p.Sections, chart.Section{Heading: "The fit", Figures: []chart.Figure{figure}})
	}
	return withNotes(p, r.Notes)
}

// withNotes puts warnings at the top of a page, and other notes at its foot.
func withNotes(p chart.Page, notes []string) chart.Page {
	rest := chart.Section{Heading: "Notes"}
	for _, note := range notes {
		if strings.HasPrefix(note, "warning: ") {
			p.Sentences = append(p.Sentences, note)
		} else {
			rest.Sentences = append(rest.Sentences, note)
		}
	}
	if rest.Sentences != nil {
		p.Sections = append(p.Sections, rest)
	}
	return p
}
