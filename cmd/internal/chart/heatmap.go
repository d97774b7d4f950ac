package chart

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/kernwright/kernwright/internal/number"
)

// HeatMaps draws the scores of several grids on one colour scale, darker for better.
// The scale is finest near the best score, where the choice is made.
type HeatMaps struct {
	XLabel, YLabel, ValueLabel string
	LowerIsBetter              bool
	Maps                       []HeatMap
}

// A HeatMap has a column for each X among its cells and a row for each Y. A place
// without a cell shows as not tried, and one with several shows the best.
type HeatMap struct {
	Title string
	Cells []Cell
}

// A Cell is a score at a place. One whose value is not finite counts as failed.
type Cell struct {
	X, Y, Value  float64
	Failed, Best bool
}

func (c Cell) failed() bool { return c.Failed || !number.Finite(c.Value) }

var (
	bestSymbol    = glyphs(nil, accent, 4, stroked{path: square, width: 1.8})
	failedSymbol  = glyphs(nil, accent, 3, stroked{path: cross, width: 1.2})
	untriedSymbol = []plot.Thumbnailer{
		glyphs(nil, blank, 5, draw.BoxGlyph{}),
		glyphs(nil, gridGrey, 4.5, stroked{path: square, width: 0.7}),
	}
)

func (h HeatMaps) panels() ([]*panel, error) {
	var grids []*grid
	var shown []Cell
	for _, m := range h.Maps {
		g := h.newGrid(m.Cells)
		grids = append(grids, g)
		shown = slices.AppendSeq(shown, maps.Values(g.cells))
	}
	scale, scored := h.newScale(shown)
	legend := heatLegend(grids, shown)
	var panels []*panel
	for i, g := range grids {
		g.scale = scale
		p := &panel{title: h.Maps[i].Title, plot: newPlot(), legend: legend}
		p.plot.Add(&plotter.HeatMap{GridXYZ: g, Palette: colourMap().Palette(shades), Max: 1, NaN: blank}, g)
		setUpCellAxis(&p.plot.X, h.XLabel, g.xs)
		setUpCellAxis(&p.plot.Y, h.YLabel, g.ys)
		if scored {
			p.bar = newColourBar(h.ValueLabel, scale.ticks())
		}
		panels = append(panels, p)
	}
	return panels, nil
}

// heatLegend explains the symbols that occur. Every map gets it, so they line up.
func heatLegend(grids []*grid, shown []Cell) []legendEntry {
	var legend []legendEntry
	if slices.ContainsFunc(shown, func(c Cell) bool { return c.Best }) {
		legend = append(legend, entry("best", bestSymbol))
	}
	if slices.ContainsFunc(shown, Cell.failed) {
		legend = append(legend, entry("failed", failedSymbol))
	}
	if slices.ContainsFunc(grids, func(g *grid) bool { return len(g.cells) < max(len(g.xs)*len(g.ys), 1) }) {
		legend = append(legend, entry("not tried", untriedSymbol...))
	}
	return legend
}

// setUpCellAxis labels the columns or the rows of a grid with their values.
func setUpCellAxis(axis *plot.Axis, label string, values []float64) {
	ticks := make(plot.ConstantTicks, len(values))
	for i, v := range values {
		ticks[i] = plot.Tick{Value: float64(i), Label: strconv.FormatFloat(v, 'g', 4, 64)}
	}
	axis.Label.Text = label
	axis.Tick.Marker = ticks
}

// compareScores puts the better score first.
func (h HeatMaps) compareScores(a, b float64) int {
	if h.LowerIsBetter {
		return cmp.Compare(a, b)
	}
	return cmp.Compare(b, a)
}

// hides reports whether a is shown rather than b, of two cells at one place.
func (h HeatMaps) hides(a, b Cell) bool {
	switch {
	case a.failed() != b.failed():
		return b.failed()
	case a.Best != b.Best:
		return a.Best
	}
	return h.compareScores(a.Value, b.Value) < 0
}

// A grid holds the cell to show at each place. It is a [plotter.GridXYZ] with cells of size 1.
type grid struct {
	xs, ys []float64
	cells  map[plotter.XY]Cell
	scale  heatScale
}

func (h HeatMaps) newGrid(cells []Cell) *grid {
	g := &grid{cells: map[plotter.XY]Cell{}}
	for _, c := range cells {
		if !number.AllFinite(c.X, c.Y) {
			continue
		}
		place := plotter.XY{X: c.X, Y: c.Y}
		if old, ok := g.cells[place]; !ok || h.hides(c, old) {
			g.cells[place] = c
		}
		g.xs = append(g.xs, c.X)
		g.ys = append(g.ys, c.Y)
	}
	slices.Sort(g.xs)
	slices.Sort(g.ys)
	g.xs = slices.Compact(g.xs)
	g.ys = slices.Compact(g.ys)
	return g
}

func (g *grid) Dims() (columns, rows int) { return len(g.xs), len(g.ys) }
func (g *grid) X(column int) float64      { return float64(column) }
func (g *grid) Y(row int) float64         { return float64(row) }

// Z returns a cell's share of the colour scale, or NaN if it has no score.
func (g *grid) Z(column, row int) float64 {
	cell, tried := g.cell(column, row)
	if !tried || cell.failed() {
		return math.NaN()
	}
	return g.scale.share(cell.Value)
}

func (g *grid) cell(column, row int) (cell Cell, tried bool) {
	cell, tried = g.cells[plotter.XY{X: g.xs[column], Y: g.ys[row]}]
	return cell, tried
}

// Plot annotates the heat map: it outlines the cells, writes the scores, crosses out
// the failures and frames the best.
func (g *grid) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	halfCell := vg.Point{X: x(0.5) - x(0), Y: y(0.5) - y(0)}
	var outlines, best vg.Path
	for column := range g.xs {
		for row := range g.ys {
			cell, tried := g.cell(column, row)
			if !tried {
				continue
			}
			centre := vg.Point{X: x(g.X(column)), Y: y(g.Y(row))}
			outline := vg.Rectangle{Min: centre.Sub(halfCell), Max: centre.Add(halfCell)}.Path()
			outlines = append(outlines, outline...)
			if cell.Best {
				best = append(best, outline...)
			}
			g.annotate(c, cell, centre, halfCell.Scale(2))
		}
	}
	stroke := func(path vg.Path, style draw.LineStyle) {
		c.SetLineStyle(style)
		c.Stroke(path)
	}
	stroke(outlines, draw.LineStyle{Color: paper, Width: min(0.8, halfCell.X/5, halfCell.Y/5)})
	stroke(best, draw.LineStyle{Color: paper, Width: 3.4})
	stroke(best, draw.LineStyle{Color: accent, Width: 1.8})
}

// annotate crosses out a cell that failed, or writes its score if scores fit cells of this size.
func (g *grid) annotate(c draw.Canvas, cell Cell, centre, size vg.Point) {
	const padding, darkShare = 2.5, 0.56
	if cell.failed() {
		symbol := failedSymbol.GlyphStyle
		symbol.Radius = min(symbol.Radius, size.X/3, size.Y/3)
		c.DrawGlyph(symbol, centre)
		return
	}
	style := cellStyle
	if g.scale.share(cell.Value) > darkShare {
		style.Color = paper
	}
	score := g.scale.format(cell.Value)
	width := max(style.Width(score), style.Width(g.scale.format(g.scale.best)))
	if width+padding <= size.X && style.Font.Size+padding <= size.Y {
		c.FillText(style, centre, score)
	}
}
