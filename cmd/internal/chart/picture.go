package chart

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
)

// Formats lists the kinds of picture, by their files' extensions.
var Formats = []string{"svg", "png", "pdf"}

// soloSize is that of a panel that has a picture to itself.
var soloSize = vg.Point{X: 504, Y: 320}

const (
	maxPanelsInOneRow = 3
	dotsPerInch       = 144
)

// WritePicture draws figures side by side, and then in rows, in one of the [Formats].
func WritePicture(w io.Writer, format string, figures ...Figure) error {
	panels, err := panelsOf(figures)
	if err != nil {
		return err
	}
	if len(panels) == 0 {
		return errors.New("there is nothing to draw")
	}
	tiles, size := arrange(len(panels))
	picture, err := newPicture(format, size)
	if err != nil {
		return err
	}
	whole := draw.New(picture)
	whole.SetColor(paper)
	whole.Fill(whole.Path())
	for i, p := range panels {
		p.draw(tiles.At(whole, i%tiles.Cols, i/tiles.Cols))
	}
	_, err = picture.WriteTo(w)
	return err
}

// arrange returns the tiles for so many panels, and the size of them all.
func arrange(panels int) (draw.Tiles, vg.Point) {
	if panels == 1 {
		return draw.Tiles{Cols: 1, Rows: 1}, soloSize
	}
	columns := panels
	if panels > maxPanelsInOneRow {
		columns = int(math.Ceil(math.Sqrt(float64(panels))))
	}
	rows := (panels + columns - 1) / columns
	size := vg.Point{X: panelSize.X * vg.Length(columns), Y: panelSize.Y * vg.Length(rows)}
	return draw.Tiles{Cols: columns, Rows: rows}, size
}

func newPicture(format string, size vg.Point) (vg.CanvasWriterTo, error) {
	switch format {
	case "svg":
		return newSVG(size), nil
	case "png":
		return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(size.X, size.Y), vgimg.UseDPI(dotsPerInch))}, nil
	case "pdf":
		return pdf{Canvas: vgpdf.New(size.X, size.Y)}, nil
	}
	return nil, fmt.Errorf("%q is not a kind of picture; use one of %s", format, strings.Join(Formats, ", "))
}

// A pdf mends vgpdf, which draws images upside down.
type pdf struct{ *vgpdf.Canvas }

func (p pdf) DrawImage(area vg.Rectangle, picture image.Image) {
	p.Canvas.DrawImage(area, upsideDown{Image: picture})
}

type upsideDown struct{ image.Image }

func (u upsideDown) At(x, y int) color.Color {
	bounds := u.Bounds()
	return u.Image.At(x, bounds.Min.Y+bounds.Max.Y-1-y)
}
