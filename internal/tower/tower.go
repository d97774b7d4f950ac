// Package tower holds the constants of the exponential layers. With e_0(t) = t and
// e_{n+1}(t) = exp(e_n(t)), layer n maps a kernel's value N to exp(c_n (N - 1)),
// where c_n = e_n(1).
package tower

import "math"

// Height is the number of layers whose constants a float64 holds.
const Height = 4

var constants = [Height]float64{1, math.E, 15.154262241479264, 3814279.1047602206}

// Constants returns c_0, ..., c_{depth-1}, which must not be changed.
func Constants(depth int) []float64 { return constants[:depth:depth] }

// Layered is what [LogDivisor] asks of a kernel.Kernel.
type Layered interface {
	Depth() int
	Layer() []float64
}

// LogDivisor returns log c_n for a kernel of n exponential layers, and 0 for any other.
// The paper's tower e_n is exp(LogDivisor) times the kernel, whose diagonal is 1.
func LogDivisor(k Layered) float64 {
	if k.Depth() == 0 || k.Layer() != nil {
		return 0
	}
	return constants[k.Depth()-1]
}
