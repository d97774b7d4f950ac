package main

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

const pictureWidth, pictureHeight, dotsPerInch = 720, 290, 144

// colours are Okabe and Ito's, which colour-blind readers can tell apart.
var colours = [...]color.NRGBA{
	ukq:      {R: 0, G: 114, B: 178, A: 255},
	ukqRefit: {R: 230, G: 159, B: 0, A: 255},
	sir:      {R: 0, G: 158, B: 115, A: 255},
	sirRefit: {R: 204, G: 121, B: 167, A: 255},
}

// newPicture returns an empty picture of the kind that the path's extension names.
func newPicture(path string) (vg.CanvasWriterTo, error) {
	format := strings.TrimPrefix(filepath.Ext(path), ".")
	if format == "png" {
		sharp := vgimg.NewWith(vgimg.UseWH(pictureWidth, pictureHeight), vgimg.UseDPI(dotsPerInch))
		return vgimg.PngCanvas{Canvas: sharp}, nil
	}
	return draw.NewFormattedCanvas(pictureWidth, pictureHeight, format)
}

func save(picture vg.CanvasWriterTo, path string) error {
	var file bytes.Buffer
	if _, err := picture.WriteTo(&file); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o666)
}

// draw plots two of the scores, side by side.
func (r *results) draw(picture vg.CanvasSizer) {
	plot.DefaultFont.Variant = "Sans"
	tiles := draw.Tiles{Rows: 1, Cols: 2, PadX: 20, PadLeft: 5, PadRight: 5, PadTop: 5, PadBottom: 5}
	for i, score := range []int{testRMSE, largestError} {
		r.plot(score).Draw(tiles.At(draw.New(picture), i, 0))
	}
}

// plot shows each method's medians, in a band between the quartiles.
func (r *results) plot(score int) *plot.Plot {
	p := plot.New()
	p.Title.Text = scoreNames[score]
	p.Title.Padding = 5
	p.X.Label.Text = "atoms"
	p.Legend.Top = true
	p.Legend.Padding = 3
	p.Legend.TextStyle.Font.Size = 10
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Scale = plot.LogScale{}
		axis.Tick.Marker = plot.TickerFunc(roundTicks)
		axis.Tick.Length = 4
	}
	gridLine := draw.LineStyle{Color: color.Gray{Y: 230}, Width: 0.6}
	p.Add(&plotter.Grid{Vertical: gridLine, Horizontal: gridLine})

	for method, name := range methodNames {
		colour := colours[method]
		upper := r.points(method, score, 0.75)
		slices.Reverse(upper)
		outline := append(r.points(method, score, 0.25), upper...)
		faint := colour
		faint.A = 40
		band := &plotter.Polygon{XYs: []plotter.XYs{outline}, Color: faint}

		medians := r.points(method, score, 0.5)
		line := &plotter.Line{XYs: medians, LineStyle: draw.LineStyle{Color: colour, Width: 1.6}}
		dot := draw.GlyphStyle{Color: colour, Radius: 2.4, Shape: draw.CircleGlyph{}}
		dots := &plotter.Scatter{XYs: medians, GlyphStyle: dot}
		p.Add(band, line, dots)
		p.Legend.Add(name, line, dots)
	}
	p.Y.Min *= 0.9 // a margin under the lowest band
	return p
}

func (r *results) points(method, score int, share float64) plotter.XYs {
	var points plotter.XYs
	for i, quantile := range r.quantiles(method, score, share) {
		points = append(points, plotter.XY{X: float64(r.sizes[i]), Y: quantile})
	}
	return points
}

// roundTicks labels 1, 2 and 5 in each decade.
func roundTicks(lo, hi float64) []plot.Tick {
	var ticks []plot.Tick
	for power := math.Floor(math.Log10(lo)); power <= math.Log10(hi); power++ {
		for _, digit := range []float64{1, 2, 5} {
			if v := digit * math.Pow(10, power); lo <= v && v <= hi {
				ticks = append(ticks, plot.Tick{Value: v, Label: fmt.Sprintf("%.3g", v)})
			}
		}
	}
	return ticks
}
