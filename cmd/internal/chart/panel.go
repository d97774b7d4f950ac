package chart

import (
	"fmt"
	"math"

	"gonum.org/v1/plot/vg"
)

// A Figure is a [Chart], a [Field] or [HeatMaps].
type Figure interface {
	panels() ([]panel, error)
}

// A panel is one pair of axes, with what surrounds them.
type panel struct {
	title, xLabel, yLabel string
	xTicks, yTicks        []tick
	ruled                 bool // lines cross the body at the ticks
	legend                []entry
	bar                   *colourBar
	body                  func(canvas)
}

// An entry of a legend names a symbol.
type entry struct {
	name   string
	symbol func(c canvas, centre vg.Point)
}

// A colourBar is the key to a scale of values.
type colourBar struct {
	label string
	ticks []tick
}

// panelSize is small enough for the text to stay readable at the width of a phone.
var panelSize = vg.Point{X: 360, Y: 290}

const (
	gap        = 5
	lineHeight = 15
)

func panelsOf(figures []Figure) (all []panel, err error) {
	for _, f := range figures {
		panels, err := f.panels()
		if err != nil {
			return nil, err
		}
		all = append(all, panels...)
	}
	return all, nil
}

func (p panel) draw(c canvas) {
	c = c.within(gap, gap, gap, gap)
	if p.title != "" {
		c.write(titlePen, vg.Point{X: c.Min.X, Y: c.Max.Y - 7}, fromLeft, titlePen.fit(p.title, c.Size().X))
		c = c.within(0, 0, 0, lineHeight+gap)
	}
	c = c.drawLegend(p.legend)
	c = c.within(0, 0, 2*lineHeight+2, gap)
	if p.bar != nil {
		c = c.drawBar(*p.bar)
	}
	left := c.Min.X
	c = c.within(lineHeight+widest(p.yTicks)+2*gap, gap, 0, 0)

	var rules vg.Path
	const spacing = 8
	for _, t := range spaced(p.xTicks, c.Size().X, widest(p.xTicks)+spacing) {
		foot := c.at(t.at, 0)
		rules = append(rules, polyline(foot, c.at(t.at, 1))...)
		foot.X = min(foot.X, c.Max.X+2*gap-tickPen.width(t.label)/2-1)
		c.write(tickPen, foot.Sub(vg.Point{Y: 10}), centred, t.label)
	}
	for _, t := range spaced(p.yTicks, c.Size().Y, tickPen.size+2) {
		rules = append(rules, polyline(c.at(0, t.at), c.at(1, t.at))...)
		c.write(tickPen, c.at(0, t.at).Sub(vg.Point{X: gap}), fromRight, t.label)
	}
	c.write(labelPen, c.at(0.5, 0).Sub(vg.Point{Y: 25}), centred, labelPen.fit(p.xLabel, c.Size().X))
	c.writeUpwards(left+6, p.yLabel)
	if p.ruled {
		c.stroke(ruling, 0.6, rules)
	}
	c.stroke(mix(ruling, faintInk, 0.3), 0.7, c.Path())
	p.body(c)
}

// writeUpwards draws a label along the height of c.
func (c canvas) writeUpwards(x vg.Length, label string) {
	c.Push()
	defer c.Pop()
	c.Translate(vg.Point{X: x, Y: c.Y(0.5)})
	c.Rotate(math.Pi / 2)
	c.write(labelPen, vg.Point{}, centred, labelPen.fit(label, c.Size().Y))
}

func widest(ticks []tick) (width vg.Length) {
	for _, t := range ticks {
		width = max(width, tickPen.width(t.label))
	}
	return width
}

// spaced keeps every kth tick, for the least k that leaves each its room.
func spaced(ticks []tick, length, room vg.Length) []tick {
	for k := 1; ; k++ {
		var kept []tick
		crowded := false
		for i := 0; i < len(ticks) && !crowded; i += k {
			crowded = i > 0 && vg.Length(ticks[i].at-ticks[i-k].at)*length < room
			kept = append(kept, ticks[i])
		}
		if !crowded {
			return kept
		}
	}
}

// drawLegend sets the entries in lines at the top of c, where they hide no data, and
// returns the rest of c.
func (c canvas) drawLegend(entries []entry) canvas {
	const symbol, space, mostLines, roomForMore = 20, 10, 4, 50
	var lines vg.Length
	x := c.Max.X
	for i, e := range entries {
		name := tickPen.fit(e.name, c.Size().X-symbol-roomForMore-space)
		width := symbol + tickPen.width(name)
		if x+width > c.Max.X && lines < mostLines {
			x, lines = c.Min.X, lines+1
		}
		y := c.Max.Y - (lines-0.5)*lineHeight
		if lines == mostLines && x+width+space+roomForMore > c.Max.X {
			c.write(tickPen, vg.Point{X: x, Y: y}, fromLeft, fmt.Sprint(len(entries)-i, " more"))
			break
		}
		e.symbol(c, vg.Point{X: x + symbol/2 - 2, Y: y})
		c.write(pen{tickPen.size, ink}, vg.Point{X: x + symbol, Y: y}, fromLeft, name)
		x += width + space
	}
	return c.within(0, 0, 0, lines*lineHeight)
}

// drawBar draws a colour bar at the right of c, and returns the rest of c.
func (c canvas) drawBar(bar colourBar) canvas {
	const thickness = 8
	width := thickness + widest(bar.ticks) + gap + lineHeight
	strip := c.within(c.Size().X-width, width-thickness, 0, 0)
	for i := range bands { // each covers the rest of the last, which leaves no seams
		strip.fill(bandColour(i), vg.Rectangle{Min: strip.at(0, float64(i)/bands), Max: strip.Max}.Path())
	}
	for _, t := range bar.ticks {
		c.write(tickPen, strip.at(1, t.at).Add(vg.Point{X: 3}), fromLeft, t.label)
	}
	c.writeUpwards(c.Max.X-6, bar.label)
	return c.within(0, width+gap, 0, 0)
}
