package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// These bound the size of a file.
const (
	maxPoints = 1500
	maxAtoms  = 500
)

// dots returns a filled circle at each point.
func dots(points plotter.XYs, colour color.Color, radius vg.Length) *plotter.Scatter {
	return glyphs(points, colour, radius, draw.CircleGlyph{})
}

func glyphs(points plotter.XYs, colour color.Color, radius vg.Length, shape draw.GlyphDrawer) *plotter.Scatter {
	return &plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: colour, Radius: radius, Shape: shape}}
}

// A stroked glyph has lines of a chosen width. Those of package draw are hairlines.
type stroked struct {
	path  func(centre vg.Point, radius vg.Length) vg.Path
	width vg.Length
}

func (s stroked) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, centre vg.Point) {
	c.SetLineStyle(draw.LineStyle{Color: style.Color, Width: s.width})
	c.Stroke(s.path(centre, style.Radius))
}

func ring(centre vg.Point, radius vg.Length) (path vg.Path) {
	path.Move(centre.Add(vg.Point{X: radius}))
	path.Arc(centre, radius, 0, 2*math.Pi)
	return path
}

func square(centre vg.Point, radius vg.Length) vg.Path {
	corner := vg.Point{X: radius, Y: radius}
	return vg.Rectangle{Min: centre.Sub(corner), Max: centre.Add(corner)}.Path()
}

func cross(centre vg.Point, radius vg.Length) (path vg.Path) {
	for _, arm := range []vg.Point{{X: radius, Y: radius}, {X: radius, Y: -radius}} {
		path.Move(centre.Sub(arm))
		path.Line(centre.Add(arm))
	}
	return path
}

func upright(centre vg.Point, radius vg.Length) (path vg.Path) {
	path.Move(centre.Sub(vg.Point{Y: radius}))
	path.Line(centre.Add(vg.Point{Y: radius}))
	return path
}

// sample returns at most n of the items, in order. The golden ratio spreads the choice
// without falling into step with a period in their order.
func sample[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	kept := make([]T, n)
	for i := range kept {
		_, offset := math.Modf(float64(i) * math.Phi)
		from, to := i*len(items)/n, (i+1)*len(items)/n
		kept[i] = items[from+int(offset*float64(to-from))]
	}
	return kept
}
