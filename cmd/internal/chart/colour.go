package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/palette"
	"gonum.org/v1/plot/palette/moreland"
)

var (
	ink      = rgb(0x1c2430)
	faintInk = rgb(0x586270)
	axisGrey = rgb(0x9ca4b0)
	gridGrey = rgb(0xe2e6eb)
	blank    = rgb(0xf3f4f6)
	paper    = rgb(0xffffff)
	accent   = rgb(0xc81e3c)

	// distinctColours begins with Okabe and Ito's, which colour-blind readers can tell apart.
	distinctColours = []color.NRGBA{
		rgb(0x0072b2), rgb(0xe69f00), rgb(0x009e73), rgb(0xcc79a7), rgb(0xd55e00),
		rgb(0x56b4e9), rgb(0x3c3c3c), rgb(0x999933), rgb(0x663399), rgb(0x88563c),
	}
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: math.MaxUint8}
}

func nthColour(i int) color.NRGBA { return distinctColours[i%len(distinctColours)] }

func translucent(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(math.MaxUint8 * opacity)
	return c
}

// shades is the number of colours that a figure takes from [colourMap].
const shades = 24

// colourMap grows steadily darker from 0 to 1, so its order survives printing in grey.
func colourMap() palette.ColorMap {
	darkToLight := []color.Color{rgb(0x182a68), rgb(0x266cac), rgb(0x48afbe), rgb(0xaadab2), rgb(0xfcf6cd)}
	colours, _ := moreland.NewLuminance(darkToLight) // fails only if they do not grow lighter
	colours.SetMax(1)
	return palette.Reverse(colours)
}
