package report

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/kernwright/kernwright/cmd/internal/chart"
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/quadrature"
)

// backgroundRows is how many of the table's rows are drawn behind those that were picked.
const backgroundRows = 1500

// Page returns the page for a table and the rows that were picked from it.
func (r Thin) Page(d *data.Dataset, c quadrature.Coreset) Page {
	p := Page{
		Title:    fmt.Sprintf("%d rows that stand for %s", r.Points, filepath.Base(d.Name())),
		Subtitle: "kernel " + r.Kernel.String(),
		Notes:    r.Notes,
		Facts: []Fact{
			{Name: "Rows", Value: strconv.Itoa(r.Points), Note: fmt.Sprintf("of %d", r.Rows)},
			{Name: "MMD", Value: r.distance(), Note: "from the whole table"},
		},
	}
	if r.MMD > 0 && r.MMD < r.RandomMMD {
		const closer = "These rows are %.1f times closer to the table than as many random ones."
		p.Sentences = []string{fmt.Sprintf(closer, r.RandomMMD/r.MMD)}
	}
	section := Section{Heading: "The rows and their error"}
	if len(c.Path) > 0 {
		random := fmt.Sprintf("%.3g", r.RandomMMD)
		p.Facts = append(p.Facts, Fact{Name: "Random rows", Value: random, Note: "the MMD of as many, on average"})
		section.Sentences = []string{
			"The curve follows the rows as they are picked. Exchanging and weighting them afterwards gives the result.",
		}
		section.Figures = append(section.Figures, thinErrorChart(c))
	}
	if figure := drawPickedRows(d, c); figure != nil {
		section.Figures = append(section.Figures, figure)
	}
	if len(section.Figures) > 0 {
		p.Sections = []Section{section}
	}
	return p
}

func thinErrorChart(c quadrature.Coreset) chart.Chart {
	picked := chart.Series{Name: "picked, at equal weights"}
	for n := 1; n <= len(c.Path); n += 1 + n/100 { // steps of 1% suffice on a logarithmic axis
		addPoint(&picked, float64(n), c.Path[n-1])
	}
	// The MMD of n random rows falls as 1/sqrt(n).
	points := float64(len(c.Rows))
	random := chart.Series{Name: "random", Style: chart.Dashed}
	addPoint(&random, 1, c.RandomMMD*math.Sqrt(points))
	addPoint(&random, points, c.RandomMMD)
	return chart.Chart{
		Title:  "Error against rows",
		X:      chart.Axis{Label: "rows", Scale: chart.Log},
		Y:      chart.Axis{Label: "MMD", Scale: chart.Log},
		Series: []chart.Series{picked, random},
		Mark:   &chart.Mark{Name: "result", X: points, Y: c.MMD},
	}
}

// drawPickedRows draws the first two features that are numbers, or the only one
// against the weights. If there is none it returns nil.
func drawPickedRows(d *data.Dataset, c quadrature.Coreset) chart.Figure {
	rows := slices.Clone(c.Rows)
	background := min(d.Len(), backgroundRows)
	for i := range background {
		rows = append(rows, i*d.Len()/background)
	}
	columns := numericFeatures(d, rows, 2)
	if len(columns) == 0 {
		return nil
	}
	if len(columns) == 1 {
		weights := make([]float64, len(rows))
		copy(weights, c.Weights)
		columns = append(columns, numericColumn{name: "weight", values: weights})
	}
	x, y := columns[0], columns[1]
	picked := len(c.Rows)
	return chart.Chart{
		Title: "The rows, with areas by weight",
		X:     chart.Axis{Label: x.name},
		Y:     chart.Axis{Label: y.name},
		Series: []chart.Series{
			{Name: "table", Style: chart.Points, X: x.values[picked:], Y: y.values[picked:]},
			{Name: "picked", Style: chart.Discs, X: x.values[:picked], Y: y.values[:picked], Weights: c.Weights},
		},
	}
}

type numericColumn struct {
	name   string
	values []float64 // NaN for a cell that is no number
}

// numericFeatures returns the first few features that have two different numbers in the given rows.
func numericFeatures(d *data.Dataset, rows []int, most int) []numericColumn {
	features, err := dataops.Join(d)
	if err != nil {
		return nil
	}
	names, records, err := features.Records(rows)
	if err != nil {
		return nil
	}
	var columns []numericColumn
	for j := 0; j < len(names) && len(columns) < most; j++ {
		values := make([]float64, len(records))
		for i, record := range records {
			values[i] = numberOrNaN(record[j])
		}
		numbers := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
		if len(numbers) > 0 && slices.Min(numbers) < slices.Max(numbers) {
			columns = append(columns, numericColumn{name: names[j], values: values})
		}
	}
	return columns
}

func numberOrNaN(cell string) float64 {
	x, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return math.NaN()
	}
	return x
}
