package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
	"github.com/kernwright/kernwright/tune"
)

type tuneReport struct {
	Task   model.Task  `json:"task"`
	Rows   int         `json:"rows"`
	Metric tune.Metric `json:"metric"`
	Cells  []tuneCell  `json:"cells"`
	Best   tuneCell    `json:"best"`
	// Optimistic is always true: it is the label on Best's score.
	Optimistic bool        `json:"best_is_optimistic"`
	ByDepth    []tuneCell  `json:"best_by_depth"`
	Outer      *outerScore `json:"outer,omitempty"`
	Kernel     string      `json:"kernel"`
	Fits       int         `json:"fits"`
	Reused     int         `json:"reused_fits"`
	Complete   bool        `json:"complete"`
	// Converged covers the best cell and its model.
	Converged bool        `json:"converged"`
	Model     string      `json:"model,omitempty"`
	Seconds   tuneSeconds `json:"seconds"`
	Notes     []string    `json:"notes,omitempty"`

	source, flags string
}

type tuneCell struct {
	Depth       int       `json:"depth"`
	Log2Rate    float64   `json:"log2_rate"`
	Log2Cost    float64   `json:"log2_cost"`
	Log2Epsilon *float64  `json:"log2_epsilon,omitempty"`
	Rate        float64   `json:"rate"`
	Cost        float64   `json:"cost"`
	Epsilon     *float64  `json:"epsilon,omitempty"`
	Mean        *float64  `json:"mean"` // nil if the cell failed
	Std         *float64  `json:"std"`
	Scores      []float64 `json:"scores,omitempty"`
	Converged   bool      `json:"converged"`
	Error       string    `json:"error,omitempty"`
}

type outerScore struct {
	Mean  float64    `json:"mean"`
	Std   float64    `json:"std"`
	Folds []tuneCell `json:"folds"`
}

type tuneSeconds struct {
	Read   float64 `json:"read"`
	Search float64 `json:"search"`
	Refit  float64 `json:"refit,omitempty"`
}

func newTuneReport(d *data.Dataset, result tune.Result) tuneReport {
	s := result.Settings
	r := tuneReport{
		Task: s.Task, Rows: d.Len(), Metric: result.Metric, Cells: tuneCells(result.Cells...), Best: tuneCells(result.Best)[0], Optimistic: true,
		ByDepth: tuneCells(result.ByDepth...), Kernel: s.Kernel.String(), Fits: result.Fits, Reused: result.Reused, Complete: !result.TimedOut,
		Converged: result.Best.Converged && result.Training.Status == svm.Converged, Notes: slices.Concat(d.Notes().Lines(asFlag), result.Notes.Lines(asFlag)), source: d.Name(),
	}
	if o := result.Outer; o != nil {
		r.Outer = &outerScore{o.Mean, o.Std, tuneCells(o.Cells...)}
	}
	r.flags = "--kernel " + r.Kernel
	if s.Nu != 0 {
		r.flags += " --nu " + formatNumber(s.Nu)
	}
	if s.Cost != 0 {
		r.flags += " --cost " + formatNumber(s.Cost)
	}
	if r.Best.Epsilon != nil {
		r.flags += " --epsilon " + formatNumber(*r.Best.Epsilon)
	}
	return r
}

func tuneCells(cells ...tune.Cell) []tuneCell {
	log2 := func(x float64) float64 { return math.Round(math.Log2(x)*1e12)/1e12 + 0 } // as the user gave it, and not -0
	out := make([]tuneCell, len(cells))
	for i, c := range cells {
		out[i] = tuneCell{Depth: c.Depth, Log2Rate: log2(c.Rate), Log2Cost: log2(c.Cost), Rate: c.Rate, Cost: c.Cost, Epsilon: c.Epsilon, Scores: c.Scores, Converged: c.Converged}
		if c.Epsilon != nil && *c.Epsilon > 0 {
			out[i].Log2Epsilon = new(log2(*c.Epsilon))
		}
		if c.Err != nil {
			out[i].Error = diag.Spell(c.Err, asFlag)
		} else {
			out[i].Mean, out[i].Std = &c.Mean, &c.Std
		}
	}
	return out
}

func (r tuneReport) metricName() string {
	if r.Metric == tune.Accuracy || r.Metric == tune.BalancedAccuracy {
		return strings.ReplaceAll(r.Metric.String(), "_", " ")
	}
	return strings.ToUpper(r.Metric.String())
}

// score gives every score of a report the same decimals: four digits of the best.
func (r tuneReport) score(x float64) string {
	decimals := 4.0
	if best := *r.Best.Mean; r.Metric.LowerIsBetter() && best > 0 {
		decimals = 3 - math.Floor(math.Log10(best))
	}
	if decimals < -5 || decimals > 9 {
		return fmt.Sprintf("%.3e", x)
	}
	return fmt.Sprintf("%.*f", int(max(decimals, 0)), x)
}

func (r tuneReport) spread(c tuneCell) string {
	if len(c.Scores) < 2 {
		return r.score(*c.Mean)
	}
	return r.score(*c.Mean) + " ± " + r.score(*c.Std)
}

func (r tuneReport) heldOut() string {
	if folds := len(r.Best.Scores); folds > 1 {
		return fmt.Sprintf("mean %s over %d folds", r.metricName(), folds)
	}
	return r.metricName() + " on the validation rows"
}

type depthAndRate struct {
	depth    int
	log2Rate float64
}

// bestByRate returns the best cell, over the costs and epsilons, at each depth and rate.
func (r tuneReport) bestByRate() (entries map[depthAndRate]tuneCell, depths []int, rates []float64) {
	entries = map[depthAndRate]tuneCell{}
	for _, c := range r.Cells {
		at := depthAndRate{c.Depth, c.Log2Rate}
		if was := entries[at].Mean; was == nil || c.Mean != nil && *c.Mean != *was && (*c.Mean < *was) == r.Metric.LowerIsBetter() {
			entries[at] = c
		}
		depths, rates = append(depths, c.Depth), append(rates, c.Log2Rate)
	}
	slices.Sort(depths)
	slices.Sort(rates)
	return entries, slices.Compact(depths), slices.Compact(rates)
}

// byRate is the paper's table: a line for each rate, and a column for each depth.
func (r tuneReport) byRate() (caption string, header []string, lines [][]string) {
	entries, depths, rates := r.bestByRate()
	if caption = r.heldOut(); len(entries) < len(r.Cells) {
		caption += ", at each rate's best cell"
	}
	header = []string{"log2 rate"}
	for _, depth := range depths {
		header = append(header, fmt.Sprintf("depth %d", depth))
	}
	for _, rate := range rates {
		line := []string{fmt.Sprintf("%.4g", rate)}
		for _, depth := range depths {
			c, tried := entries[depthAndRate{depth, rate}]
			line = append(line, r.entry(c, tried))
		}
		lines = append(lines, line)
	}
	return caption, header, lines
}

func (r tuneReport) entry(c tuneCell, tried bool) string {
	switch {
	case !tried:
		return "."
	case c.Mean == nil:
		return "failed"
	case !c.Converged:
		return r.score(*c.Mean) + "?"
	case c.Depth == r.Best.Depth && c.Rate == r.Best.Rate:
		return r.score(*c.Mean) + "*"
	default:
		return r.score(*c.Mean)
	}
}

// summary has a line for each cell.
func (r tuneReport) summary(cells []tuneCell) (header []string, lines [][]string) {
	header = []string{"depth", "log2 rate", "log2 cost"}
	if r.Best.Epsilon != nil {
		header = append(header, "epsilon")
	}
	for _, c := range cells {
		line := []string{fmt.Sprint(c.Depth), fmt.Sprintf("%.4g", c.Log2Rate), fmt.Sprintf("%.4g", c.Log2Cost)}
		if r.Best.Epsilon != nil {
			line = append(line, fmt.Sprintf("%.4g", *c.Epsilon))
		}
		lines = append(lines, append(line, r.spread(c)))
	}
	return append(header, r.metricName()), lines
}

func (r tuneReport) write(t *table) {
	grid := func(caption string, header []string, lines [][]string) {
		t.row("%s", caption)
		t.grid(header, lines)
		t.row("")
	}
	caption, header, lines := r.byRate()
	grid(caption+" (* best, ? not converged)", header, lines)
	if header, lines := r.summary(r.ByDepth); len(lines) > 1 {
		grid("the best of each depth", header, lines)
	}
	t.row("best\t%s", r.flags)
	if r.Outer == nil {
		t.row("%s\t%s (optimistic, as it chose the cell; --outer-folds gives an honest score)", r.metricName(), r.spread(r.Best))
	} else {
		t.row("%s\t%s (optimistic, as it chose the cell)", r.metricName(), r.spread(r.Best))
		t.row("honest %s\t%s ± %s over %d outer folds", r.metricName(), r.score(r.Outer.Mean), r.score(r.Outer.Std), len(r.Outer.Folds))
	}
	t.row("search\t%s, %s, in %.2f s", english.Plural(len(r.Cells), "cell", ""), countFits(r.Fits, r.Reused), r.Seconds.Search)
	if r.Model != "" {
		t.row("model\t%s", r.Model)
	}
}

func countFits(fits, reused int) string {
	text := english.Plural(fits, "fit", "")
	if reused > 0 {
		text += fmt.Sprintf(" (%d from the work folder)", reused)
	}
	return text
}

type shardReport struct {
	Shard   int         `json:"shard"`
	Shards  int         `json:"shards"`
	Fits    int         `json:"fits"`
	Reused  int         `json:"reused_fits"`
	Work    string      `json:"work"`
	Seconds tuneSeconds `json:"seconds"`
	Notes   []string    `json:"notes,omitempty"`
}

func (r shardReport) write(t *table) {
	t.row("shard\t%d of %d: %s, in %.2f s", r.Shard, r.Shards, countFits(r.Fits, r.Reused), r.Seconds.Search)
	t.row("work\t%s; the same command without --shard merges the parts and writes the outputs", r.Work)
}
