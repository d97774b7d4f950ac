package chart

import (
	"image/color"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/font/liberation"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var fonts = sync.OnceValue(func() *font.Cache { return font.NewCache(liberation.Collection()) })

// A canvas draws lines, symbols and text in a rectangle.
type canvas struct{ draw.Canvas }

// at returns the point at these shares of the width and the height.
func (c canvas) at(x, y float64) vg.Point { return vg.Point{X: c.X(x), Y: c.Y(y)} }

// within returns the part of c that these margins leave.
func (c canvas) within(left, right, bottom, top vg.Length) canvas {
	return canvas{draw.Crop(c.Canvas, left, -right, bottom, -top)}
}

func (c canvas) fill(colour color.Color, path vg.Path) {
	if len(path) > 0 {
		c.SetColor(colour)
		c.Fill(path)
	}
}

func (c canvas) stroke(colour color.Color, width vg.Length, path vg.Path) {
	if len(path) > 0 {
		c.SetLineStyle(draw.LineStyle{Color: colour, Width: width})
		c.Stroke(path)
	}
}

func polyline(points ...vg.Point) (path vg.Path) {
	for i, p := range points {
		if i == 0 {
			path.Move(p)
		} else {
			path.Line(p)
		}
	}
	return path
}

func circles(radius vg.Length, centres ...vg.Point) (path vg.Path) {
	for _, p := range centres {
		path.Move(vg.Point{X: p.X + radius, Y: p.Y})
		path.Arc(p, radius, 0, 2*math.Pi)
		path.Close()
	}
	return path
}

func crosses(radius vg.Length, centres ...vg.Point) (path vg.Path) {
	rising, falling := vg.Point{X: radius, Y: radius}, vg.Point{X: radius, Y: -radius}
	for _, p := range centres {
		path = append(path, polyline(p.Sub(rising), p.Add(rising))...)
		path = append(path, polyline(p.Sub(falling), p.Add(falling))...)
	}
	return path
}

func square(radius vg.Length, centre vg.Point) vg.Path {
	corner := vg.Point{X: radius, Y: radius}
	return vg.Rectangle{Min: centre.Sub(corner), Max: centre.Add(corner)}.Path()
}

// A pen writes single lines of text.
type pen struct {
	size   vg.Length
	colour color.Color
}

var (
	titlePen = pen{13, ink}
	labelPen = pen{11, ink}
	tickPen  = pen{10, faintInk}
)

// The share of a line of text that lies before its place.
const (
	fromLeft  = 0.0
	centred   = 0.5
	fromRight = 1.0
)

func (p pen) face() font.Face {
	return fonts().Lookup(font.Font{Typeface: "Liberation", Variant: "Sans"}, p.size)
}

func (p pen) width(text string) vg.Length {
	face := p.face()
	width := face.Width(text)
	for _, r := range text {
		if r >= 0x2E80 { // the font lacks these, and a browser draws them a whole em wide
			width += p.size - face.Width(string(r))
		}
	}
	return width
}

// fit returns text without what XML cannot hold, and shortened to the room.
func (p pen) fit(text string, room vg.Length) string {
	const most = 200 // more than any room holds
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	runes := []rune(strings.Join(words, " "))
	if len(runes) <= most && p.width(string(runes)) <= room {
		return string(runes)
	}
	n := min(len(runes), most)
	for n > 0 && p.width(string(runes[:n])+"…") > room {
		n--
	}
	return string(runes[:n]) + "…"
}

// write draws text that fits, with the middle of its digits at the height of the point.
func (c canvas) write(p pen, at vg.Point, align vg.Length, text string) {
	if text != "" {
		c.SetColor(p.colour)
		c.FillString(p.face(), vg.Point{X: at.X - align*p.width(text), Y: at.Y - 0.35*p.size}, text)
	}
}

// thin returns at most n of the items. The golden ratio spreads the choice without
// falling into step with a period in their order.
func thin[T any](items []T, n int) []T {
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

func finite(values ...float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
}
