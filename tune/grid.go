package tune

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// The axes of a grid.
const (
	rateAxis = iota
	costAxis
	epsilonAxis
	axes
)

var axisNames = [axes]string{"rate", "cost", "epsilon"}

// A point is a cell's place. It is at 0 on an axis that is fixed.
type point struct {
	Depth int           `json:"depth"`
	Log2  [axes]float64 `json:"log2"`
}

// compare puts points in the order of their warm starts: the cost rises along a line.
func (p point) compare(q point) int {
	return cmp.Or(cmp.Compare(p.Depth, q.Depth), cmp.Compare(p.Log2[rateAxis], q.Log2[rateAxis]),
		cmp.Compare(p.Log2[epsilonAxis], q.Log2[epsilonAxis]), cmp.Compare(p.Log2[costAxis], q.Log2[costAxis]))
}

func (p point) sameKernel(q point) bool {
	return p.Depth == q.Depth && p.Log2[rateAxis] == q.Log2[rateAxis]
}

// An axis says where a search may go along one setting, in powers of two.
type axis struct {
	values []float64 // those of the first round
	home   float64   // wins ties
	// If the axis is fixed, the settings give its value. If it is open, the search
	// may go on from its values, between low and high.
	fixed, open bool
	low, high   float64
}

// A grid is one depth's axes.
type grid struct {
	kernel kernel.Kernel
	axes   [axes]axis
}

// A layout is how an axis without a range is searched, about its home.
type layout struct {
	values Range
	limits *Range // how far the search may go on from them; nil for not at all
}

var (
	adapting = [axes]layout{{Range{-4, 2, 2}, &Range{Low: -16, High: 12}}, {Range{-2, 2, 2}, &Range{Low: -12, High: 14}}, {limits: &Range{Low: -8, High: 4}}}
	// Shards cannot adapt, as none knows the others' scores.
	wide = [axes]layout{{values: Range{-8, 4, 1}}, {values: Range{-4, 8, 2}}, {values: Range{-3, 0, 3}}}
	// Beside a user's range nothing adapts, so that shards search the same cells.
	besideRange = [axes]layout{{values: Range{-6, 2, 1}}, {values: Range{-4, 4, 2}}, {}}
)

func (s Settings) ranged() bool {
	return s.Log2Rate != nil || s.Log2Cost != nil || s.Log2Epsilon != nil
}

const homeCost = 2

// lay sets out the grids.
func (s *search) lay(layouts [axes]layout) error {
	if s.ranged() {
		layouts = besideRange
	}
	p := s.problem
	hasCost, hasEpsilon := p.Nu == 0 && p.Task == model.Classify || p.Task == model.Regress, p.Nu == 0 && p.Task == model.Regress
	switch {
	case s.Log2Cost != nil && !hasCost:
		return fmt.Errorf("%s: with nu, only a regression has a cost; drop --log2-cost", p.Data.Name())
	case s.Log2Epsilon != nil && !hasEpsilon:
		return fmt.Errorf("%s: only a regression without nu has an epsilon; drop --log2-epsilon", p.Data.Name())
	}
	s.grids = nil
	var tube float64
	if hasEpsilon {
		scaler, err := data.FitScaler(p.Y, data.Standard)
		if err != nil {
			return fmt.Errorf("%s: the target: %w", p.Data.Name(), err)
		}
		tube = math.Round(math.Log2(0.1 * scaler.Spread))
	}
	cost := newAxis(s.Log2Cost, !hasCost || s.SVM.Cost != 0, homeCost, layouts[costAxis])
	epsilon := newAxis(s.Log2Epsilon, !hasEpsilon || s.SVM.Epsilon != nil || s.ranged(), tube, layouts[epsilonAxis])
	for _, depth := range s.depths() {
		k, err := s.SVM.Kernel.WithDepth(depth)
		if err != nil {
			continue // one of the default depths, which this base does not allow
		}
		rate, err := s.rateAxis(k, layouts[rateAxis])
		if err != nil {
			return err
		}
		s.grids = append(s.grids, grid{k, [axes]axis{rate, cost, epsilon}})
	}
	return nil
}

func (s *search) depths() []int {
	switch depth := s.SVM.Kernel.Depth(); {
	case s.Depths != nil:
		return slices.Compact(slices.Sorted(slices.Values(s.Depths)))
	case depth > 0:
		return []int{depth}
	default:
		return []int{0, 1, 2, 3}
	}
}

// rateAxis centres the rates on training's own choice, which allows for the
// rows' typical distance and the depth's slope.
func (s *search) rateAxis(k kernel.Kernel, l layout) (axis, error) {
	if s.Log2Rate != nil || k.Rate() != 0 {
		return newAxis(s.Log2Rate, true, 0, l), nil
	}
	rated, err := s.problem.Rated(k)
	if err != nil {
		return axis{}, err
	}
	home := math.Round(math.Log2(rated.Rate()))
	switch base := k.Base(); {
	case base.ShiftInvariant():
	case k.Depth() > 0: // above training's choice, the layers soon overflow
		home, l.values.High = math.Floor(math.Log2(rated.Rate())), 0
		if l.limits != nil {
			l.limits = &Range{Low: l.limits.Low}
		}
	case base != kernel.Sigmoid && k.Offset() == 0: // the rate only multiplies the kernel, as the cost does
		return newAxis(&Range{Low: home, High: home}, false, 0, l), nil
	}
	return newAxis(nil, false, home, l), nil
}

func newAxis(given *Range, fixed bool, home float64, l layout) axis {
	switch {
	case given != nil:
		return axis{values: given.values(), home: given.Low}
	case fixed:
		return axis{values: []float64{0}, fixed: true}
	}
	a := axis{values: Range{home + l.values.Low, home + l.values.High, l.values.Step}.values(), home: home, open: l.limits != nil}
	if a.open {
		a.low, a.high = home+l.limits.Low, home+l.limits.High
	}
	return a
}

func (g grid) open() bool { return slices.ContainsFunc(g.axes[:], func(a axis) bool { return a.open }) }

// first returns the points of the first round.
func (g grid) first() []point {
	return g.cross([axes][]float64{g.axes[rateAxis].values, g.axes[costAxis].values, g.axes[epsilonAxis].values})
}

func (g grid) cross(values [axes][]float64) (points []point) {
	for _, rate := range values[rateAxis] {
		for _, cost := range values[costAxis] {
			for _, epsilon := range values[epsilonAxis] {
				points = append(points, point{g.kernel.Depth(), [axes]float64{rate, cost, epsilon}})
			}
		}
	}
	return points
}

// around returns the points within a step of p on the open axes, with all the
// values of the others. Good cells lie on a ridge along which the rate falls as
// the cost rises, so those two move together, and epsilon on its own.
func (g grid) around(p point, step float64) []point {
	var at, near [axes][]float64
	for i, a := range g.axes {
		if at[i], near[i] = a.values, a.values; a.open {
			x := p.Log2[i]
			at[i], near[i] = []float64{x}, []float64{max(x-step, a.low), x, min(x+step, a.high)}
		}
	}
	at[epsilonAxis], near[epsilonAxis] = near[epsilonAxis], at[epsilonAxis]
	return append(g.cross(near), g.cross(at)...)
}

// remoteness is p's distance from home, which breaks ties. So a cell on an open
// edge is best only if it beats those inside, and a plateau ends the search.
func (g grid) remoteness(p point) (distance float64) {
	for i, a := range g.axes {
		distance += math.Abs(p.Log2[i] - a.home)
	}
	return distance
}

func (s *search) grid(depth int) grid {
	return s.grids[slices.IndexFunc(s.grids, func(g grid) bool { return g.kernel.Depth() == depth })]
}
