// Package number holds what several packages ask of a float64.
package number

import "math"

// Finite reports whether x is neither NaN nor infinite.
func Finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// AllFinite reports whether every value is [Finite].
func AllFinite(values ...float64) bool {
	for _, v := range values {
		if !Finite(v) {
			return false
		}
	}
	return true
}
