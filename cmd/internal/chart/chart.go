package chart

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// A Chart draws curves and points. Values that are not finite are left out.
type Chart struct {
	Title  string
	X, Y   Axis
	Series []Series
	Mark   *Mark
	// Decades, if positive, is how far a logarithmic Y reaches below the top of the
	// lowest series, so that one steep tail does not flatten the rest.
	Decades float64
}

// A Series is a curve or a set of points. One with a name is in the legend.
type Series struct {
	Name  string
	Style Style
	X, Y  []float64
	// Low and High, if given, bound a band round the curve.
	Low, High []float64
	// Weights, if given, set the areas of Discs.
	Weights []float64
}

// A Style says how a series is drawn.
type Style int

// The styles.
const (
	Line    Style = iota
	Markers       // a line with a dot at each point
	Dashed        // a line for reference, such as a bound
	Points        // data, in grey; a large set is thinned
	Discs         // chosen points, in colour
	Rug           // strokes along the foot at X, such as atoms; Y is not used
)

// A Mark singles out one point, such as the size that was chosen.
type Mark struct {
	Name string
	X, Y float64
}

// These bound the size of a file.
const (
	mostPoints  = 1500
	mostAtoms   = 500
	mostMarkers = 40 // more would hide their line
)

func (c Chart) panels() ([]panel, error) {
	var xs, ys []float64
	for _, s := range c.Series {
		absentOrWhole := func(values []float64) bool { return len(values) == 0 || len(values) == len(s.X) }
		if s.Style != Rug && len(s.Y) != len(s.X) || len(s.Low) != len(s.High) || !absentOrWhole(s.Low) || !absentOrWhole(s.Weights) {
			return nil, fmt.Errorf("chart %q: the coordinates of series %q differ in length", c.Title, s.Name)
		}
		if xs = append(xs, s.X...); s.Style != Rug {
			ys = slices.Concat(ys, s.Y, s.Low, s.High)
		}
	}
	marked := c.Mark != nil && finite(c.Mark.X, c.Mark.Y)
	if marked {
		xs, ys = append(xs, c.Mark.X), append(ys, c.Mark.Y)
	}
	floor := c.floor()
	for i, v := range ys {
		if finite(v) {
			ys[i] = max(v, floor)
		}
	}
	x, y := newRuler(c.X.Scale, xs), newRuler(c.Y.Scale, ys)

	p := panel{title: c.Title, xLabel: c.X.Label, yLabel: c.Y.Label, xTicks: x.ticks(), yTicks: y.ticks(), ruled: true}
	colours := c.colours()
	for i, s := range c.Series {
		if s.Name != "" {
			p.legend = append(p.legend, entry{s.Name, func(on canvas, centre vg.Point) { s.Style.symbol(on, colours[i], centre) }})
		}
	}
	if marked && c.Mark.Name != "" {
		p.legend = append(p.legend, entry{c.Mark.Name, drawMark})
	}
	p.body = func(on canvas) {
		// A grey strip breaks a logarithmic axis between zero and the rest.
		if x.zero {
			on.fill(ruling, vg.Rectangle{Min: on.at(zeroBreak, 0), Max: on.at(zeroRoom, 1)}.Path())
		}
		if y.zero {
			on.fill(ruling, vg.Rectangle{Min: on.at(0, zeroBreak), Max: on.at(1, zeroRoom)}.Path())
		}
		for i, s := range c.Series {
			s.draw(on, colours[i], x, y)
		}
		if marked {
			drawMark(on, on.at(x.share(c.Mark.X), y.share(c.Mark.Y)))
		}
	}
	return []panel{p}, nil
}

// floor returns the least Y to show.
func (c Chart) floor() float64 {
	lowestTop := math.Inf(1)
	for _, s := range c.Series {
		if ys := slices.DeleteFunc(slices.Clone(s.Y), func(v float64) bool { return !finite(v) }); len(ys) > 0 {
			lowestTop = min(lowestTop, slices.Max(ys))
		}
	}
	switch {
	case !(c.Decades > 0) || c.Y.Scale == Linear || !finite(lowestTop):
		return math.Inf(-1)
	case c.Y.Scale == Log:
		return lowestTop * math.Pow(10, -c.Decades)
	}
	return lowestTop - c.Decades
}

// colours gives each curve the next colour of the palette.
func (c Chart) colours() []color.NRGBA {
	colours, curves := make([]color.NRGBA, len(c.Series)), 0
	for i, s := range c.Series {
		switch s.Style {
		case Points:
			colours[i] = translucent(faintInk, 0.45)
		case Rug:
			colours[i] = accent
		default:
			colours[i] = nthColour(curves)
			curves++
		}
	}
	return colours
}
