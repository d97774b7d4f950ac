package fit

// roundingSlack is the relative error allowed in comparing a number with its bound.
const roundingSlack = 1e-12

// clip brings b within the bounds, in place. If those have grown by the given
// factor, a variable that was at its bound follows it, as it most likely still is.
func clip(b, lower, upper []float64, growth float64) {
	for i, v := range b {
		grown := v * growth * (1 + roundingSlack)
		if growth > 1 && (grown >= upper[i] || grown <= lower[i]) {
			v = grown
		}
		b[i] = min(max(v, lower[i]), upper[i])
	}
}
