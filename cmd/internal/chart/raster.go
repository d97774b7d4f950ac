package chart

import (
	"image"
	"image/color"
	"math"

	"github.com/kernwright/kernwright/internal/number"
)

// The pixels of a field's picture.
const rasterWidth, rasterHeight = 600, 450

// A colouring gives each value of a field its index in a palette, or noColour.
type colouring struct {
	palette []color.Color
	// ground has the colours for the function, where palette has those for the data.
	ground []color.Color
	index  func(value float64) int
}

const noColour = -1

func classColouring(classes int) colouring {
	c := colouring{index: func(class float64) int {
		if 0 <= class && class < float64(classes) {
			return int(class) % len(distinctColours)
		}
		return noColour
	}}
	for _, colour := range distinctColours {
		c.palette = append(c.palette, colour)
		c.ground = append(c.ground, pale(colour))
	}
	return c
}

// pale mixes one part of a colour with four of white.
func pale(c color.NRGBA) color.NRGBA {
	mix := func(channel uint8) uint8 { return math.MaxUint8 - (math.MaxUint8-channel)/5 }
	return color.NRGBA{R: mix(c.R), G: mix(c.G), B: mix(c.B), A: c.A}
}

func valueColouring(values axisRange) colouring {
	colours := colourMap().Palette(shades).Colors()
	return colouring{palette: colours, ground: colours, index: func(v float64) int {
		if !number.Finite(v) {
			return noColour
		}
		return int(min(max(values.share(v)*shades, 0), shades-1))
	}}
}

// raster paints the field in flat colours, which compress well, with a line where classes meet.
func (f Field) raster(colours colouring) image.Image {
	const undefined, boundary, firstColour = 0, 1, 2
	palette := append(color.Palette{undefined: blank, boundary: faintInk}, colours.ground...)
	picture := image.NewPaletted(image.Rect(0, 0, rasterWidth, rasterHeight), palette)
	latest := make([]float64, rasterWidth) // the value last painted in each column
	for row := range rasterHeight {
		for column := range rasterWidth {
			v := f.at((float64(column)+0.5)/rasterWidth, 1-(float64(row)+0.5)/rasterHeight)
			changes := row > 0 && v != latest[column] || column > 0 && v != latest[column-1]
			latest[column] = v
			index := colours.index(v)
			switch {
			case index == noColour:
				picture.SetColorIndex(column, row, undefined)
			case len(f.Classes) > 0 && changes:
				picture.SetColorIndex(column, row, boundary)
			default:
				picture.SetColorIndex(column, row, uint8(firstColour+index))
			}
		}
	}
	return picture
}

// at interpolates the value or the class, bilinearly, at shares of the axes that are below 1.
func (f Field) at(x, y float64) float64 {
	column, u := math.Modf(x * float64(len(f.X)-1))
	row, v := math.Modf(y * float64(len(f.Y)-1))
	below := f.Values[int(row)*len(f.X)+int(column):]
	above := below[len(f.X):]
	corners := [4]float64{below[0], below[1], above[0], above[1]}
	weights := [4]float64{(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v}
	if len(f.Classes) > 0 && !f.Decision {
		return heaviestClass(corners, weights)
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

func heaviestClass(classes, weights [4]float64) float64 {
	winner, heaviest := math.NaN(), 0.0
	for _, class := range classes {
		var total float64
		for i, other := range classes {
			if other == class {
				total += weights[i]
			}
		}
		if total > heaviest {
			winner, heaviest = class, total
		}
	}
	return winner
}
