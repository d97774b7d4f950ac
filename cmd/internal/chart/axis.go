package chart

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// An Axis takes its range from the values drawn on it.
type Axis struct {
	Label string
	Scale Scale
}

// A Scale says how values are spaced on an axis.
type Scale int

const (
	// Linear spaces values evenly.
	Linear Scale = iota
	// Log spaces their logarithms evenly, and gives zero a place of its own below
	// the rest. Negative values, or zeros alone, make the axis linear.
	Log
	// Exponent is Log for values that are given as logarithms to base 10, and so
	// may stand for numbers beyond float64.
	Exponent
)

// A ruler maps values to shares of an axis.
type ruler struct {
	scale  Scale
	lo, hi float64 // logarithms, unless the scale is linear
	zero   bool    // a logarithmic scale has a place for zero
}

// A tick is a label at a share of an axis.
type tick struct {
	at    float64
	label string
}

const (
	margin = 0.04 // the share of a range that is left free at each end

	// The shares of a logarithmic axis at which zero lies, and the break after it starts and ends.
	zeroPlace, zeroBreak, zeroRoom = 0.04, 0.09, 0.12
)

// newRuler covers the finite values.
func newRuler(scale Scale, values []float64) ruler {
	values = slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !finite(v) })
	if len(values) == 0 {
		return ruler{hi: 1}
	}
	r := ruler{scale: scale, lo: slices.Min(values), hi: slices.Max(values)}
	if scale == Log && (r.lo < 0 || r.hi == 0) {
		r.scale = Linear
	} else if scale == Log {
		r.zero = r.lo == 0
		positive := slices.DeleteFunc(values, func(v float64) bool { return v == 0 })
		r.lo, r.hi = math.Log10(slices.Min(positive)), math.Log10(r.hi)
	}
	room := margin*r.hi - margin*r.lo
	switch size := max(math.Abs(r.lo), math.Abs(r.hi)); {
	case r.scale != Linear && room <= 1e-12*max(size, 1):
		room = max(0.35, 1e-9*size)
	case size < 1e-300:
		room = 1
	case room <= 1e-13*size: // the values differ by rounding at most
		room = size / 10
	}
	r.lo, r.hi = max(r.lo-room, -math.MaxFloat64), min(r.hi+room, math.MaxFloat64)
	return r
}

// share returns the place of a value, from 0 to 1 if it is in range.
func (r ruler) share(v float64) float64 {
	if r.scale == Log {
		if v == 0 {
			return zeroPlace
		}
		v = math.Log10(v)
	}
	return r.place(v)
}

// place is share for a value in the units of lo and hi.
func (r ruler) place(v float64) float64 {
	share := (v/2 - r.lo/2) / (r.hi/2 - r.lo/2) // halves cannot overflow
	if r.zero {
		return zeroRoom + (1-zeroRoom)*share
	}
	return share
}

// ticks returns a few round values, in rising order.
func (r ruler) ticks() (ticks []tick) {
	if r.zero {
		ticks = []tick{{zeroPlace, "0"}}
	}
	decades := r.hi - r.lo
	switch {
	case r.scale == Linear:
		values, step := roundValues(r.lo, r.hi, 0)
		for _, v := range values {
			ticks = append(ticks, tick{r.place(v), number(v, step)})
		}
	case decades > 2.5:
		powers, _ := roundValues(r.lo, r.hi, 1)
		for _, power := range powers {
			ticks = append(ticks, tick{r.place(power), scientific(1, power)})
		}
	case decades > 0.9 || math.Abs(r.lo) > 300:
		for i := range 4 {
			for _, lead := range []float64{1, 2, 5} {
				power := math.Floor(r.lo) + float64(i)
				if v := power + math.Log10(lead); r.lo <= v && v <= r.hi {
					ticks = append(ticks, tick{r.place(v), scientific(lead, power)})
				}
			}
		}
	default:
		values, step := roundValues(math.Pow(10, r.lo), math.Pow(10, r.hi), 0)
		for _, v := range values {
			ticks = append(ticks, tick{r.place(math.Log10(v)), number(v, step)})
		}
	}
	return ticks
}

// roundValues returns the multiples between lo and hi of a step that is 1, 2 or 5
// times a power of ten, and no less than least.
func roundValues(lo, hi, least float64) (values []float64, step float64) {
	const most = 7
	rough := max(hi/most-lo/most, least)
	unit := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, lead := range []float64{1, 2, 5, 10} {
		if step = lead * unit; step >= rough {
			break
		}
	}
	for i := range most + 1 {
		if v := (math.Ceil(lo/step) + float64(i)) * step; v <= hi {
			values = append(values, v)
		}
	}
	return values, step
}

// number writes v with the digits that tell it from values a step away.
func number(v, step float64) string {
	size := math.Abs(v)
	if size < step/2 || size == 0 {
		return "0"
	}
	last := int(math.Floor(math.Log10(step) + 1e-9))
	if size < 1e7 && size >= 1e-4 {
		return strconv.FormatFloat(v, 'f', min(max(-last, 0), 16), 64)
	}
	first := int(math.Floor(math.Log10(size) + 1e-9))
	lead, power, _ := strings.Cut(strconv.FormatFloat(v, 'e', min(max(first-last, 0), 16), 64), "e")
	exponent, _ := strconv.Atoi(power) // FormatFloat wrote it
	return fmt.Sprintf("%se%d", lead, exponent)
}

// scientific writes lead × 10^power.
func scientific(lead, power float64) string {
	if -4 <= power && power <= 5 {
		return number(lead*math.Pow10(int(power)), math.Pow10(int(power)))
	}
	return fmt.Sprintf("%.0fe%.0f", lead, power)
}

// Span returns n evenly spaced values that cover the given ones with a margin: the
// places at which to evaluate a fit for a [Chart] or a [Field].
func Span(values []float64, n int) []float64 {
	r := newRuler(Linear, values)
	span := make([]float64, n)
	for i := range span {
		share := float64(i) / float64(max(n-1, 1))
		span[i] = (1-share)*r.lo + share*r.hi
	}
	return span
}
