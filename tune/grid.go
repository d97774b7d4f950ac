package tune

import (
	"cmp"
	"math"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/svm"
)

// The axes of a grid.
const (
	rateAxis = iota
	costAxis
	epsilonAxis
	axisCount
)

var (
	axisNames     = [axisCount]string{"rate", "cost", "epsilon"}
	rangeSettings = [axisCount]diag.Setting{diag.Log2Rate, diag.Log2Cost, diag.Log2Epsilon}
)

// A point is a cell's place. It is at 0 on an axis that is fixed.
type point struct {
	Depth int                `json:"depth"`
	Base  int                `json:"base,omitempty"` // an index into the search's bases
	Log2  [axisCount]float64 `json:"log2"`
}

// compare puts points in the order of their warm starts, in which the cost changes fastest.
func (p point) compare(q point) int {
	return cmp.Or(
		cmp.Compare(p.Depth, q.Depth),
		cmp.Compare(p.Base, q.Base),
		cmp.Compare(p.Log2[rateAxis], q.Log2[rateAxis]),
		cmp.Compare(p.Log2[epsilonAxis], q.Log2[epsilonAxis]),
		cmp.Compare(p.Log2[costAxis], q.Log2[costAxis]),
	)
}

func (p point) sameGrid(q point) bool { return p.Depth == q.Depth && p.Base == q.Base }

func (p point) sameKernel(q point) bool {
	return p.sameGrid(q) && p.Log2[rateAxis] == q.Log2[rateAxis]
}

// An axis says where a search may go along one setting, in powers of two.
type axis struct {
	values    []float64 // those of the first round
	centre    float64   // wins ties
	low, high float64   // the ends

	fixed  bool // the settings give the value
	adapts bool // later rounds may go on from the values, as far as the ends
}

// The steps, in powers of two, by which an axis adapts.
const coarseStep, fineStep = 2, 1

// A grid is the axes of one base at one depth.
type grid struct {
	base   int // as in a point
	kernel kernel.Kernel
	axes   [axisCount]axis
}

func (g grid) has(p point) bool { return p.Depth == g.kernel.Depth() && p.Base == g.base }

func (g grid) adapts() bool {
	return slices.ContainsFunc(g.axes[:], func(a axis) bool { return a.adapts })
}

// firstPoints returns the points of the first round.
func (g grid) firstPoints() []point {
	return g.product(g.axes[rateAxis].values, g.axes[costAxis].values, g.axes[epsilonAxis].values)
}

// product returns the point of each rate, cost and epsilon.
func (g grid) product(rates, costs, epsilons []float64) []point {
	var points []point
	for _, rate := range rates {
		for _, cost := range costs {
			for _, epsilon := range epsilons {
				log2 := [axisCount]float64{rate, cost, epsilon}
				points = append(points, point{Depth: g.kernel.Depth(), Base: g.base, Log2: log2})
			}
		}
	}
	return points
}

// neighbours returns the points within a step of p on the axes that adapt, with all
// the values of the others. Good cells lie on a ridge along which the rate falls as
// the cost rises, so those two move together, and epsilon on its own.
func (g grid) neighbours(p point, step float64) []point {
	var at, near [axisCount][]float64
	for i, a := range g.axes {
		at[i], near[i] = a.values, a.values
		if a.adapts {
			x := p.Log2[i]
			at[i] = []float64{x}
			near[i] = []float64{max(x-step, a.low), x, min(x+step, a.high)}
		}
	}
	return slices.Concat(
		g.product(near[rateAxis], near[costAxis], at[epsilonAxis]),
		g.product(at[rateAxis], at[costAxis], near[epsilonAxis]),
	)
}

// distanceFromCentre breaks ties. So a cell on the edge of what has been tried is
// best only if it beats those inside, and a plateau ends the search.
func (g grid) distanceFromCentre(p point) float64 {
	var distance float64
	for i, a := range g.axes {
		distance += math.Abs(p.Log2[i] - a.centre)
	}
	return distance
}

func (s *search) gridOf(p point) grid {
	return s.grids[slices.IndexFunc(s.grids, func(g grid) bool { return g.has(p) })]
}

// settingsAt returns the settings that train p's model.
func (s *search) settingsAt(p point) svm.Settings {
	g := s.gridOf(p)
	settings := s.settings.SVM
	settings.Task = s.problem.Task
	settings.Kernel = g.kernel
	if !g.axes[rateAxis].fixed {
		settings.Kernel, _ = g.kernel.WithRate(powerOfTwo(p.Log2[rateAxis])) // it is positive and finite
	}
	if !g.axes[costAxis].fixed {
		settings.Cost = powerOfTwo(p.Log2[costAxis])
	}
	if !g.axes[epsilonAxis].fixed {
		settings.Epsilon = new(powerOfTwo(p.Log2[epsilonAxis]))
	}
	return settings
}

// powerOfTwo returns 2^x, kept positive and finite.
func powerOfTwo(x float64) float64 {
	const leastExponent, greatestExponent = -1074, 1023
	return math.Exp2(min(max(x, leastExponent), greatestExponent))
}
