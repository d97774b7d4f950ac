package decimal

import (
	"math"
	"strconv"
)

// Widen returns the value of a float32's shortest decimal, which is what a text
// file would hold: 0.1, where a conversion gives 0.10000000149011612.
//
// The numbers that round to x span one gap between float32s. Of the finest decimals that are
// further apart than that, at most one lies in the span. If none does, one more place is enough.
func Widen(x float32) float64 {
	const (
		fractionBits = 23
		exponentBias = 127
		exponentMask = 0xff << fractionBits
	)
	wide := float64(x)
	bits := math.Float32bits(x)
	gapExponent := int(bits&exponentMask>>fractionBits) - exponentBias - fractionBits
	places := -gapExponent * 1233 >> 12           // 1233/4096 is log10(2)
	isPowerOfTwo := bits&(1<<fractionBits-1) == 0 // and so has gaps of two sizes beside it
	if places < 0 || places >= largestExactTens || isPowerOfTwo {
		return widenSlowly(wide)
	}
	halfGap := float64(math.Float32frombits(bits&exponentMask)) / (2 << fractionBits)
	scale := powersOfTen[places]
	miss := math.Abs(math.RoundToEven(wide*scale) - wide*scale)
	// A sign bit adds the place, as a branch would be mispredicted for every other number.
	scale = powersOfTen[places+1-int(math.Float64bits(miss-halfGap*scale)>>63)]
	return math.RoundToEven(wide*scale) / scale
}

func widenSlowly(wide float64) float64 {
	const largestDenseInteger = 1 << 24
	if wide == math.Trunc(wide) && math.Abs(wide) <= largestDenseInteger {
		return wide
	}
	var buffer [32]byte
	short, _ := strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], wide, 'e', -1, 32)), 64)
	return short
}
