package linear

import (
	"math"

	"github.com/kernwright/kernwright/internal/engine/rows"
)

// A variable is one b of the dual, beside all that a step in it reads.
type variable struct {
	row             rows.Row
	y, lower, upper float64
	b               float64
	r               float64 // the residual y - w.x - bias, when it was last found
	index           int32   // in the problem
	side            uint8
	inHessian       bool

	alongMean float64 // x.mean
	spread    float64 // |x - mean|^2
}

// gains returns what raising b would gain, and what lowering it would, at the residual r.
// A way that a bound bars gains -Inf.
func (v *variable) gains(r, epsilon float64) (rising, falling float64) {
	rising, falling = r-epsilon, -r-epsilon
	if v.b > 0 {
		falling = -rising
	} else if v.b < 0 {
		rising = -falling
	}
	if v.b >= v.upper {
		rising = math.Inf(-1)
	}
	if v.b <= v.lower {
		falling = math.Inf(-1)
	}
	return rising, falling
}

// violation is the larger gain. Below 0, it tells how far the residual is from moving b.
func (v *variable) violation(r, epsilon float64) float64 {
	rising, falling := v.gains(r, epsilon)
	if rising > falling {
		return rising
	}
	return falling
}

// nearest returns the b within the bounds that minimises (b - z)^2 / 2 + threshold |b|.
func (v *variable) nearest(z, threshold float64) float64 {
	switch {
	case z-threshold >= v.upper:
		return v.upper
	case z+threshold <= v.lower:
		return v.lower
	case z > threshold:
		return z - threshold
	case z < -threshold:
		return z + threshold
	}
	return 0
}

// isFree reports whether a value of b is off its bounds, and off the kink at 0.
func (v *variable) isFree(b float64) bool { return b != 0 && b > v.lower && b < v.upper }

// span is the length of b's range.
func (v *variable) span() float64 { return v.upper - v.lower }
