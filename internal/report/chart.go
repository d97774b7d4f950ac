// Package report draws results.
package report

import (
	"fmt"
	"image/color"
	"io"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Formats lists the kinds of picture, by their files' extensions.
var Formats = []string{"svg", "png", "pdf"}

var (
	// palette is Okabe and Ito's, which colour-blind readers can tell apart.
	palette    = []color.RGBA{{0, 0, 0, 255}, {230, 159, 0, 255}, {0, 114, 178, 255}, {0, 158, 115, 255}, {204, 121, 167, 255}}
	gridColour = color.Gray{Y: 225}
)

// A LogChart draws curves on two logarithmic axes. Its coordinates are logarithms
// to base 10, so they may stand for values beyond float64.
type LogChart struct {
	Title, XLabel, YLabel string
	Curves                []Curve
	// Decades is how far the chart reaches below the top of its lowest curve.
	Decades float64
}

// A Curve is a named line. Points that are not finite are left out.
type Curve struct {
	Name string
	X, Y []float64
}

// Write draws the chart in one of the [Formats].
func (c LogChart) Write(w io.Writer, format string) error {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = c.Title, c.XLabel, c.YLabel
	p.X.Tick.Marker, p.Y.Tick.Marker = decades{}, decades{}
	p.Legend.Left, p.Legend.XOffs, p.Legend.YOffs, p.Legend.Padding = true, 8, 8, 3
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = gridColour, gridColour
	p.Add(grid)

	lowestTop := math.Inf(1)
	for i, curve := range c.Curves {
		var points plotter.XYs
		for j, x := range curve.X {
			if y := curve.Y[j]; plotter.CheckFloats(x, y) == nil {
				points = append(points, plotter.XY{X: x, Y: y})
			}
		}
		line, err := plotter.NewLine(points)
		if err != nil {
			return err
		}
		line.Color, line.Width = palette[i%len(palette)], 1.5
		_, _, _, top := line.DataRange()
		lowestTop = min(lowestTop, top)
		p.Add(line)
		p.Legend.Add(curve.Name, line)
	}
	p.Y.Min, p.Y.Max = max(p.Y.Min, lowestTop-c.Decades), math.Ceil(p.Y.Max)

	picture, err := draw.NewFormattedCanvas(7*vg.Inch, 4.2*vg.Inch, format)
	if err != nil {
		return err
	}
	const margin = 8
	p.Draw(draw.Crop(draw.New(picture), margin, -margin, margin, -margin))
	_, err = picture.WriteTo(w)
	return err
}

// decades marks an axis of logarithms with a few powers of ten.
type decades struct{}

func (decades) Ticks(from, to float64) (ticks []plot.Tick) {
	const most = 8
	const slack = 1e-9 // an end that is a power of ten may be rounded
	step := max(1, math.Ceil((to-from)/most))
	for i := range most + 1 {
		if power := (math.Ceil(from/step-slack) + float64(i)) * step; power <= to+slack {
			label := fmt.Sprintf("1e%.0f", power)
			if math.Abs(power) <= 3 {
				label = fmt.Sprint(math.Pow10(int(power)))
			}
			ticks = append(ticks, plot.Tick{Value: min(max(power, from), to), Label: label})
		}
	}
	return ticks
}
