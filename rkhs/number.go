package rkhs

import (
	"fmt"
	"math"
	"strconv"
)

// A Number is a value from 0 to +Inf, held as its natural logarithm: in a few
// hundred dimensions, densities and constants leave the range of a float64.
type Number struct{ Log float64 }

// Float64 returns the value, which may overflow to +Inf or underflow to 0.
func (n Number) Float64() float64 { return math.Exp(n.Log) }

// String returns the value to six digits, as in 5.20439e+1465. Where the logarithm
// is too large to hold those, it gives six of the exponent, as in 10^-1.08574e+19.
func (n Number) String() string {
	const largestLog = 700 // of a float64, with room to spare
	if !(math.Abs(n.Log) > largestLog) || math.IsInf(n.Log, 0) {
		return strconv.FormatFloat(n.Float64(), 'g', 6, 64)
	}
	decades := n.Log / math.Ln10
	if math.Abs(decades) >= 1e9 {
		return fmt.Sprintf("10^%.6g", decades)
	}
	exponent := math.Floor(decades + 2e-7) // so that the digits do not round up to 10
	return fmt.Sprintf("%.6ge%+.0f", math.Pow(10, decades-exponent), exponent)
}

// The logarithms of 0 and of +Inf.
var logZero, logInf = math.Inf(-1), math.Inf(1)

// negligible is the logarithm of a share of a sum that rounding would lose.
const negligible = -45

// logSum returns the logarithm of a sum, from those of its terms.
func logSum(terms ...float64) float64 {
	top := logZero
	for _, t := range terms {
		if t > top || math.IsNaN(t) {
			top = t
		}
	}
	if math.IsInf(top, 0) {
		return top
	}
	var sum float64
	for _, t := range terms {
		if t-top > negligible {
			sum += math.Exp(t - top)
		}
	}
	return top + math.Log(sum)
}

// logRatio returns log(a/b) from the logarithms of a and b, with 0/0 = 0.
func logRatio(a, b float64) float64 {
	if a == logZero {
		return logZero
	}
	return a - b
}

// softplus returns log(1 + e^x).
func softplus(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }

func logGamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return y
}

func logFactorial(k int) float64 { return logGamma(float64(k) + 1) }

// exceeds reports whether one logarithm is above another by more than rounding,
// so that three times a rate of 0.1 is a rate of 0.3.
func exceeds(a, b float64) bool {
	return a-b == logInf || a-b > 1e-14*max(1, math.Abs(a))
}
