package main

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
	"github.com/kernwright/kernwright/tune"
)

// The part of the plane that a plot shows.
const left, right, bottom, top = -1.25, 2.25, -0.75, 1.25

// The colours of the two classes: of their points, and of the regions where they are predicted.
var (
	pointColours = color.Palette{
		color.RGBA{R: 0, G: 114, B: 178, A: 255},
		color.RGBA{R: 230, G: 159, B: 0, A: 255},
	}
	regionColours = color.Palette{
		color.RGBA{R: 204, G: 227, B: 240, A: 255},
		color.RGBA{R: 250, G: 236, B: 204, A: 255},
	}
)

// drawMoons draws each depth's boundary at one rate, at which depth 0 underfits.
func (o options) drawMoons(ctx context.Context, d *data.Dataset, r tune.Result) error {
	const log2Rate = -4
	plot.DefaultFont.Variant = "Sans"
	picture := vgimg.NewWith(vgimg.UseWH(720, 540), vgimg.UseDPI(144))
	tiles := draw.Tiles{Rows: 2, Cols: 2, PadX: 15, PadY: 15, PadLeft: 5, PadRight: 5, PadTop: 5, PadBottom: 5}
	for _, cell := range r.Cells {
		if cell.Rate != math.Exp2(log2Rate) {
			continue
		}
		m, err := trainCell(ctx, d, r.Settings, cell)
		if err != nil {
			return err
		}
		p, err := plotClasses(m, d)
		if err != nil {
			return err
		}
		p.Title.Text = fmt.Sprintf("depth %d, rate 2^%d: %.1f%%", cell.Depth, log2Rate, 100*cell.Mean)
		p.Draw(tiles.At(draw.New(picture), cell.Depth%tiles.Cols, cell.Depth/tiles.Cols))
	}
	var file bytes.Buffer
	if err := png.Encode(&file, picture.Image()); err != nil {
		return err
	}
	path := filepath.Join(o.pictures, "moons.png")
	if err := os.WriteFile(path, file.Bytes(), 0o666); err != nil {
		return err
	}
	_, err := fmt.Fprintf(o.out, "The decision boundaries are in %s.\n\n", path)
	return err
}

func trainCell(ctx context.Context, d *data.Dataset, s svm.Settings, cell tune.Cell) (*model.Model, error) {
	rated, err := s.Kernel.WithRate(cell.Rate)
	if err != nil {
		return nil, err
	}
	s.Kernel, err = rated.WithDepth(cell.Depth)
	if err != nil {
		return nil, err
	}
	s.Positive = "1"
	m, _, err := svm.Train(ctx, d, s)
	return m, err
}

// plotClasses shows the points of d over the regions in which m predicts each class.
func plotClasses(m *model.Model, d *data.Dataset) (*plot.Plot, error) {
	regions, err := paintRegions(m)
	if err != nil {
		return nil, err
	}
	x, labels, err := unscaled(d)
	if err != nil {
		return nil, err
	}
	p := plot.New()
	p.Add(plotter.NewImage(regions, left, bottom, right, top))
	for class, label := range []float64{-1, 1} {
		dot := draw.GlyphStyle{Color: pointColours[class], Radius: 1.7, Shape: draw.CircleGlyph{}}
		points := &plotter.Scatter{GlyphStyle: dot}
		for i := range labels {
			if labels[i] == label {
				points.XYs = append(points.XYs, plotter.XY{X: x.At(i, 0), Y: x.At(i, 1)})
			}
		}
		p.Add(points)
		p.Legend.Add(fmt.Sprint("class ", label), points)
	}
	p.Title.Padding = 5
	p.X.Label.Text, p.Y.Label.Text = "x1", "x2"
	p.X.Padding, p.Y.Padding = 0, 0
	p.X.Tick.Length, p.Y.Tick.Length = 4, 4
	p.Legend.Left = true // the moons leave the lower left corner free
	p.Legend.YOffs = 5
	p.Legend.Padding = 3
	p.Legend.TextStyle.Font.Size = 10
	return p, nil
}

// paintRegions gives each pixel the colour of the class that m predicts there.
func paintRegions(m *model.Model) (image.Image, error) {
	const width, height = 600, 420
	regions := image.NewPaletted(image.Rect(0, 0, width, height), regionColours)
	predictor := m.NewPredictor()
	for row := range height {
		for column := range width {
			x := left + (right-left)*(float64(column)+0.5)/width
			y := top - (top-bottom)*(float64(row)+0.5)/height
			p, err := predictor.Predict([]float64{x, y})
			if err != nil {
				return nil, err
			}
			if p.Value > 0 {
				regions.SetColorIndex(column, row, 1)
			}
		}
	}
	return regions, nil
}
