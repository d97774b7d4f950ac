package chart

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	maxLegendRows    = 4
	maxLegendEntries = 10 * maxLegendRows // more than ever fit
	symbolWidth      = 16
	legendColumnGap  = 12
)

// A legendEntry names a symbol, which may have several layers.
type legendEntry struct {
	name   string
	symbol []plot.Thumbnailer
}

func entry(name string, symbol ...plot.Thumbnailer) legendEntry {
	return legendEntry{name: name, symbol: symbol}
}

// drawLegend draws the entries along the top of c, where they hide no data, and returns their height.
func drawLegend(c draw.Canvas, entries []legendEntry) vg.Length {
	var height vg.Length
	for _, column := range fitLegend(c, entries) {
		column.Draw(c)
		size := column.Rectangle(c).Size()
		c.Min.X += size.X + legendColumnGap
		height = max(height, size.Y+column.Padding)
	}
	return height
}

// fitLegend sets the entries in as few rows as fit the width of c. A count stands for
// those that find no room.
func fitLegend(c draw.Canvas, entries []legendEntry) []plot.Legend {
	for shown := min(len(entries), maxLegendEntries); shown > 0; shown-- {
		listed := slices.Clone(entries[:shown])
		if shown < len(entries) {
			listed = append(listed, entry(fmt.Sprint(len(entries)-shown, " more")))
		}
		for rows := 1; rows <= maxLegendRows; rows++ {
			columns, width := legendColumns(c, listed, rows)
			if width <= c.Size().X {
				return columns
			}
		}
	}
	return nil
}

// legendColumns returns the entries in columns of so many rows, and the width of them all.
func legendColumns(c draw.Canvas, entries []legendEntry, rows int) (columns []plot.Legend, width vg.Length) {
	for chunk := range slices.Chunk(entries, rows) {
		column := plot.Legend{TextStyle: legendStyle, ThumbnailWidth: symbolWidth, Padding: 5, Top: true, Left: true}
		for _, e := range chunk {
			column.Add(shorten(e.name, legendStyle, c.Size().X-symbolWidth-gap), e.symbol...)
		}
		columns = append(columns, column)
		width += column.Rectangle(c).Size().X + legendColumnGap
	}
	return columns, width - legendColumnGap
}
