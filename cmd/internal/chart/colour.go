package chart

import (
	"image/color"
	"math"
)

var (
	ink      = color.NRGBA{28, 36, 48, 255}
	faintInk = color.NRGBA{88, 98, 112, 255}
	ruling   = color.NRGBA{226, 230, 235, 255}
	blank    = color.NRGBA{243, 244, 246, 255}
	paper    = color.NRGBA{255, 255, 255, 255}
	accent   = color.NRGBA{200, 30, 60, 255}

	// palette begins with Okabe and Ito's colours, which colour-blind readers can tell apart.
	palette = []color.NRGBA{
		{0, 114, 178, 255}, {230, 159, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255}, {213, 94, 0, 255},
		{86, 180, 233, 255}, {60, 60, 60, 255}, {153, 153, 51, 255}, {102, 51, 153, 255}, {136, 86, 60, 255},
	}
	// rampStops grow steadily darker, so the order survives printing in grey.
	rampStops = []color.NRGBA{{252, 246, 205, 255}, {170, 218, 178, 255}, {72, 175, 190, 255}, {38, 108, 172, 255}, {24, 42, 104, 255}}
)

func nthColour(i int) color.NRGBA { return palette[i%len(palette)] }

// mix goes the given share of the way from a to b.
func mix(a, b color.NRGBA, share float64) color.NRGBA {
	channel := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + share*(float64(b)-float64(a)))) }
	return color.NRGBA{channel(a.R, b.R), channel(a.G, b.G), channel(a.B, b.B), channel(a.A, b.A)}
}

func translucent(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(255 * opacity)
	return c
}

// bands is the number of colours on a scale of values.
const bands = 24

// band returns the band that holds a share of the scale, or the nearest.
func band(share float64) int { return int(min(max(share*bands, 0), bands-1)) }

func bandColour(band int) color.NRGBA {
	place := float64(band) / (bands - 1) * float64(len(rampStops)-1)
	i := min(int(place), len(rampStops)-2)
	return mix(rampStops[i], rampStops[i+1], place-float64(i))
}
