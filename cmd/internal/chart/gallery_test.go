package chart

import (
	"fmt"
	"math"

	"github.com/kernwright/kernwright/internal/testkit"
)

func apply(xs []float64, f func(float64) float64) (ys []float64) {
	for _, x := range xs {
		ys = append(ys, f(x))
	}
	return ys
}

func errorChart() Chart {
	atoms := []float64{1, 2, 4, 8, 16, 32, 64, 128, 256}
	power := func(scale, p float64) []float64 {
		return apply(atoms, func(x float64) float64 { return scale * math.Pow(x, p) })
	}
	return Chart{Title: "Error against atoms", X: Axis{"atoms", Log}, Y: Axis{"RMSE", Log}, Mark: &Mark{"chosen", 64, 1. / 64}, Series: []Series{
		{Name: "greedy", Style: Markers, X: atoms, Y: power(1, -1), Low: power(0.7, -1), High: power(1.4, -1)},
		{Name: "random", Style: Markers, X: atoms, Y: append(power(1.2, -0.5)[:8], 0)},
		{Name: "bound", Style: Dashed, X: atoms, Y: power(3, -0.5)},
	}}
}

func sineChart(rows int) Chart {
	rng := testkit.Rand(1)
	x := apply(make([]float64, rows), func(float64) float64 { return 6 * rng.Float64() })
	noisy := apply(x, func(x float64) float64 { return math.Sin(x) + 0.15*rng.NormFloat64() })
	return Chart{Title: "The fit", X: Axis{Label: "x"}, Y: Axis{Label: "y"}, Series: []Series{
		{Name: "data", Style: Points, X: x, Y: noisy},
		{Name: "model", X: Span(x, 200), Y: apply(Span(x, 200), math.Sin)},
		{Name: "atoms", Style: Rug, X: x[:12]},
		{Name: "chosen", Style: Discs, X: x[:12], Y: noisy[:12], Weights: x[:12]},
	}}
}

// field samples f on the square from -1 to 1.
func field(rows int, classes []string, f func(x, y float64) float64) Field {
	rng := testkit.Rand(2)
	out := Field{Title: "The fit", XLabel: "width", YLabel: "height", ValueLabel: "price", Classes: classes, X: Span([]float64{-1, 1}, 120), Y: Span([]float64{-1, 1}, 90)}
	for _, y := range out.Y {
		for _, x := range out.X {
			out.Values = append(out.Values, f(x, y))
		}
	}
	for range rows {
		x, y := 2*rng.Float64()-1, 2*rng.Float64()-1
		out.Points = append(out.Points, Point{x, y, f(x, y)})
	}
	out.Atoms = out.Points[:rows/20]
	return out
}

func ripple(x, y float64) float64 { return math.Sin(3*x) - 2*y*math.Cos(x) }

func heatMaps() HeatMaps {
	h := HeatMaps{XLabel: "log2 rate", YLabel: "log2 cost", ValueLabel: "RMSE", LowerIsBetter: true}
	for depth := range 4 {
		m := HeatMap{Title: fmt.Sprint("Depth ", depth)}
		for i := range 6 + depth/2*8 {
			for j := range 7 {
				if x, y := float64(i-3-depth), float64(j); i%2 == 0 || j > 1 {
					v := 0.081 + 0.002*math.Abs(float64(depth-1)) + 0.002*(x+2)*(x+2) + 0.001*(y-4)*(y-4)
					m.Cells = append(m.Cells, Cell{x, y, v, i == 5 && j == 6, v == 0.081})
				}
			}
		}
		h.Maps = append(h.Maps, m)
	}
	return h
}

// awkwardCharts have next to no range, or too much.
func awkwardCharts() (charts []Figure) {
	for _, values := range [][]float64{
		{}, {7}, {0, 0}, {0, 0.02}, {0.04211, 0.04213}, {1, 1 + 1e-15}, {1e9, 1e9 + 1}, {-3, 5}, {math.NaN(), math.Inf(1)},
		{5e-324, 1e-320}, {-math.MaxFloat64, math.MaxFloat64}, {1e-300, math.MaxFloat64},
	} {
		for _, scale := range []Scale{Linear, Log} {
			axis := Axis{"value", scale}
			charts = append(charts, Chart{Title: fmt.Sprint(values), X: axis, Y: axis, Series: []Series{{Style: Markers, X: values, Y: values}}})
		}
	}
	return charts
}

// gallery has every kind of content.
func gallery() Page {
	classes := field(400, []string{"setosa", "versicolor", "virginica"}, func(x, y float64) float64 { return math.Floor(min(math.Abs(ripple(x, y)), 2)) })
	return Page{
		Title: "Kernwright's figures", Subtitle: "prices.csv, 12,000 rows",
		Sentences: []string{"The model keeps 64 of 4,210 atoms, and disagrees with the full one on at most 0.9% of rows like these.", "warning: the fit did not converge."},
		Facts:     []Fact{{"Atoms", "64", "from 4,210"}, {"RMSE", "0.0156", "on held-out rows"}, {"Speed", "58 times", ""}, {"File", "9.1 kB", "from 540 kB"}},
		Sections: []Section{
			{Heading: "Curves", Figures: []Figure{errorChart(), sineChart(300)}, Tables: []Table{{
				Caption: "Sizes tried", Header: []string{"atoms", "loss", "status"}, Marked: []int{1},
				Rows: [][]string{{"32", "3.1%", "too small"}, {"64", "0.9%", "chosen"}, {"128", "0.4%", ""}},
			}}},
			{Heading: "Fields", Sentences: []string{"Crosses are atoms."}, Figures: []Figure{field(400, nil, ripple), classes}},
			{Heading: "Heat maps", Figures: []Figure{heatMaps()}},
		},
	}
}
