package chart

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
)

// maxSteps is the most steps between ticks that an axis has.
const maxSteps = 7

var roundDigits = []float64{1, 2, 5}

// ticks returns round values at their shares of the axis, in rising order.
func (r axisRange) ticks() []plot.Tick {
	var ticks []plot.Tick
	if r.scale == Linear {
		ticks = linearTicks(r.lo, r.hi)
	} else {
		ticks = logTicks(r.lo, r.hi)
	}
	for i := range ticks {
		ticks[i].Value = r.interpolate(ticks[i].Value)
	}
	if r.hasZero {
		ticks = slices.Insert(ticks, 0, plot.Tick{Value: zeroShare, Label: "0"})
	}
	return ticks
}

// linearTicks returns the multiples of a round step. [plot.DefaultTicks] aims at only three
// labels, takes such steps as 75 to get them, and cannot tell close values apart.
func linearTicks(lo, hi float64) []plot.Tick {
	step := roundStep(lo, hi)
	var ticks []plot.Tick
	for i := range maxSteps + 1 {
		if v := (math.Ceil(lo/step) + float64(i)) * step; v <= hi {
			ticks = append(ticks, plot.Tick{Value: v, Label: formatValue(v, step)})
		}
	}
	return ticks
}

// roundStep returns the least of 1, 2 or 5 times a power of ten that spans a range in maxSteps.
func roundStep(lo, hi float64) float64 {
	least := hi/maxSteps - lo/maxSteps
	unit := math.Pow10(leadingPower(least))
	for _, digit := range roundDigits {
		if digit*unit >= least {
			return digit * unit
		}
	}
	return 10 * unit
}

// logTicks takes and returns logarithms to base 10. Unlike [plot.LogTicks], it labels a
// range within one decade, and one beyond float64.
func logTicks(lo, hi float64) []plot.Tick {
	const (
		narrow, wide = 0.9, 2.5 // decades
		maxExponent  = 300      // that float64 holds safely
	)
	if hi-lo <= narrow && math.Abs(lo) <= maxExponent {
		ticks := linearTicks(math.Pow(10, lo), math.Pow(10, hi))
		for i := range ticks {
			ticks[i].Value = math.Log10(ticks[i].Value)
		}
		return ticks
	}
	digits := roundDigits
	if hi-lo > wide {
		digits = digits[:1]
	}
	stride := max(roundStep(lo, hi), 1)
	var ticks []plot.Tick
	for i := range maxSteps + 2 {
		power := (math.Floor(lo/stride) + float64(i)) * stride
		for _, digit := range digits {
			if v := power + math.Log10(digit); lo <= v && v <= hi {
				ticks = append(ticks, plot.Tick{Value: v, Label: formatPower(digit, power)})
			}
		}
	}
	return ticks
}

// Labels between these powers of ten have no exponent.
const minPlainPower, maxPlainPower = -4, 6

// formatValue writes v with the digits that tell it from values a step away.
func formatValue(v, step float64) string {
	const maxDecimals = 16
	if v == 0 || math.Abs(v) < step/2 {
		return "0"
	}
	first, last := leadingPower(v), leadingPower(step)
	if minPlainPower <= first && first <= maxPlainPower {
		return strconv.FormatFloat(v, 'f', min(max(-last, 0), maxDecimals), 64)
	}
	written := strconv.FormatFloat(v, 'e', min(max(first-last, 0), maxDecimals), 64)
	digits, power, _ := strings.Cut(written, "e")
	exponent, _ := strconv.Atoi(power) // to drop its plus sign and leading zero
	return fmt.Sprintf("%se%d", digits, exponent)
}

// formatPower writes digit × 10^power.
func formatPower(digit, power float64) string {
	if minPlainPower <= power && power < maxPlainPower {
		unit := math.Pow10(int(power))
		return formatValue(digit*unit, unit)
	}
	return fmt.Sprintf("%.0fe%.0f", digit, power)
}

// leadingPower returns the power of ten of x's first digit.
func leadingPower(x float64) int {
	const rounding = 1e-9
	return int(math.Floor(math.Log10(math.Abs(x)) + rounding))
}
