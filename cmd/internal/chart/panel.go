package chart

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// panelSize is small enough for the text to stay readable at the width of a phone.
var panelSize = vg.Point{X: 360, Y: 290}

const (
	gap          = 5
	labelGap     = 8 // between the labels of neighbouring ticks
	barThickness = 8
)

// A panel is one plot, under its title and its legend.
type panel struct {
	title  string
	plot   *plot.Plot
	legend []legendEntry
	bar    *plot.Plot // the key to the colours, or nil
}

// A layer is something to plot that has a symbol for the legend.
type layer interface {
	plot.Plotter
	plot.Thumbnailer
}

// add plots the layers, one over another, and lists them in the legend if they have a name.
func (p *panel) add(name string, layers ...layer) {
	var symbol []plot.Thumbnailer
	for _, l := range layers {
		p.plot.Add(l)
		symbol = append(symbol, l)
	}
	if name != "" {
		p.legend = append(p.legend, entry(name, symbol...))
	}
}

// newPlot returns an empty plot in the package's style.
func newPlot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Padding = 0
		axis.LineStyle = draw.LineStyle{Color: axisGrey, Width: 0.7}
		axis.Label.TextStyle = labelStyle
		axis.Label.Padding = 2
		axis.Tick.Label = tickStyle
		axis.Tick.LineStyle = axis.LineStyle
		axis.Tick.Length = 3
	}
	p.Y.Tick.Label.XAlign = draw.XRight
	p.Y.Tick.Label.YAlign = draw.YCenter
	return p
}

// newColourBar returns the key to [colourMap], whose ticks lie from 0 to 1.
func newColourBar(label string, ticks []plot.Tick) *plot.Plot {
	bar := newPlot()
	bar.Add(&plotter.ColorBar{ColorMap: colourMap(), Vertical: true})
	bar.HideX()
	bar.Y.Tick.Length = 0
	bar.Y.Width = 0
	bar.Y.Label.Text = label
	bar.Y.Tick.Marker = plot.ConstantTicks(ticks)
	return bar
}

// draw lays the panel out, and fits its texts to the canvas.
func (p *panel) draw(c draw.Canvas) {
	c = draw.Crop(c, gap, -gap, gap, -gap)
	if p.title != "" {
		title := shorten(p.title, titleStyle, c.Size().X)
		c.FillText(titleStyle, vg.Point{X: c.Min.X, Y: c.Max.Y}, title)
		c.Max.Y -= titleStyle.Height(title) + gap
	}
	c.Max.Y -= drawLegend(c, p.legend) + gap

	// The room for the labels is measured with stubs, since a long label would squeeze the plot.
	xLabel, yLabel := p.plot.X.Label.Text, p.plot.Y.Label.Text
	p.plot.X.Label.Text = shorten(xLabel, labelStyle, 0)
	p.plot.Y.Label.Text = shorten(yLabel, labelStyle, 0)
	if p.bar != nil {
		c.Max.X -= p.drawBar(c) + gap
	}
	room := p.plot.DataCanvas(c).Size()
	p.plot.X.Label.Text = shorten(xLabel, labelStyle, room.X)
	p.plot.Y.Label.Text = shorten(yLabel, labelStyle, room.Y)
	spaceTicks(&p.plot.X, room.X, func(label string) vg.Length { return tickStyle.Width(label) + labelGap })
	spaceTicks(&p.plot.Y, room.Y, tickStyle.Height)
	p.plot.Draw(c)
}

// drawBar draws the colour bar at the right of c, level with the data, and returns its width.
func (p *panel) drawBar(c draw.Canvas) vg.Length {
	c.Min.Y = p.plot.DataCanvas(c).Min.Y
	p.bar.Y.Label.Text = shorten(p.bar.Y.Label.Text, labelStyle, c.Size().Y)
	c.Min.X += p.bar.DataCanvas(c).Size().X - barThickness
	p.bar.Draw(c)
	return c.Size().X
}

// spaceTicks keeps every kth tick of an axis, for the least k at which no labels touch.
func spaceTicks(axis *plot.Axis, length vg.Length, extent func(label string) vg.Length) {
	ticks := axis.Tick.Marker.Ticks(axis.Min, axis.Max)
	crowded := func(stride int) bool {
		for i := stride; i < len(ticks); i += stride {
			a, b := ticks[i-stride], ticks[i]
			apart := length * vg.Length(axis.Norm(b.Value)-axis.Norm(a.Value))
			if apart < (extent(a.Label)+extent(b.Label))/2 {
				return true
			}
		}
		return false
	}
	stride := 1
	for crowded(stride) {
		stride++
	}
	var kept plot.ConstantTicks
	for i := 0; i < len(ticks); i += stride {
		kept = append(kept, ticks[i])
	}
	axis.Tick.Marker = kept
}
