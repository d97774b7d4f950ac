package chart

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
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

// The pixels of a field's picture.
const fieldWidth, fieldHeight = 600, 450

// A shading sorts values into numbered shades, of which -1 is none.
type shading struct {
	colours []color.NRGBA
	of      func(value float64) int
}

func (f Field) panels() ([]panel, error) {
	if err := f.check(); err != nil {
		return nil, fmt.Errorf("field %q: %w", f.Title, err)
	}
	x, y := ruler{lo: f.X[0], hi: f.X[len(f.X)-1]}, ruler{lo: f.Y[0], hi: f.Y[len(f.Y)-1]}
	p := panel{title: f.Title, xLabel: f.XLabel, yLabel: f.YLabel, xTicks: x.ticks(), yTicks: y.ticks()}
	shades := f.classShading()
	if len(f.Classes) == 0 {
		values := append([]float64{}, f.Values...)
		for _, point := range f.Points {
			values = append(values, point.Value)
		}
		scale := newRuler(Linear, values)
		shades, p.bar = valueShading(scale), &colourBar{f.ValueLabel, scale.ticks()}
	}
	inView := func(points []Point, most int) []Point {
		return thin(slices.DeleteFunc(slices.Clone(points), func(p Point) bool {
			return !(x.lo <= p.X && p.X <= x.hi && y.lo <= p.Y && p.Y <= y.hi)
		}), most)
	}
	atoms := inView(f.Atoms, mostAtoms)
	if len(f.Atoms) > 0 {
		name := "atoms"
		if len(atoms) < len(f.Atoms) {
			name = fmt.Sprintf("%d of %d atoms", len(atoms), len(f.Atoms))
		}
		p.legend = append(p.legend, entry{name, func(c canvas, centre vg.Point) { drawAtoms(c, centre) }})
	}
	for i, class := range f.Classes {
		p.legend = append(p.legend, entry{class, func(c canvas, centre vg.Point) { c.fill(nthColour(i), circles(3.5, centre)) }})
	}
	p.body = func(c canvas) {
		c.DrawImage(c.Rectangle, f.picture(shades))
		place := func(p Point) vg.Point { return c.at(x.share(p.X), y.share(p.Y)) }
		byShade := make([][]vg.Point, len(shades.colours))
		for _, point := range inView(f.Points, mostPoints) {
			if shade := shades.of(point.Value); shade >= 0 {
				byShade[shade] = append(byShade[shade], place(point))
			}
		}
		for shade, points := range byShade {
			if len(f.Classes) == 0 { // a point that is fitted well has the colour of its ground
				c.fill(translucent(ink, 0.55), circles(2.1, points...))
			}
			c.fill(shades.colours[shade], circles(1.7, points...))
		}
		var centres []vg.Point
		for _, atom := range atoms {
			centres = append(centres, place(atom))
		}
		drawAtoms(c, centres...)
	}
	return []panel{p}, nil
}

func (f Field) check() error {
	for _, axis := range [][]float64{f.X, f.Y} {
		if n := len(axis); n < 2 || !finite(axis...) || axis[0] >= axis[n-1] {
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

func (f Field) classShading() shading {
	return shading{palette, func(class float64) int {
		if !(0 <= class && class < float64(len(f.Classes))) {
			return -1
		}
		return int(class) % len(palette)
	}}
}

func valueShading(scale ruler) shading {
	s := shading{of: func(v float64) int {
		if !finite(v) {
			return -1
		}
		return band(scale.share(v))
	}}
	for i := range bands {
		s.colours = append(s.colours, bandColour(i))
	}
	return s
}

func drawAtoms(c canvas, centres ...vg.Point) {
	c.stroke(paper, 2.4, crosses(2.9, centres...))
	c.stroke(ink, 1.1, crosses(2.5, centres...))
}

// picture paints the field in flat colours, which compress well, with a line where
// classes meet.
func (f Field) picture(shades shading) image.Image {
	const none, boundary, firstShade = 0, 1, 2
	colours := color.Palette{none: blank, boundary: faintInk}
	for _, colour := range shades.colours {
		if len(f.Classes) > 0 {
			colour = mix(colour, paper, 0.8)
		}
		colours = append(colours, colour)
	}
	picture := image.NewPaletted(image.Rect(0, 0, fieldWidth, fieldHeight), colours)
	above := make([]float64, fieldWidth)
	for row := range fieldHeight {
		for column := range fieldWidth {
			v := f.at((float64(column)+0.5)/fieldWidth, 1-(float64(row)+0.5)/fieldHeight)
			index := firstShade + shades.of(v)
			if index < firstShade {
				index = none
			} else if len(f.Classes) > 0 && (row > 0 && v != above[column] || column > 0 && v != above[column-1]) {
				index = boundary
			}
			picture.SetColorIndex(column, row, uint8(index))
			above[column] = v
		}
	}
	return picture
}

// at interpolates the value or the class at shares, below 1, of the axes. The class is
// the one with the most weight among the four nearest places of the grid.
func (f Field) at(x, y float64) float64 {
	column, u := math.Modf(x * float64(len(f.X)-1))
	row, v := math.Modf(y * float64(len(f.Y)-1))
	k := int(row)*len(f.X) + int(column)
	corners := [4]float64{f.Values[k], f.Values[k+1], f.Values[k+len(f.X)], f.Values[k+len(f.X)+1]}
	weights := [4]float64{(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v}
	if len(f.Classes) > 0 && !f.Decision {
		winner, most := math.NaN(), 0.0
		for _, class := range corners {
			var votes float64
			for i, other := range corners {
				if other == class {
					votes += weights[i]
				}
			}
			if votes > most {
				winner, most = class, votes
			}
		}
		return winner
	}
	var sum float64
	for i, corner := range corners {
		sum += weights[i] * corner
	}
	switch {
	case !f.Decision || math.IsNaN(sum):
		return sum
	case sum > 0:
		return 1
	}
	return 0
}
