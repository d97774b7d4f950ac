package chart

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot/vg"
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

func (c Cell) failed() bool { return c.Failed || !finite(c.Value) }

// compare puts the cell to show first.
func (h HeatMaps) compare(a, b Cell) int {
	rank := func(c Cell) int {
		switch {
		case c.failed():
			return 2
		case c.Best:
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), h.compareValues(a.Value, b.Value))
}

func (h HeatMaps) compareValues(a, b float64) int {
	if h.LowerIsBetter {
		return cmp.Compare(a, b)
	}
	return cmp.Compare(b, a)
}

// A heatScale runs from far, at share 0, to best, at share 1, by the square root of the
// distance from the best.
type heatScale struct {
	best, far float64
	beyond    string // the sign that says that some scores lie past far
	step      float64
}

func (h HeatMaps) scale(grids []grid) (s heatScale, scored bool) {
	var values []float64
	for _, g := range grids {
		for _, c := range g.cells {
			if !c.failed() {
				values = append(values, c.Value)
			}
		}
	}
	if len(values) == 0 {
		return s, false
	}
	slices.SortFunc(values, h.compareValues)
	// The worst tenth would take most of the colours.
	worst := values[len(values)-1]
	s = heatScale{best: values[0], far: values[len(values)-1-len(values)/10]}
	if s.far == s.best {
		s.far = worst
	}
	if s.far > worst {
		s.beyond = "≤"
	} else if s.far < worst {
		s.beyond = "≥"
	}
	// Three digits, or as many as tell the ticks apart.
	size, spread := max(math.Abs(s.best), math.Abs(s.far)/100), math.Abs(s.far/2-s.best/2)
	s.step = cmp.Or(size, 1) / 101
	if spread > 0 {
		s.step = min(s.step, spread/8)
	}
	return s, true
}

func (s heatScale) share(v float64) float64 {
	if v == s.best {
		return 1
	}
	return 1 - math.Sqrt((v/2-s.best/2)/(s.far/2-s.best/2))
}

func (s heatScale) ticks() (ticks []tick) {
	if s.far != s.best {
		ticks = []tick{{0, s.beyond + number(s.far, s.step)}}
		for _, at := range []float64{0.25, 0.5, 0.75} {
			way := (1 - at) * (1 - at)
			ticks = append(ticks, tick{at, number((1-way)*s.best+way*s.far, s.step)})
		}
	}
	return append(ticks, tick{1, number(s.best, s.step)})
}

// A grid holds the cell to show at each place.
type grid struct {
	xs, ys []float64
	cells  map[[2]float64]Cell
}

func (h HeatMaps) grid(cells []Cell) grid {
	g := grid{cells: map[[2]float64]Cell{}}
	for _, c := range cells {
		place := [2]float64{c.X, c.Y}
		if old, taken := g.cells[place]; finite(c.X, c.Y) && (!taken || h.compare(c, old) < 0) {
			g.cells[place], g.xs, g.ys = c, append(g.xs, c.X), append(g.ys, c.Y)
		}
	}
	slices.Sort(g.xs)
	slices.Sort(g.ys)
	g.xs, g.ys = slices.Compact(g.xs), slices.Compact(g.ys)
	return g
}

func (h HeatMaps) panels() (panels []panel, err error) {
	var grids []grid
	for _, m := range h.Maps {
		grids = append(grids, h.grid(m.Cells))
	}
	scale, scored := h.scale(grids)
	legend := heatLegend(grids)
	for i, g := range grids {
		p := panel{title: h.Maps[i].Title, xLabel: h.XLabel, yLabel: h.YLabel, xTicks: cellTicks(g.xs), yTicks: cellTicks(g.ys), legend: legend}
		if scored {
			p.bar = &colourBar{h.ValueLabel, scale.ticks()}
		}
		p.body = func(c canvas) { g.draw(c, scale) }
		panels = append(panels, p)
	}
	return panels, nil
}

// heatLegend explains the symbols that occur. Every map gets it, so they line up.
func heatLegend(grids []grid) (legend []entry) {
	var best, failed, missing bool
	for _, g := range grids {
		missing = missing || len(g.cells) < max(len(g.xs)*len(g.ys), 1)
		for _, c := range g.cells {
			best, failed = best || c.Best, failed || c.failed()
		}
	}
	if best {
		legend = append(legend, entry{"best", func(c canvas, at vg.Point) { c.stroke(accent, 1.8, square(4, at)) }})
	}
	if failed {
		legend = append(legend, entry{"failed", func(c canvas, at vg.Point) { c.stroke(accent, 1.2, crosses(3, at)) }})
	}
	if missing {
		legend = append(legend, entry{"not tried", func(c canvas, at vg.Point) {
			c.fill(blank, square(4.5, at))
			c.stroke(ruling, 0.7, square(4.5, at))
		}})
	}
	return legend
}

func cellTicks(values []float64) (ticks []tick) {
	for i, v := range values {
		ticks = append(ticks, tick{(float64(i) + 0.5) / float64(len(values)), strconv.FormatFloat(v, 'g', 4, 64)})
	}
	return ticks
}

func (g grid) draw(c canvas, scale heatScale) {
	c.fill(blank, c.Path())
	columns, rows := float64(len(g.xs)), float64(len(g.ys))
	size := vg.Point{X: c.Size().X / vg.Length(columns), Y: c.Size().Y / vg.Length(rows)}
	inset := vg.Point{X: min(0.4, size.X/20), Y: min(0.4, size.Y/20)}
	digits := pen{size: 9}
	roomy := size.Y >= digits.size+2 && size.X >= digits.width(number(scale.best, scale.step))+3
	var best vg.Path
	for i, x := range g.xs {
		for j, y := range g.ys {
			cell, tried := g.cells[[2]float64{x, y}]
			if !tried {
				continue
			}
			corner := c.at(float64(i)/columns, float64(j)/rows)
			box, centre := vg.Rectangle{Min: corner.Add(inset), Max: corner.Add(size).Sub(inset)}.Path(), corner.Add(size.Scale(0.5))
			if cell.Best {
				best = append(best, box...)
			}
			if cell.failed() {
				c.fill(paper, box)
				c.stroke(accent, 1.2, crosses(min(3, size.X/3, size.Y/3), centre))
				continue
			}
			shade := band(scale.share(cell.Value))
			c.fill(bandColour(shade), box)
			if digits.colour = ink; shade >= bands*2/3 {
				digits.colour = paper
			}
			if label := number(cell.Value, scale.step); roomy && digits.width(label)+2 <= size.X {
				c.write(digits, centre, centred, label)
			}
		}
	}
	c.stroke(paper, 3.4, best)
	c.stroke(accent, 1.8, best)
}
