package encode

import (
	"cmp"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/number"
)

// A weighted is a cell's number, with the weight of its row.
type weighted struct{ value, weight float64 }

// weightOf returns the weight of a row. Where there are no weights, it is 1.
func weightOf(weights []float64, row int) float64 {
	if weights == nil {
		return 1
	}
	return weights[row]
}

// A summary holds running statistics, by Welford's updates.
type summary struct {
	weight    float64
	mean      float64
	squares   float64 // of the deviations from the mean
	low, high float64
	// hasWild is set if the column has wild cells, which the statistics leave out.
	hasWild bool
}

func summarise(cells []weighted) summary {
	var s summary
	for _, c := range cells {
		s.add(c.value, c.weight)
	}
	return s
}

func (s *summary) add(x, weight float64) {
	if weight == 0 {
		return
	}
	if s.weight == 0 {
		*s = summary{weight: weight, mean: x, low: x, high: x}
		return
	}
	s.weight += weight
	deviation := x - s.mean
	s.mean += deviation * weight / s.weight
	s.squares += deviation * (x - s.mean) * weight
	s.low, s.high = min(s.low, x), max(s.high, x)
}

func (s summary) variance() float64 {
	if s.weight == 0 {
		return 0
	}
	return s.squares / s.weight
}

func (s summary) standardDeviation() float64 { return math.Sqrt(s.variance()) }

// constant reports whether the numbers differ at most by rounding, as 0.3 differs
// from 0.1 + 0.2 and from its nearest float32, and 0 from 0.1 + 0.2 - 0.3. Whole numbers are taken to be exact.
func (s summary) constant() bool {
	const roundingError = 1e-13 // relative; some hundreds of operations
	if s.low == math.Trunc(s.low) && s.high == math.Trunc(s.high) {
		return s.low == s.high
	}
	if isRoundedZero(s.low) && isRoundedZero(s.high) {
		return true
	}
	return s.high-s.low <= roundingError*math.Abs(s.high) || isFloat32Of(s.low, s.high) || isFloat32Of(s.high, s.low)
}

// surelyVaries reports whether no further numbers could make the summary constant.
func (s summary) surelyVaries() bool {
	const beyondFloat32 = 1e-6 // relative
	return s.high-s.low > max(beyondFloat32*math.Abs(s.high), 2*largestRoundedZero)
}

const largestRoundedZero = 1e-12

// isRoundedZero reports whether x is what is left when nearly equal numbers are subtracted.
// That is tiny and has few significant bits, while a measurement in tiny units has many.
func isRoundedZero(x float64) bool {
	const bits = 8
	fraction, _ := math.Frexp(x)
	return math.Abs(x) < largestRoundedZero && math.Mod(math.Ldexp(fraction, bits), 1) == 0
}

func isFloat32Of(rounded, x float64) bool { return rounded == float64(float32(x)) }

// A few cells are wild if they lie far beyond all the others, and would hold most
// of the variance. A heavy tail is not wild, as its gaps are in proportion to its reach.
const (
	wildGap        = 4  // times as far from the median as any other cell, at the least
	wildDeviations = 10 // standard deviations of the other cells

	// Wild cells have at most this share of the weight,
	wildWeightShare = 0.1
	// and this share of the weight of the other cells that are off the median, so
	// that the few numbers in a column of zeros are not wild.
	wildOffMedianShare = 1.0 / 3
	// They have a few different values, or this share of all: more make a cluster of their own.
	fewWildValues  = 5
	wildValueShare = 0.02

	// These limits imply a kurtosis above 8, so most columns need no sorting.
	tameKurtosis = 6
)

// withoutWild returns the summary of the cells that are not wild, given that of
// them all. It overwrites the cells.
func (s summary) withoutWild(cells []weighted) summary {
	if s.constant() || s.hasLightTails(cells) {
		return s
	}
	values := mergeEqual(cells)
	median := medianOf(values, s.weight)
	distance := func(c weighted) float64 { return math.Abs(c.value - median.value) }
	slices.SortStableFunc(values, func(a, b weighted) int { return cmp.Compare(distance(a), distance(b)) })

	// Go outwards from the median, to the first gap beyond which all is wild.
	mostWild := max(fewWildValues, int(wildValueShare*float64(len(values))))
	first := max(len(values)-mostWild, 1)
	inner := summarise(values[:first])
	for at := first; at < len(values); at++ {
		farthest, typical := distance(values[at-1]), distance(values[at/2])
		isGap := distance(values[at]) > gapBeyond(farthest, typical)*farthest
		if isGap && inner.isSwampedBy(values[at:], median.weight) {
			inner.hasWild = true
			return inner
		}
		inner.add(values[at].value, values[at].weight)
	}
	return s
}

// gapBeyond returns how many times as far as the farthest of some cells a wild one must be. In a heavy
// tail, the ratios of successive distances grow with the ratio of the farthest to a typical one.
func gapBeyond(farthest, typical float64) float64 {
	if typical == 0 {
		return wildGap
	}
	return max(wildGap, math.Sqrt(farthest/typical))
}

func (s summary) hasLightTails(cells []weighted) bool {
	spread := s.standardDeviation()
	var kurtosis float64
	for _, c := range cells {
		z := (c.value - s.mean) / spread
		kurtosis += z * z * z * z * c.weight / s.weight
	}
	return number.Finite(spread) && kurtosis < tameKurtosis
}

// isSwampedBy reports whether some cells beyond those of s, nearest first, are few
// and far enough to be wild.
func (s summary) isSwampedBy(outer []weighted, weightAtMedian float64) bool {
	var weight, squares float64
	for _, c := range outer {
		deviation := c.value - s.mean
		weight += c.weight
		squares += c.weight * deviation * deviation
	}
	few := weight <= wildWeightShare*(s.weight+weight) && weight <= wildOffMedianShare*(s.weight-weightAtMedian)
	far := math.Abs(outer[0].value-s.mean) > wildDeviations*s.standardDeviation()
	return few && far && squares > s.squares && !s.constant()
}

// mergeEqual sorts the cells, and leaves one for each value that has any weight.
func mergeEqual(cells []weighted) []weighted {
	slices.SortFunc(cells, func(a, b weighted) int { return cmp.Compare(a.value, b.value) })
	merged := cells[:0]
	for _, c := range cells {
		last := len(merged) - 1
		if last >= 0 && merged[last].value == c.value {
			merged[last].weight += c.weight
		} else if c.weight > 0 {
			merged = append(merged, c)
		}
	}
	return merged
}

func medianOf(sorted []weighted, totalWeight float64) weighted {
	below := 0.0
	for _, c := range sorted {
		below += c.weight
		if below >= totalWeight/2 {
			return c
		}
	}
	return sorted[len(sorted)-1]
}
