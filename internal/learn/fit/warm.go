package fit

import "math"

// clip brings b within the bounds, in place. If those have grown by the given
// factor, a variable that was at its bound follows it, as it most likely still is.
func clip(b, lower, upper []float64, growth float64) []float64 {
	for i, v := range b {
		if grown := v * growth * (1 + 1e-12); growth > 1 && (grown >= upper[i] || grown <= lower[i]) {
			v = grown
		}
		b[i] = min(max(v, lower[i]), upper[i])
	}
	return b
}

// repair brings the sum of b to the target, within the bounds. It spreads the
// change over the free variables, which the solver must move anyway. Then it
// takes whole variables, one at a time: first towards 0, and last away from it.
func repair(b, lower, upper []float64, target float64) {
	lack, mass := target, math.Abs(target)
	for _, v := range b {
		lack, mass = lack-v, mass+math.Abs(v)
	}
	if math.Abs(lack) <= 1e-13*mass {
		return
	}
	bound := upper
	if lack < 0 {
		bound = lower
	}
	free := func(i int) bool { return b[i] != 0 && b[i] > lower[i] && b[i] < upper[i] }
	// A variable stops at 0 if that is on its way.
	stop := func(i int) float64 {
		if b[i]*lack < 0 {
			return 0
		}
		return bound[i]
	}

	var room float64
	for i := range b {
		if free(i) {
			room += stop(i) - b[i]
		}
	}
	if share := lack / room; room != 0 {
		for i := range b {
			if free(i) {
				b[i] = min(max(b[i]+min(share, 1)*(stop(i)-b[i]), lower[i]), upper[i])
			}
		}
		if lack -= room; share <= 1 {
			return
		}
	}
	for _, towardsZero := range []bool{true, false} {
		for i := range b {
			if towardsZero && b[i]*lack >= 0 {
				continue
			}
			to := stop(i)
			if math.Abs(to-b[i]) >= math.Abs(lack) {
				b[i] = min(max(b[i]+lack, lower[i]), upper[i])
				return
			}
			b[i], lack = to, lack-(to-b[i])
		}
	}
}
