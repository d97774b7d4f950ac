package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/kernwright/kernwright/cmd/internal/chart"
	"github.com/kernwright/kernwright/model"
)

// Page returns the page for the full model's file. Every trial must have its cost.
func (r Compress) Page(source string) Page {
	p := Page{
		Title:    "Compressing " + filepath.Base(source),
		Subtitle: fmt.Sprintf("%s, in %.2f s", r.atomKind(), r.Seconds.Fit),
		Notes:    r.Notes,
		Facts:    r.facts(),
		Sections: []Section{
			{
				Heading:   "Loss, speed and bytes against size",
				Sentences: []string{"The other sizes are quick fits; asking for one with --atoms does somewhat better"},
				Figures:   append([]chart.Figure{r.lossChart()}, r.costCharts()...),
				Tables:    []Table{r.sizeTable()},
			},
			{Heading: "Before and after", Tables: []Table{r.comparison()}},
		},
	}
	sentence, classes := r.difference()
	p.Sentences = append(p.Sentences, cmp.Or(sentence, "There is no certificate"))
	if r.WorstCase != nil {
		p.Sentences = append(p.Sentences, r.worstCase())
	}
	if len(classes.Rows) > 0 {
		p.Sections = append(p.Sections, Section{Heading: "Each class", Tables: []Table{classes}})
	}
	return p
}

func (r Compress) facts() []Fact {
	facts := []Fact{
		{Name: "Atoms", Value: strconv.Itoa(r.Atoms), Note: fmt.Sprint("from ", r.AtomsBefore)},
		{
			Name:  "Speed",
			Value: fmt.Sprintf("%.1f×", r.Speedup.Batch),
			Note:  fmt.Sprintf("%.1f× for a single row", r.Speedup.Row),
		},
		{Name: "File", Value: fileSize(r.After.Bytes), Note: "from " + fileSize(r.Before.Bytes)},
	}
	rms := func(deviation float64, note string) Fact {
		return Fact{Name: "RMS deviation", Value: fmt.Sprintf("%.3g", deviation), Note: note}
	}
	c, e := r.Certificate, r.Estimate
	switch {
	case c != nil && c.Disagreement != nil:
		facts = append(facts, Fact{Name: "Disagreement", Value: percentUp(c.DisagreementBound), Note: "at most"})
	case c != nil:
		facts = append(facts, rms(c.RMSDeviation, "on held-out rows"))
	case e != nil && e.Disagreements != nil:
		share := float64(*e.Disagreements) / float64(e.Rows)
		facts = append(facts, Fact{Name: "Disagreement", Value: percentUp(share), Note: "an estimate"})
	case e != nil:
		facts = append(facts, rms(*e.RMSDeviation, "an estimate"))
	}
	return facts
}

func (r Compress) lossName() string {
	if r.Task == model.Regress {
		return "RMS deviation"
	}
	return "share of rows that differ"
}

// sizes returns the trials, and then the full model.
func (r Compress) sizes() []costedTrial {
	full := costedTrial{Atoms: r.AtomsBefore, Cost: &r.Before.Cost}
	return append(slices.Clip(r.Trials), full)
}

func (r Compress) lossChart() chart.Chart {
	loss := chart.Series{Name: "measured", Style: chart.Markers}
	bound := chart.Series{Name: "certified bound", Style: chart.Dashed}
	var mark *chart.Mark
	for _, trial := range r.Trials {
		atoms := float64(trial.Atoms)
		addPoint(&loss, atoms, trial.Loss)
		if trial.bound > 0 {
			addPoint(&bound, atoms, trial.bound)
		}
		if trial.Atoms == r.Atoms {
			mark = &chart.Mark{Name: "this model", X: atoms, Y: trial.Loss}
		}
	}
	c := againstAtoms("Loss", r.lossName(), loss)
	c.Mark = mark
	if len(bound.X) > 0 {
		c.Series = append(c.Series, bound)
	}
	return c
}

func (r Compress) costCharts() []chart.Figure {
	batch := chart.Series{Name: "in a batch", Style: chart.Markers}
	single := chart.Series{Name: "a single row", Style: chart.Markers}
	bytes := chart.Series{Style: chart.Markers}
	for _, size := range r.sizes() {
		atoms := float64(size.Atoms)
		addPoint(&batch, atoms, 1e6*size.BatchSeconds)
		addPoint(&single, atoms, 1e6*size.RowSeconds)
		addPoint(&bytes, atoms, float64(size.Bytes))
	}
	return []chart.Figure{
		againstAtoms("Time to predict", "microseconds a row", batch, single),
		againstAtoms("File", "bytes", bytes),
	}
}

func (r Compress) sizeTable() Table {
	t := Table{Header: []string{"atoms", r.lossName(), "a row in a batch", "a single row", "file"}}
	for _, size := range r.sizes() {
		t.Add(strconv.Itoa(size.Atoms), fmt.Sprintf("%.3g", size.Loss),
			microseconds(size.BatchSeconds), microseconds(size.RowSeconds), fileSize(size.Bytes))
	}
	for i, trial := range r.Trials {
		if trial.Atoms == r.Atoms {
			t.Marked = []int{i}
		}
	}
	return t
}
