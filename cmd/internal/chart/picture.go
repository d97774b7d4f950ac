package chart

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Formats lists the kinds of picture, by their files' extensions.
var Formats = []string{"svg", "png", "pdf"}

// WritePicture draws figures side by side, and then in rows, in one of the [Formats].
func WritePicture(w io.Writer, format string, figures ...Figure) error {
	panels, err := panelsOf(figures)
	if err != nil {
		return err
	}
	if len(panels) == 0 {
		return errors.New("there is nothing to draw")
	}
	tile, columns := panelSize, len(panels)
	if columns == 1 {
		tile = vg.Point{X: 504, Y: 320}
	} else if columns > 3 {
		columns = int(math.Ceil(math.Sqrt(float64(columns))))
	}
	tiles := draw.Tiles{Cols: columns, Rows: (len(panels) + columns - 1) / columns}
	width, height := tile.X*vg.Length(tiles.Cols), tile.Y*vg.Length(tiles.Rows)

	var picture vg.CanvasWriterTo
	switch format {
	case "svg":
		picture = &svg{Canvas: vgsvg.New(width, height)}
	case "png":
		picture = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(144))}
	case "pdf":
		picture = vgpdf.New(width, height)
	default:
		return fmt.Errorf("%q is not a kind of picture; use one of %s", format, strings.Join(Formats, ", "))
	}
	whole := canvas{draw.New(picture)}
	whole.fill(paper, whole.Path())
	for i, p := range panels {
		p.draw(canvas{tiles.At(whole.Canvas, i%columns, i/columns)})
	}
	_, err = picture.WriteTo(w)
	return err
}

// An svg mends what vgsvg writes, for readers who lack our font: it names others, and
// holds each text to the width that it was given room for. It also calls a PNG a PNG.
// No user's text can match what is replaced, since vgsvg escapes quotes and brackets.
type svg struct {
	*vgsvg.Canvas
	widths []vg.Length
}

var mendSVG = strings.NewReplacer(
	`"font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`, `"font-family:Liberation Sans,Arial,Helvetica,sans-serif;`,
	`xlink:href="data:image/jpg;`, `preserveAspectRatio="none" xlink:href="data:image/png;`,
)

func (s *svg) FillString(face font.Face, at vg.Point, text string) {
	s.widths = append(s.widths, pen{size: face.Font.Size}.width(text))
	s.Canvas.FillString(face, at, text)
}

func (s *svg) WriteTo(w io.Writer) (int64, error) {
	var plain, mended bytes.Buffer
	if _, err := s.Canvas.WriteTo(&plain); err != nil {
		return 0, err
	}
	for i, part := range strings.Split(mendSVG.Replace(plain.String()), "<text ") {
		if i > 0 {
			fmt.Fprintf(&mended, `<text textLength="%.1f" lengthAdjust="spacingAndGlyphs" `, s.widths[i-1])
		}
		mended.WriteString(part)
	}
	return mended.WriteTo(w)
}
