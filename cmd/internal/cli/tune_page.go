package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/cmd/internal/chart"
)

// page is the report as HTML.
func (r tuneReport) page() chart.Page {
	var onDepth, others []string
	for _, note := range r.Notes {
		if strings.HasPrefix(note, "depth ") {
			onDepth = append(onDepth, note)
		} else {
			others = append(others, note)
		}
	}
	p := chart.Page{
		Title: "Tuning on " + filepath.Base(r.source), Facts: r.facts(),
		Subtitle: fmt.Sprintf("%d rows to %v; %s, in %.2f s", r.Rows, r.Task, countFits(r.Fits, r.Reused), r.Seconds.Search),
		Code:     r.flags,
		Sections: []chart.Section{r.gridSection(), r.depthSection(onDepth)},
	}
	if r.Outer != nil {
		header, lines := r.summary(r.Outer.Folds)
		p.Sections = append(p.Sections, chart.Section{
			Heading: "Outer folds", Tables: []chart.Table{{Caption: "What the search chose without each fold, and how that scores on it", Header: header, Rows: lines}},
		})
	}
	p = withNotes(p, others)
	p.Sentences = append(p.Sentences, "These flags train the best cell:")
	return p
}

func (r tuneReport) facts() []chart.Fact {
	facts := []chart.Fact{{Name: "Best " + r.metricName(), Value: r.score(*r.Best.Mean), Note: "optimistic, as it chose the cell"}}
	if o := r.Outer; o != nil {
		facts = append(facts, chart.Fact{Name: "Honest " + r.metricName(), Value: r.score(o.Mean), Note: fmt.Sprintf("± %s over %d outer folds", r.score(o.Std), len(o.Folds))})
	}
	setting := func(name string, value, log2 float64) chart.Fact {
		return chart.Fact{Name: name, Value: fmt.Sprintf("%.5g", value), Note: fmt.Sprintf("2^%.4g", log2)}
	}
	facts = append(facts, chart.Fact{Name: "Depth", Value: fmt.Sprint(r.Best.Depth)}, setting("Rate", r.Best.Rate, r.Best.Log2Rate), setting("Cost", r.Best.Cost, r.Best.Log2Cost))
	if r.Best.Epsilon != nil {
		facts = append(facts, chart.Fact{Name: "Epsilon", Value: fmt.Sprintf("%.4g", *r.Best.Epsilon)})
	}
	return facts
}

func (r tuneReport) gridSection() chart.Section {
	s := chart.Section{Heading: "Rate and cost at each depth", Figures: []chart.Figure{r.heatMaps()}, Sentences: []string{"Each cell shows the " + r.heldOut()}}
	if slices.ContainsFunc(r.Cells, func(c tuneCell) bool { return c.Epsilon != nil && *c.Epsilon != *r.Best.Epsilon }) {
		s.Sentences[0] += ", at its best epsilon"
	}
	failed := chart.Table{Caption: "Cells that failed", Header: []string{"depth", "log2 rate", "log2 cost", "error"}}
	for _, c := range r.Cells {
		if c.Mean == nil {
			failed.Rows = append(failed.Rows, []string{fmt.Sprint(c.Depth), fmt.Sprintf("%.4g", c.Log2Rate), fmt.Sprintf("%.4g", c.Log2Cost), c.Error})
		}
	}
	const most = 20
	if n := len(failed.Rows); n > most {
		failed.Caption, failed.Rows = fmt.Sprintf("The first %d of %d cells that failed", most, n), failed.Rows[:most]
	}
	if len(failed.Rows) > 0 {
		s.Tables = []chart.Table{failed}
	}
	return s
}

func (r tuneReport) depthSection(notes []string) chart.Section {
	header, lines := r.summary(r.ByDepth)
	best := slices.IndexFunc(r.ByDepth, func(c tuneCell) bool { return c.Depth == r.Best.Depth })
	caption, byRateHeader, byRate := r.byRate()
	return chart.Section{Heading: "Depths compared", Sentences: notes, Figures: []chart.Figure{r.rateCurves()}, Tables: []chart.Table{
		{Caption: "The best of each depth", Header: header, Rows: lines, Marked: []int{best}},
		{Caption: "The " + caption + " (* best, ? not converged)", Header: byRateHeader, Rows: byRate},
	}}
}

// rateCurves has a curve for each depth, through the best cell at each rate.
func (r tuneReport) rateCurves() chart.Chart {
	c := chart.Chart{X: chart.Axis{Label: "log2 rate"}, Y: chart.Axis{Label: r.metricName()}, Mark: &chart.Mark{Name: "best", X: r.Best.Log2Rate, Y: *r.Best.Mean}}
	if r.Metric.LowerIsBetter() {
		c.Y.Scale = chart.Log
	}
	entries, depths, rates := r.bestByRate()
	for _, depth := range depths {
		curve := chart.Series{Name: fmt.Sprintf("depth %d", depth), Style: chart.Markers}
		for _, rate := range rates {
			if mean := entries[depthAndRate{depth, rate}].Mean; mean != nil {
				curve.X, curve.Y = append(curve.X, rate), append(curve.Y, *mean)
			}
		}
		c.Series = append(c.Series, curve)
	}
	return c
}

func (r tuneReport) heatMaps() chart.HeatMaps {
	h := chart.HeatMaps{XLabel: "log2 rate", YLabel: "log2 cost", ValueLabel: r.metricName(), LowerIsBetter: r.Metric.LowerIsBetter()}
	for i, c := range r.Cells {
		if i == 0 || c.Depth != r.Cells[i-1].Depth {
			h.Maps = append(h.Maps, chart.HeatMap{Title: fmt.Sprintf("depth %d", c.Depth)})
		}
		cell := chart.Cell{X: c.Log2Rate, Y: c.Log2Cost, Failed: c.Mean == nil}
		if c.Mean != nil {
			cell.Value = *c.Mean
			cell.Best = c.Depth == r.Best.Depth && c.Rate == r.Best.Rate && c.Cost == r.Best.Cost && *c.Mean == *r.Best.Mean
		}
		last := &h.Maps[len(h.Maps)-1]
		last.Cells = append(last.Cells, cell)
	}
	return h
}
