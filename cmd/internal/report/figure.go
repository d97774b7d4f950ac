package report

import "github.com/kernwright/kernwright/cmd/internal/chart"

// addPoint appends a point to a series.
func addPoint(s *chart.Series, x, y float64) {
	s.X = append(s.X, x)
	s.Y = append(s.Y, y)
}

// againstAtoms draws series against the size of a model, on logarithmic axes.
func againstAtoms(title, label string, series ...chart.Series) chart.Chart {
	return chart.Chart{
		Title:  title,
		X:      chart.Axis{Label: "atoms", Scale: chart.Log},
		Y:      chart.Axis{Label: label, Scale: chart.Log},
		Series: series,
	}
}
