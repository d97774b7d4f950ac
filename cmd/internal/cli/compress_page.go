package cli

import (
	"fmt"
	"path/filepath"

	"github.com/kernwright/kernwright/cmd/internal/chart"
	"github.com/kernwright/kernwright/model"
)

// page is the report as HTML.
func (r compressReport) page(source string) chart.Page {
	header, lines := r.comparison()
	p := chart.Page{
		Title: "Compressing " + filepath.Base(source), Subtitle: fmt.Sprintf("%s, in %.2f s", r.atomKind(), r.Seconds.Fit),
		Facts: []chart.Fact{
			{Name: "Atoms", Value: fmt.Sprint(r.Atoms), Note: fmt.Sprint("from ", r.AtomsBefore)},
			{Name: "Speed", Value: fmt.Sprintf("%.1f×", r.Speedup.Batch), Note: fmt.Sprintf("%.1f× for a single row", r.Speedup.Row)},
			{Name: "File", Value: r.After.size(), Note: "from " + r.Before.size()},
		},
		Sentences: []string{"There is no certificate"},
		Sections:  []chart.Section{r.sizeSection(), {Heading: "Before and after", Tables: []chart.Table{{Header: header, Rows: lines}}}},
	}
	if c := r.Certificate; c != nil {
		if p.Sentences[0] = c.String(); c.Disagreement != nil {
			header, lines := classBounds(c)
			p.Facts = append(p.Facts, chart.Fact{Name: "Disagreement", Value: percentUp(c.DisagreementBound), Note: "at most"})
			p.Sections = append(p.Sections, chart.Section{Heading: "Each class", Tables: []chart.Table{{Header: header, Rows: lines}}})
		} else {
			p.Facts = append(p.Facts, chart.Fact{Name: "RMS deviation", Value: fmt.Sprintf("%.3g", c.RMSDeviation), Note: "on held-out rows"})
		}
	}
	if r.WorstCase != nil {
		p.Sentences = append(p.Sentences, r.worstCase())
	}
	return withNotes(p, r.Notes)
}

func (r compressReport) sizeSection() chart.Section {
	lossName := "share of rows that differ"
	if r.Task == model.Regress {
		lossName = "RMS deviation"
	}
	var (
		loss, bound = chart.Series{Name: "measured", Style: chart.Markers}, chart.Series{Name: "certified bound", Style: chart.Dashed}
		batch, row  = chart.Series{Name: "in a batch", Style: chart.Markers}, chart.Series{Name: "a single row", Style: chart.Markers}
		bytes       = chart.Series{Style: chart.Markers}
		mark        *chart.Mark
		table       = chart.Table{Header: []string{"atoms", lossName, "a row in a batch", "a single row", "file"}}
	)
	add := func(s *chart.Series, atoms int, y float64) { s.X, s.Y = append(s.X, float64(atoms)), append(s.Y, y) }
	addCost := func(atoms int, loss string, c *modelCost) {
		add(&batch, atoms, 1e6*c.BatchSeconds)
		add(&row, atoms, 1e6*c.RowSeconds)
		add(&bytes, atoms, float64(c.Bytes))
		table.Rows = append(table.Rows, []string{fmt.Sprint(atoms), loss, microseconds(c.BatchSeconds), microseconds(c.RowSeconds), c.size()})
	}
	for i, trial := range r.Trials {
		if add(&loss, trial.Atoms, trial.Loss); trial.bound > 0 {
			add(&bound, trial.Atoms, trial.bound)
		}
		if addCost(trial.Atoms, fmt.Sprintf("%.3g", trial.Loss), trial.modelCost); trial.Atoms == r.Atoms {
			mark, table.Marked = &chart.Mark{Name: "this model", X: float64(trial.Atoms), Y: trial.Loss}, []int{i}
		}
	}
	addCost(r.AtomsBefore, "0", &r.Before.modelCost)

	against := func(title, label string, series ...chart.Series) chart.Chart {
		return chart.Chart{Title: title, X: chart.Axis{Label: "atoms", Scale: chart.Log}, Y: chart.Axis{Label: label, Scale: chart.Log}, Series: series}
	}
	losses := against("Loss", lossName, loss)
	if losses.Mark = mark; bound.X != nil {
		losses.Series = append(losses.Series, bound)
	}
	return chart.Section{
		Heading: "Loss, speed and bytes against size", Tables: []chart.Table{table},
		Sentences: []string{"The other sizes are quick fits; asking for one with --atoms does somewhat better"},
		Figures:   []chart.Figure{losses, against("Time to predict", "microseconds a row", batch, row), against("File", "bytes", bytes)},
	}
}
