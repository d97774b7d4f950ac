package cli

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/kernwright/kernwright/cmd/internal/chart"
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/quadrature"
)

func thinPage(d *data.Dataset, c quadrature.Coreset, r thinReport) chart.Page {
	page := chart.Page{
		Title: fmt.Sprintf("%d rows that stand for %s", r.Points, filepath.Base(d.Name())), Subtitle: "kernel " + c.Kernel.String(),
		Facts: []chart.Fact{
			{Name: "Rows", Value: strconv.Itoa(r.Points), Note: fmt.Sprintf("of %d", r.Rows)},
			{Name: "MMD", Value: r.distance(), Note: "from the whole table"},
		},
	}
	figures := chart.Section{Heading: "The rows and their error"}
	if len(c.Path) > 0 {
		page.Facts = append(page.Facts, chart.Fact{Name: "Random rows", Value: fmt.Sprintf("%.3g", c.RandomMMD), Note: "the MMD of as many, on average"})
		figures.Sentences = []string{"The curve follows the rows as they are picked. Exchanging and weighting them afterwards gives the result."}
		figures.Figures = []chart.Figure{thinErrors(c)}
	}
	if c.MMD > 0 && c.MMD < c.RandomMMD {
		page.Sentences = []string{fmt.Sprintf("These rows are %.1f times closer to the table than as many random ones.", c.RandomMMD/c.MMD)}
	}
	if scatter, drawn := thinScatter(d, c); drawn {
		figures.Figures = append(figures.Figures, scatter)
	}
	if figures.Figures != nil {
		page.Sections = append(page.Sections, figures)
	}
	if len(r.Notes) > 0 {
		page.Sections = append(page.Sections, chart.Section{Heading: "Notes", Sentences: r.Notes})
	}
	return page
}

func thinErrors(c quadrature.Coreset) chart.Chart {
	points := float64(len(c.Rows))
	picked := chart.Series{Name: "picked, at equal weights"}
	for j := 1; j <= len(c.Path); j += 1 + j/100 {
		picked.X, picked.Y = append(picked.X, float64(j)), append(picked.Y, c.Path[j-1])
	}
	random := chart.Series{Name: "random", Style: chart.Dashed, X: []float64{1, points}, Y: []float64{c.RandomMMD * math.Sqrt(points), c.RandomMMD}}
	return chart.Chart{
		Title: "Error against rows", X: chart.Axis{Label: "rows", Scale: chart.Log}, Y: chart.Axis{Label: "MMD", Scale: chart.Log},
		Series: []chart.Series{picked, random}, Mark: &chart.Mark{Name: "result", X: points, Y: c.MMD},
	}
}

// thinScatter draws the first two features that are numbers, or one against the weights.
func thinScatter(d *data.Dataset, c quadrature.Coreset) (scatter chart.Chart, drawn bool) {
	features, err := data.Join(d)
	if err != nil {
		return scatter, false
	}
	sample, rows := min(d.Len(), 1500), slices.Clone(c.Rows)
	for i := range sample {
		rows = append(rows, i*d.Len()/sample)
	}
	names, records, err := features.Records(rows)
	var (
		axes   []chart.Axis
		values [][]float64
	)
	for j := 0; err == nil && j < len(names) && len(axes) < 2; j++ {
		if numbers, varied := numbersAt(records, j); varied {
			axes, values = append(axes, chart.Axis{Label: names[j]}), append(values, numbers)
		}
	}
	if len(axes) == 0 {
		return scatter, false
	}
	n := len(c.Rows)
	if len(axes) == 1 {
		axes, values = append(axes, chart.Axis{Label: "weight"}), append(values, append(slices.Clone(c.Weights), make([]float64, sample)...))
	}
	return chart.Chart{Title: "The rows, with areas by weight", X: axes[0], Y: axes[1], Series: []chart.Series{
		{Name: "table", Style: chart.Points, X: values[0][n:], Y: values[1][n:]},
		{Name: "picked", Style: chart.Discs, X: values[0][:n], Y: values[1][:n], Weights: c.Weights},
	}}, true
}

// numbersAt returns a column, with NaN for other cells, and whether it has two different numbers.
func numbersAt(records [][]string, j int) (numbers []float64, varied bool) {
	last := math.NaN()
	for _, record := range records {
		x, err := strconv.ParseFloat(record[j], 64)
		if err != nil {
			x = math.NaN()
		} else {
			varied, last = varied || x < last || x > last, x
		}
		numbers = append(numbers, x)
	}
	return numbers, varied
}
