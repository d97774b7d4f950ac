package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/kernwright/kernwright/internal/number"
)

// A Series is a curve or a set of points. One with a name is in the legend.
type Series struct {
	Name  string
	Style Style
	X, Y  []float64
	// Weights, if given, set the areas of Discs.
	Weights []float64
}

// A Style says how a series is drawn.
type Style int

// The styles.
const (
	Line    Style = iota
	Markers       // a line with a dot at each point
	Dashed        // a line for reference, such as a bound
	Points        // data, in grey; of a large set, a sample
	Discs         // chosen points, in colour
	Rug           // strokes along the foot at X, such as atoms; Y is not used
)

const (
	markerRadius = 2.4
	maxMarkers   = 40 // more would hide their line
)

func (s Series) lengthsAgree() bool {
	return (s.Style == Rug || len(s.Y) == len(s.X)) && (len(s.Weights) == 0 || len(s.Weights) == len(s.X))
}

// layers returns what draws the series. Points and Rug have colours of their own.
func (s Series) layers(x, y axisRange, colour color.NRGBA) []layer {
	points, indices := s.points(x, y)
	switch s.Style {
	case Rug:
		return []layer{glyphs(sample(points, maxAtoms), accent, 4, stroked{path: upright, width: 1})}
	case Points:
		return []layer{dots(sample(points, maxPoints), translucent(faintInk, 0.45), 1.6)}
	case Discs:
		return []layer{s.discs(sample(points, maxPoints), sample(indices, maxPoints), colour)}
	}
	return s.curve(points, colour)
}

// points returns the shares of the finite points, and their indices in the series.
func (s Series) points(x, y axisRange) (points plotter.XYs, indices []int) {
	const (
		rugShare = 0.02
		farBelow = -1e3 // for a tail that Chart.Decades cuts off
	)
	for i := range s.X {
		if !number.Finite(s.X[i]) || s.Style != Rug && !number.Finite(s.Y[i]) {
			continue
		}
		point := plotter.XY{X: x.share(s.X[i]), Y: rugShare}
		if s.Style != Rug {
			point.Y = max(y.share(s.Y[i]), farBelow)
		}
		points = append(points, point)
		indices = append(indices, i)
	}
	return points, indices
}

func (s Series) curve(points plotter.XYs, colour color.NRGBA) []layer {
	n := len(points)
	if n > maxPoints {
		points = slices.Concat(points[:1], sample(points[1:n-1], maxPoints), points[n-1:])
	}
	line := &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: colour, Width: 1.6}}
	if s.Style == Dashed {
		line.Width = 1.2
		line.Dashes = []vg.Length{4, 3}
	}
	if n == 1 || s.Style == Markers && n <= maxMarkers {
		return []layer{line, dots(points, colour, markerRadius)}
	}
	return []layer{line}
}

// discs draws the points at the given indices, with areas in proportion to their weights.
func (s Series) discs(points plotter.XYs, indices []int, colour color.NRGBA) layer {
	const smallest = 0.8
	largest := vg.Length(min(max(50/math.Sqrt(float64(len(s.X))), 2), 6)) // less in a crowd
	discs := dots(points, translucent(colour, 0.85), largest*2/3)
	var heaviest float64
	for _, weight := range s.Weights {
		heaviest = max(heaviest, math.Abs(weight))
	}
	if heaviest == 0 || !number.Finite(heaviest) {
		return discs
	}
	discs.GlyphStyleFunc = func(i int) draw.GlyphStyle {
		area := math.Abs(s.Weights[indices[i]]) / heaviest
		style := discs.GlyphStyle
		style.Radius = max(smallest, largest*vg.Length(math.Sqrt(area)))
		return style
	}
	return discs
}
