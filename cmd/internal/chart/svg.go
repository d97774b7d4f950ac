package chart

import (
	"html/template"
	"strings"

	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// An Inline is one pair of axes, ready to go into an HTML page.
type Inline struct {
	// Label describes the picture to a reader who cannot see it.
	Label string
	SVG   template.HTML
}

// Inlines draws figures as SVG elements. [HeatMaps] gives one for each of its maps.
func Inlines(figures []Figure) (all []Inline, err error) {
	panels, err := panelsOf(figures)
	if err != nil {
		return nil, err
	}
	for _, p := range panels {
		picture := &svg{Canvas: vgsvg.New(panelSize.X, panelSize.Y)}
		p.draw(canvas{draw.New(picture)})
		var text strings.Builder
		if _, err := picture.WriteTo(&text); err != nil {
			return nil, err
		}
		_, element, _ := strings.Cut(text.String(), "<svg") // drop the XML prologue
		label := p.yLabel + " against " + p.xLabel
		if p.title != "" {
			label = p.title + ": " + label
		}
		all = append(all, Inline{label, template.HTML("<svg" + element)}) // vgsvg has escaped the text
	}
	return all, nil
}
