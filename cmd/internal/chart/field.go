package chart

import (
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/kernwright/kernwright/internal/number"
)

// A Field draws a function of two variables, with data and atoms over it. The size of
// its picture does not grow with the grid or the data.
type Field struct {
	Title, XLabel, YLabel, ValueLabel string
	// X and Y are evenly spaced and rising, as [Span] makes them.
	X, Y []float64
	// Values[j*len(X)+i] is the function at X[i], Y[j].
	Values []float64
	// Classes, if given, makes each value an index into it.
	Classes []string
	// Decision makes Values the decision values between two Classes, with the second
	// above 0. They place the boundary more finely than indices do.
	Decision bool
	// Points are the data, whose value is the target or the index of the class.
	Points []Point
	// Atoms need no value.
	Atoms []Point
}

// A Point is a place in a [Field].
type Point struct{ X, Y, Value float64 }

func (f Field) panels() ([]*panel, error) {
	if err := f.check(); err != nil {
		return nil, fmt.Errorf("field %q: %w", f.Title, err)
	}
	p := &panel{title: f.Title, plot: newPlot()}
	colours := classColouring(len(f.Classes))
	if len(f.Classes) == 0 {
		values := f.valueRange()
		colours = valueColouring(values)
		p.bar = newColourBar(f.ValueLabel, values.ticks())
	}
	p.plot.Add(plotter.NewImage(f.raster(colours), 0, 0, 1, 1))
	f.addPoints(p, colours)
	f.addAtoms(p)
	for i, class := range f.Classes {
		p.legend = append(p.legend, entry(class, dots(nil, nthColour(i), 3.5)))
	}
	x, y := f.ranges()
	x.setUp(&p.plot.X, f.XLabel)
	y.setUp(&p.plot.Y, f.YLabel)
	return []*panel{p}, nil
}

func (f Field) check() error {
	for _, axis := range [][]float64{f.X, f.Y} {
		if n := len(axis); n < 2 || !number.AllFinite(axis...) || axis[0] >= axis[n-1] {
			return fmt.Errorf("an axis of %d values does not rise", n)
		}
	}
	if len(f.Values) != len(f.X)*len(f.Y) {
		return fmt.Errorf("%d values for a grid of %d by %d", len(f.Values), len(f.X), len(f.Y))
	}
	if f.Decision && len(f.Classes) != 2 {
		return fmt.Errorf("decision values need two classes, not %d", len(f.Classes))
	}
	return nil
}

func (f Field) ranges() (x, y axisRange) {
	return axisRange{lo: f.X[0], hi: f.X[len(f.X)-1]}, axisRange{lo: f.Y[0], hi: f.Y[len(f.Y)-1]}
}

// valueRange covers the function and the data.
func (f Field) valueRange() axisRange {
	values := slices.Clone(f.Values)
	for _, point := range f.Points {
		values = append(values, point.Value)
	}
	return rangeOf(Linear, values)
}

// visible returns a sample of the points that lie on the grid, and their shares of its axes.
func (f Field) visible(points []Point, limit int) ([]Point, plotter.XYs) {
	x, y := f.ranges()
	var inside []Point
	for _, p := range points {
		if x.lo <= p.X && p.X <= x.hi && y.lo <= p.Y && p.Y <= y.hi {
			inside = append(inside, p)
		}
	}
	inside = sample(inside, limit)
	shares := make(plotter.XYs, len(inside))
	for i, p := range inside {
		shares[i] = plotter.XY{X: x.share(p.X), Y: y.share(p.Y)}
	}
	return inside, shares
}

func (f Field) addPoints(p *panel, colours colouring) {
	hasNoColour := func(point Point) bool { return colours.index(point.Value) == noColour }
	points, shares := f.visible(slices.DeleteFunc(slices.Clone(f.Points), hasNoColour), maxPoints)
	if len(f.Classes) == 0 { // a point that is fitted well has the colour of its ground, so it needs a rim
		p.plot.Add(dots(shares, translucent(ink, 0.55), 2.1))
	}
	data := dots(shares, color.Black, 1.7)
	data.GlyphStyleFunc = func(i int) draw.GlyphStyle {
		style := data.GlyphStyle
		style.Color = colours.palette[colours.index(points[i].Value)]
		return style
	}
	p.plot.Add(data)
}

func (f Field) addAtoms(p *panel) {
	if len(f.Atoms) == 0 {
		return
	}
	_, shares := f.visible(f.Atoms, maxAtoms)
	name := "atoms"
	if len(shares) < len(f.Atoms) {
		name = fmt.Sprintf("%d of %d atoms", len(shares), len(f.Atoms))
	}
	halo := glyphs(shares, paper, 2.9, stroked{path: cross, width: 2.4})
	p.add(name, halo, glyphs(shares, ink, 2.5, stroked{path: cross, width: 1.1}))
}
