package decimal

import (
	"math"
	"strconv"
)

// Widen returns the value of a float32's shortest decimal, which is what a text
// file would hold: 0.1, where a conversion gives 0.10000000149011612.
func Widen(x float32) float64 {
	const (
		fractionBits = 23
		exponentBias = 127
		fewestDigits = 6 // at most one decimal so short rounds to any float32
		enoughDigits = 9
	)
	wide := float64(x)
	if wide == math.Trunc(wide) && math.Abs(wide) <= 2<<fractionBits {
		return wide
	}
	bits := math.Float32bits(x)
	exponent := int(uint8(bits>>fractionBits)) - exponentBias
	// With so many places, x has fewestDigits digits or one less; 1233/4096 is log10(2).
	places := fewestDigits - 1 - (exponent+1)*1233>>12
	mostPlaces := places + 1 + enoughDigits - fewestDigits
	isPowerOfTwo := bits&(1<<fractionBits-1) == 0 // and so has gaps of two sizes beside it
	if places < 0 || mostPlaces > largestExactTens || isPowerOfTwo {
		return widenSlowly(wide)
	}
	halfGap := float64(math.Float32frombits(bits&(0xff<<fractionBits))) / (2 << fractionBits)
	for _, scale := range powersOfTen[places : mostPlaces+1] {
		digits := math.RoundToEven(wide * scale)
		if math.Abs(digits-wide*scale) < halfGap*scale {
			return digits / scale
		}
	}
	return widenSlowly(wide)
}

func widenSlowly(wide float64) float64 {
	var buffer [32]byte
	short, _ := strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], wide, 'e', -1, 32)), 64)
	return short
}
