package smo

import "math"

// Repair brings the sum of b to the target, within the bounds. It spreads the
// change over the free variables, which the solver must move anyway. Then it
// takes whole variables, one at a time: first towards 0, and last away from it.
func Repair(b, lower, upper []float64, target float64) {
	const negligible = 1e-13 // of the sum of the sizes
	lack := target
	size := math.Abs(target)
	for _, v := range b {
		lack -= v
		size += math.Abs(v)
	}
	if math.Abs(lack) <= negligible*size {
		return
	}
	bound := upper
	if lack < 0 {
		bound = lower
	}
	isFree := func(i int) bool { return b[i] != 0 && b[i] > lower[i] && b[i] < upper[i] }
	movesTowardsZero := func(i int) bool { return b[i]*lack < 0 }
	// limit is how far a variable may move: to its bound, or to 0 if that is on its way.
	limit := func(i int) float64 {
		if movesTowardsZero(i) {
			return 0
		}
		return bound[i]
	}

	var room float64
	for i := range b {
		if isFree(i) {
			room += limit(i) - b[i]
		}
	}
	if room != 0 {
		share := lack / room
		for i := range b {
			if isFree(i) {
				b[i] = clamp(b[i]+min(share, 1)*(limit(i)-b[i]), lower[i], upper[i])
			}
		}
		if share <= 1 {
			return
		}
		lack -= room
	}

	for _, onlyTowardsZero := range []bool{true, false} {
		for i := range b {
			if onlyTowardsZero && !movesTowardsZero(i) {
				continue
			}
			to := limit(i)
			if math.Abs(to-b[i]) >= math.Abs(lack) {
				b[i] = clamp(b[i]+lack, lower[i], upper[i])
				return
			}
			lack -= to - b[i]
			b[i] = to
		}
	}
}

func clamp(v, lower, upper float64) float64 { return min(max(v, lower), upper) }
