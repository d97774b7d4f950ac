package auto

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/projection"
)

// numberInputs are the ramps on one number. They all level off past the range of the
// training rows, so that no cell can carry a row far from the others.
type numberInputs struct {
	// whole spans that range, and its weight standardises the number.
	whole weightedInput
	// steps lie between its quantiles.
	steps []step
	// thresholds are steep, and lie where a tree splits it.
	thresholds []weightedInput
	// skewed says that the number's ranks tell another story than its values.
	skewed bool
}

// A step is a ramp between neighbouring quantiles. The ramps times byValue add up to the
// standardised number, and times byRank to its standardised rank.
type step struct {
	input           int
	byValue, byRank float64
}

// addNumber adds a column of numbers, booleans or dates. A second feature is the indicator of its gaps.
func (b *basis) addNumber(c *column, from data.Input, features []int, mostRamps int) {
	if from.Gap != 0 {
		b.addIndicator(c, features[1], []float64{0, from.Gap})
	}
	values := b.values(features[0])
	slices.Sort(values)
	distinct := slices.Compact(slices.Clone(values))
	if len(distinct) <= 2 {
		b.addIndicator(c, features[0], distinct)
		return
	}
	knots := distinct
	if len(distinct) > mostRamps+1 {
		knots = quantiles(values, mostRamps)
	}
	c.number = b.addRamps(features[0], values, knots)
	if from.Kind == "date" {
		b.addCycles(c, features[0], from.Scaler, distinct)
	}
}

// addIndicator adds a feature of two values, which lie as far apart as those of a fair coin once standardised.
func (b *basis) addIndicator(c *column, feature int, values []float64) {
	const distance = 2
	low, high := slices.Min(values), slices.Max(values)
	if high > low {
		c.blocks = append(c.blocks, []weightedInput{{input: b.addRamp(feature, low, high), weight: distance}})
	}
}

// addList adds features that the encoding has scaled as one.
func (b *basis) addList(c *column, features []int) {
	var block []weightedInput
	for _, feature := range features {
		in := input{kind: featureInput, unit: projection.Unit{Feature: feature}}
		block = append(block, weightedInput{input: b.add(in), weight: 1})
	}
	c.blocks = append(c.blocks, block)
}

// quantiles returns the distinct values that cut sorted ones into so many parts, ends included.
func quantiles(sorted []float64, parts int) []float64 {
	knots := make([]float64, parts+1)
	for i := range knots {
		knots[i] = sorted[i*(len(sorted)-1)/parts]
	}
	return slices.Compact(knots)
}

func (b *basis) addRamp(feature int, low, high float64) int {
	slope := 1 / (high - low)
	return b.add(input{kind: rampInput, unit: projection.Unit{Feature: feature, Slope: slope, Offset: -low * slope}})
}

func (b *basis) addRamps(feature int, sorted, knots []float64) *numberInputs {
	const leastCorrelation = 0.95     // of the ranks with the values, in a column that is not skewed
	rank := func(x float64) float64 { // the middle one among ties
		below := sort.SearchFloat64s(sorted, x)
		upTo := sort.SearchFloat64s(sorted, math.Nextafter(x, math.Inf(1)))
		return float64(below+upTo) / 2
	}
	ranks := make([]float64, len(sorted))
	for i, x := range sorted {
		ranks[i] = rank(x)
	}
	spread := stat.StdDev(sorted, nil)
	rankSpread := stat.StdDev(ranks, nil)

	low, high := knots[0], knots[len(knots)-1]
	n := &numberInputs{
		whole:  weightedInput{input: b.addRamp(feature, low, high), weight: (high - low) / spread},
		skewed: stat.Correlation(sorted, ranks, nil) < leastCorrelation,
	}
	for i, from := range knots[:len(knots)-1] {
		to := knots[i+1]
		n.steps = append(n.steps, step{
			input:   b.addRamp(feature, from, to),
			byValue: (to - from) / spread,
			byRank:  (rank(to) - rank(from)) / rankSpread,
		})
	}
	return n
}

// A cycle of the calendar, with the harmonics that resolve it. Three tell all the weekdays apart.
var cycles = []struct {
	days      float64
	harmonics int
}{{days: 1, harmonics: 3}, {days: 7, harmonics: 3}, {days: 365.2425, harmonics: 2}}

// addCycles puts a date on the circles of the day, the week and the year, as far as the rows vary on them.
func (b *basis) addCycles(c *column, feature int, scaler data.Scaler, distinct []float64) {
	const leastSpread = 0.1 // of a wave that is more than rounding, or a short arc
	for _, cycle := range cycles {
		var block []weightedInput
		for harmonic := 1; harmonic <= cycle.harmonics; harmonic++ {
			frequency := 2 * math.Pi * float64(harmonic) / cycle.days
			for _, phase := range []float64{0, -math.Pi / 2} {
				offset := math.Mod(frequency*scaler.Center+phase, 2*math.Pi)
				wave := projection.Unit{Feature: feature, Slope: frequency * scaler.Spread, Offset: offset}
				values := make([]float64, len(distinct))
				for i, x := range distinct {
					values[i] = wave.Wave(x)
				}
				if stat.StdDev(values, nil) > leastSpread {
					in := input{kind: waveInput, unit: wave}
					block = append(block, weightedInput{input: b.add(in), weight: 1 / float64(harmonic)})
				}
			}
		}
		if block != nil {
			c.blocks = append(c.blocks, block)
		}
	}
}
