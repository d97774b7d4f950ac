package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	markerRadius = 2.4
	rugReach     = 4
)

func (s Series) draw(c canvas, colour color.NRGBA, x, y ruler) {
	switch s.Style {
	case Rug:
		var feet []vg.Point
		for _, v := range thin(s.X, mostAtoms) {
			if finite(v) {
				feet = append(feet, c.at(x.share(v), 0).Add(vg.Point{Y: rugReach}))
			}
		}
		Rug.draw(c, colour, feet)
	case Points:
		Points.draw(c, colour, thin(s.place(c, x, y, s.Y), mostPoints))
	case Discs:
		s.drawDiscs(c, colour, x, y)
	default:
		s.drawCurve(c, colour, x, y)
	}
}

// place returns the points at X and ys that are finite.
func (s Series) place(c canvas, x, y ruler, ys []float64) (points []vg.Point) {
	const farBelow = -1e3 // for a tail that Decades cuts off
	for i, v := range ys {
		if finite(s.X[i], v) {
			points = append(points, c.at(x.share(s.X[i]), max(y.share(v), farBelow)))
		}
	}
	return points
}

func (s Series) drawCurve(c canvas, colour color.NRGBA, x, y ruler) {
	low, high := thin(s.place(c, x, y, s.Low), mostPoints), thin(s.place(c, x, y, s.High), mostPoints)
	slices.Reverse(high)
	c.fill(translucent(colour, 0.16), polyline(c.ClipPolygonY(append(low, high...))...))
	points := s.place(c, x, y, s.Y)
	if n := len(points); n == 1 { // it has no line to show it
		c.fill(colour, circles(markerRadius, points...))
	} else if n > mostPoints {
		points = slices.Concat(points[:1], thin(points[1:n-1], mostPoints), points[n-1:])
	}
	for _, piece := range c.ClipLinesY(points) {
		s.Style.draw(c, colour, piece)
	}
}

func (s Series) drawDiscs(c canvas, colour color.NRGBA, x, y ruler) {
	var heaviest float64
	for _, weight := range s.Weights {
		heaviest = max(heaviest, math.Abs(weight))
	}
	largest := vg.Length(min(6, max(2, 50/math.Sqrt(float64(len(s.X))))))
	var discs []vg.Path
	for i := range s.X {
		radius := largest * 2 / 3
		if heaviest > 0 && finite(heaviest) {
			radius = max(0.8, largest*vg.Length(math.Sqrt(math.Abs(s.Weights[i])/heaviest)))
		}
		if finite(s.X[i], s.Y[i]) {
			discs = append(discs, circles(radius, c.at(x.share(s.X[i]), y.share(s.Y[i]))))
		}
	}
	c.fill(translucent(colour, 0.85), slices.Concat(thin(discs, mostPoints)...))
}

func (s Style) draw(c canvas, colour color.NRGBA, points []vg.Point) {
	switch s {
	case Points:
		c.fill(colour, circles(1.6, points...))
	case Discs:
		c.fill(colour, circles(4, points...))
	case Rug:
		var strokes vg.Path
		for _, p := range points {
			strokes = append(strokes, polyline(p.Sub(vg.Point{Y: rugReach}), p.Add(vg.Point{Y: rugReach}))...)
		}
		c.stroke(colour, 1, strokes)
	case Dashed:
		c.StrokeLines(draw.LineStyle{Color: colour, Width: 1.2, Dashes: []vg.Length{4, 3}}, points)
	default:
		c.stroke(colour, 1.6, polyline(points...))
		if s == Markers && len(points) <= mostMarkers {
			c.fill(colour, circles(markerRadius, points...))
		}
	}
}

// symbol draws the style's sample in a legend.
func (s Style) symbol(c canvas, colour color.NRGBA, centre vg.Point) {
	line := []vg.Point{centre.Sub(vg.Point{X: 8}), centre.Add(vg.Point{X: 8})}
	switch s {
	case Line, Dashed:
		s.draw(c, colour, line)
	case Markers:
		Line.draw(c, colour, line)
		c.fill(colour, circles(markerRadius, centre))
	default:
		s.draw(c, colour, []vg.Point{centre})
	}
}

func drawMark(c canvas, centre vg.Point) {
	c.fill(accent, circles(markerRadius, centre))
	c.stroke(accent, 1.4, circles(5.5, centre))
}
