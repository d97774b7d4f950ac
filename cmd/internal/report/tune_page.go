package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/kernwright/kernwright/cmd/internal/chart"
	"github.com/kernwright/kernwright/diag"
)

// Page returns the page of a search.
func (r Tune) Page() Page {
	fits := countFits(r.Fits, r.Reused)
	p := Page{
		Title:       "Tuning on " + filepath.Base(r.source),
		Subtitle:    fmt.Sprintf("%d rows to %v; %s, in %.2f s", r.Rows, r.Task, fits, r.Seconds.Search),
		CodeCaption: "These flags train the best cell:",
		Code:        r.trainFlags,
		Facts:       r.facts(),
	}
	depths := r.depthSection()
	for _, note := range r.Notes {
		if note.About == diag.Depth && !note.Warning {
			depths.Sentences = append(depths.Sentences, note.Text)
		} else {
			p.Notes = append(p.Notes, note)
		}
	}
	p.Sections = []Section{r.gridSection(), depths}
	if r.Outer != nil {
		folds := r.cellTable("What the search chose without each fold, and how that scores on it", r.Outer.Folds)
		p.Sections = append(p.Sections, Section{Heading: "Outer folds", Tables: []Table{folds}})
	}
	return p
}

func (r Tune) facts() []Fact {
	metric, best := r.metricName(), r.Best
	var facts []Fact
	if r.Score != nil {
		facts = append(facts, Fact{Name: "Honest " + metric, Value: r.score(*r.Score), Note: r.scoreOrigin()})
	}
	facts = append(facts,
		Fact{Name: "Best " + metric, Value: r.score(*best.Mean), Note: "optimistic, as it chose the cell"},
		Fact{Name: "Base", Value: best.Base},
		Fact{Name: "Depth", Value: strconv.Itoa(best.Depth)},
		Fact{Name: "Rate", Value: fmt.Sprintf("%.5g", best.Rate), Note: fmt.Sprintf("2^%.4g", best.Log2Rate)},
		Fact{Name: "Cost", Value: fmt.Sprintf("%.5g", best.Cost), Note: fmt.Sprintf("2^%.4g", best.Log2Cost)},
	)
	if best.Epsilon != nil {
		facts = append(facts, Fact{Name: "Epsilon", Value: fmt.Sprintf("%.4g", *best.Epsilon)})
	}
	return facts
}

func (r Tune) gridSection() Section {
	meaning := "Each cell shows the " + r.scoreMeaning()
	hasOtherEpsilon := func(c tuneCell) bool { return c.Epsilon != nil && *c.Epsilon != *r.Best.Epsilon }
	if slices.ContainsFunc(r.Cells, hasOtherEpsilon) {
		meaning += ", at its best epsilon"
	}
	s := Section{
		Heading:   "Rate and cost at each depth",
		Sentences: []string{meaning},
		Figures:   []chart.Figure{r.heatMaps()},
	}
	if failures := r.failureTable(); len(failures.Rows) > 0 {
		s.Tables = []Table{failures}
	}
	return s
}

func (r Tune) depthSection() Section {
	byDepth := r.cellTable("The best of each depth", r.ByDepth)
	byDepth.Marked = []int{slices.IndexFunc(r.ByDepth, func(c tuneCell) bool { return c.Depth == r.Best.Depth })}
	byRate := r.rateTable()
	byRate.Caption = "The " + byRate.Caption
	return Section{
		Heading: "Depths compared",
		Figures: []chart.Figure{r.rateCurves()},
		Tables:  []Table{byDepth, byRate},
	}
}

// rateCurves has a curve for each family, through the best cell at each rate.
func (r Tune) rateCurves() chart.Chart {
	c := chart.Chart{
		X:    chart.Axis{Label: "log2 rate"},
		Y:    chart.Axis{Label: r.metricName()},
		Mark: &chart.Mark{Name: "best", X: r.Best.Log2Rate, Y: *r.Best.Mean},
	}
	if r.Metric.LowerIsBetter() {
		c.Y.Scale = chart.Log
	}
	g := r.rateGrid()
	for _, f := range g.families {
		curve := chart.Series{Name: r.familyName(f), Style: chart.Markers}
		for _, log2Rate := range g.log2Rates {
			if cell, _ := g.at(f, log2Rate); cell.Mean != nil {
				addPoint(&curve, log2Rate, *cell.Mean)
			}
		}
		c.Series = append(c.Series, curve)
	}
	return c
}

// heatMaps has a map for each family. The cells come in their order.
func (r Tune) heatMaps() chart.HeatMaps {
	h := chart.HeatMaps{
		XLabel:        "log2 rate",
		YLabel:        "log2 cost",
		ValueLabel:    r.metricName(),
		LowerIsBetter: r.Metric.LowerIsBetter(),
	}
	best := r.Best
	for i, c := range r.Cells {
		if i == 0 || c.family() != r.Cells[i-1].family() {
			h.Maps = append(h.Maps, chart.HeatMap{Title: r.familyName(c.family())})
		}
		cell := chart.Cell{X: c.Log2Rate, Y: c.Log2Cost, Failed: c.Mean == nil}
		if c.Mean != nil {
			cell.Value = *c.Mean
			sameKernel := c.family() == best.family() && c.Rate == best.Rate
			cell.Best = sameKernel && c.Cost == best.Cost && *c.Mean == *best.Mean
		}
		last := &h.Maps[len(h.Maps)-1]
		last.Cells = append(last.Cells, cell)
	}
	return h
}
