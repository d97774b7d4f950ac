package cli

import (
	"fmt"
	"slices"

	chart "github.com/kernwright/kernwright/internal/report"
)

// page is the report as HTML.
func (r tuneReport) page() chart.Page {
	p := chart.Page{
		Title: "Tuning on " + r.source, Subtitle: fmt.Sprintf("%d rows; task: %v", r.Rows, r.Task),
		Sentences: append([]string{"The best cell is " + r.flags + "."}, r.Notes...),
		Facts:     []chart.Fact{{Name: "Best " + r.metricName(), Value: r.spread(r.Best), Note: "optimistic, as this score chose the cell"}},
	}
	if r.Outer != nil {
		p.Facts = append(p.Facts, chart.Fact{
			Name: "Honest " + r.metricName(), Value: r.score(r.Outer.Mean) + " ± " + r.score(r.Outer.Std), Note: fmt.Sprintf("over %d outer folds", len(r.Outer.Folds)),
		})
	}
	p.Facts = append(p.Facts, chart.Fact{Name: "Cells", Value: fmt.Sprint(len(r.Cells)), Note: fmt.Sprintf("%s, in %.2f s", countFits(r.Fits, r.Reused), r.Seconds.Search)})

	header, lines := r.summary(r.ByDepth)
	best := slices.IndexFunc(r.ByDepth, func(c tuneCell) bool { return c.Depth == r.Best.Depth })
	caption, byRateHeader, byRate := r.byRate()
	p.Sections = []chart.Section{
		{Heading: "Rate and cost at each depth", Figures: []chart.Figure{r.heatMaps()}},
		{Heading: "Depth", Tables: []chart.Table{
			{Caption: "The best of each depth", Header: header, Rows: lines, Marked: []int{best}},
			{Caption: "The " + caption, Header: byRateHeader, Rows: byRate},
		}},
	}
	if r.Outer != nil {
		header, lines := r.summary(r.Outer.Folds)
		p.Sections = append(p.Sections, chart.Section{
			Heading: "Outer folds", Tables: []chart.Table{{Caption: "What the search chose without each fold, and how that scores on it", Header: header, Rows: lines}},
		})
	}
	return p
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
