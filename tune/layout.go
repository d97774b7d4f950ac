package tune

import (
	"math"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/learn/fit"
	"github.com/kernwright/kernwright/kernel"
)

// A layout is how an axis without a range is searched, in powers of two about its centre.
type layout struct {
	values Range
	limits *Range // how far later rounds may go; nil if the axis does not adapt
}

var (
	adaptiveLayouts = [axisCount]layout{
		rateAxis:    {values: Range{Low: -4, High: 2, Step: 2}, limits: &Range{Low: -16, High: 12}},
		costAxis:    {values: Range{Low: -2, High: 2, Step: 2}, limits: &Range{Low: -12, High: 14}},
		epsilonAxis: {limits: &Range{Low: -8, High: 4}},
	}
	// Shards cannot adapt, as none knows the others' scores.
	wideLayouts = [axisCount]layout{
		rateAxis:    {values: Range{Low: -8, High: 4, Step: 1}},
		costAxis:    {values: Range{Low: -4, High: 8, Step: 2}},
		epsilonAxis: {values: Range{Low: -3, High: 0, Step: 3}},
	}
	// Beside a user's range nothing adapts, so that shards search the same cells.
	layoutsBesideRange = [axisCount]layout{
		rateAxis: {values: Range{Low: -6, High: 2, Step: 1}},
		costAxis: {values: Range{Low: -4, High: 4, Step: 2}},
	}
)

// costCentre is the power of two about which costs are searched, as a multiple of the default cost.
const costCentre = 2

// makeGrids makes a grid for each depth and base, in that order.
func (s *search) makeGrids(layouts [axisCount]layout) error {
	if s.settings.hasRange() {
		layouts = layoutsBesideRange
	}
	cost, err := s.makeCostAxis(layouts[costAxis])
	if err != nil {
		return err
	}
	epsilon, err := s.makeEpsilonAxis(layouts[epsilonAxis])
	if err != nil {
		return err
	}
	s.grids = nil
	for _, depth := range s.settings.depths() {
		for i, base := range s.bases() {
			k, err := base.WithDepth(depth)
			if err != nil {
				continue // one of the default depths, which this base does not allow
			}
			if s.settings.Log2Rate == nil && !s.problem.Settings.Plain {
				k = s.problem.WithOffset(k)
			}
			rate, err := s.makeRateAxis(k, layouts[rateAxis])
			if err != nil {
				return err
			}
			s.grids = append(s.grids, grid{base: i, kernel: k, axes: [axisCount]axis{rate, cost, epsilon}})
		}
	}
	return nil
}

func (s Settings) hasRange() bool {
	return s.Log2Rate != nil || s.Log2Cost != nil || s.Log2Epsilon != nil
}

func (s Settings) depths() []int {
	switch {
	case s.Depths != nil:
		return slices.Compact(slices.Sorted(slices.Values(s.Depths)))
	case s.SVM.Kernel.Depth() > 0:
		return []int{s.SVM.Kernel.Depth()}
	default:
		return []int{0, 1, 2, 3}
	}
}

func (s *search) makeCostAxis(l layout) (axis, error) {
	given := s.settings.Log2Cost
	hasCost := trialOf(s.settings.SVM).HasCost(s.problem.Task)
	switch {
	case given != nil && !hasCost:
		return axis{}, diag.Errorf("with nu, only a regression has a cost").
			At(s.problem.Place()).
			Advise("drop %v", diag.Log2Cost)
	case given != nil:
		return rangeAxis(*given), nil
	case !hasCost || s.settings.SVM.Cost != 0:
		return fixedAxis(), nil
	default:
		return l.axisAbout(costCentre + math.Round(math.Log2(s.problem.DefaultCost()))), nil
	}
}

// makeEpsilonAxis centres the epsilons on training's default for a standardised target.
func (s *search) makeEpsilonAxis(l layout) (axis, error) {
	p, given := s.problem, s.settings.Log2Epsilon
	if !trialOf(s.settings.SVM).HasEpsilon(p.Task) {
		if given != nil {
			return axis{}, diag.Errorf("only a regression without nu has an epsilon").
				At(p.Place()).
				Advise("drop %v", diag.Log2Epsilon)
		}
		return fixedAxis(), nil
	}
	scaler, err := p.FitScaler(nil, data.AutoScale)
	switch {
	case err != nil:
		return axis{}, err
	case given != nil:
		return rangeAxis(*given), nil
	case s.settings.SVM.Epsilon != nil || s.settings.hasRange():
		return fixedAxis(), nil
	default:
		return l.axisAbout(math.Round(math.Log2(fit.DefaultEpsilon * scaler.Spread))), nil
	}
}

// makeRateAxis centres the rates on training's own choice, which allows for the
// rows' typical distance and the depth's slope.
func (s *search) makeRateAxis(k kernel.Kernel, l layout) (axis, error) {
	if given := s.settings.Log2Rate; given != nil {
		return rangeAxis(*given), nil
	}
	if k.Rate() != 0 {
		return fixedAxis(), nil
	}
	rated, err := s.problem.Rated(k)
	if err != nil {
		return axis{}, err
	}
	log2Rate := math.Log2(rated.Rate())
	centre := math.Round(log2Rate)
	switch {
	case k.Base().ShiftInvariant():
		return l.axisAbout(centre), nil
	case k.Depth() > 0: // above training's choice, the layers soon overflow
		return l.upToCentre().axisAbout(math.Floor(log2Rate)), nil
	case k.Base() != kernel.Sigmoid && k.Offset() == 0: // the rate only multiplies the kernel, as the cost does
		return rangeAxis(Range{Low: centre, High: centre}), nil
	default:
		return l.axisAbout(centre), nil
	}
}

func fixedAxis() axis { return axis{values: []float64{0}, fixed: true} }

// rangeAxis returns the axis that is searched in full over r.
func rangeAxis(r Range) axis {
	values := r.values()
	return axis{values: values, centre: r.Low, low: values[0], high: values[len(values)-1]}
}

func (l layout) axisAbout(centre float64) axis {
	a := rangeAxis(Range{Low: centre + l.values.Low, High: centre + l.values.High, Step: l.values.Step})
	a.centre = centre
	if l.limits != nil {
		a.adapts = true
		a.low, a.high = centre+l.limits.Low, centre+l.limits.High
	}
	return a
}

// upToCentre returns l without the part above its centre.
func (l layout) upToCentre() layout {
	l.values.High = 0
	if l.limits != nil {
		l.limits = &Range{Low: l.limits.Low}
	}
	return l
}
