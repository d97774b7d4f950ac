package rkhs

import (
	"math"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/enum"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/kernel"
)

// A Change is what one more layer does to a space's functions. Their norms
// change in any case, and so does a fitted model.
type Change int

const (
	// Same keeps the functions, and adds none.
	Same Change = iota
	// GainsConstants adds the constants, and nothing else.
	GainsConstants
	// Grows keeps the functions, and adds more than the constants.
	Grows
	// Replaces loses some functions, and adds others.
	Replaces
)

// String returns same, gains constants, grows or replaces.
func (c Change) String() string {
	return enum.Names[Change]{"same", "gains constants", "grows", "replaces"}.Of(c)
}

// NextLayer says what one more of the kernel's layers does to its space. It
// answers at depth 4 too, although the next kernel cannot be computed.
func (s *Space) NextLayer() (Change, error) {
	affine := len(s.layer) == 2
	switch {
	case affine || s.shiftInvariant() && !s.shape().gaussian():
		if s.Atom().Log == logZero && (s.layer == nil || s.layer[0] != logZero) {
			return GainsConstants, nil
		}
		return Same, nil
	case s.shiftInvariant() || s.layer == nil:
		return Grows, nil
	}
	// A polynomial raises the degree of a dot product, and may skip the old degrees.
	f, err := s.polynomial()
	if err != nil {
		return 0, s.errorf("%w", err).Advise("lower the %v or the %v", diag.Depth, diag.Degree)
	}
	if ratio, _ := f.largestRatio(s.layer.of(f, len(f)), 0); ratio == logInf {
		return Replaces, nil
	}
	return Grows, nil
}

// Plain returns the kernel without layers that is nearest at short distances: the
// base at the effective rate, which is the rate times [kernel.Kernel.Slope]. The
// gap is their largest difference at any distance, with both diagonals at 1.
func (s *Space) Plain() (plain kernel.Kernel, gap float64, err error) {
	if !s.shiftInvariant() {
		return plain, 0, s.errorf("a dot product has no effective rate; use gaussian, l1 or l2")
	}
	plain, err = s.kernel.WithDepth(0)
	if err != nil {
		return kernel.Kernel{}, 0, err
	}
	unit, err := s.kernel.WithRate(1)
	if err != nil {
		return kernel.Kernel{}, 0, err
	}
	plain, err = plain.WithRate(s.kernel.Rate() * s.kernel.Slope())
	diagonal := unit.At(0)
	if err != nil || !number.AllFinite(diagonal, 1/diagonal) {
		return kernel.Kernel{}, 0, s.errorf("its diagonal or its effective rate is beyond float64").
			Advise("lower the %v", diag.Rate).
			Advise("choose a layer whose coefficients sum to 1")
	}
	if s.kernel.Depth() == 0 {
		return plain, 0, nil
	}
	return plain, largestGap(unit), nil
}

// largestGap returns the largest difference of a kernel at rate 1 from its base at
// the effective rate. The difference is smooth in the logarithm x of the distance,
// so it searches ever finer grids of x, each around the last one's best point.
func largestGap(k kernel.Kernel) float64 {
	const (
		firstSpan, lastSpan = 50.0, 1e-6
		pointsEachSide      = 500.0
		shrink              = pointsEachSide / 2
	)
	slope := k.Slope()
	diagonal := k.At(0)
	gapAt := func(x float64) float64 {
		t := math.Exp(x) / slope
		if k.Base() == kernel.L2 {
			t *= t
		}
		return math.Abs(k.At(t)/diagonal - math.Exp(-math.Exp(x)))
	}
	var largest, best float64
	for span := firstSpan; span > lastSpan; span /= shrink {
		centre := best
		for i := -pointsEachSide; i <= pointsEachSide; i++ {
			x := centre + span*i/pointsEachSide
			if gap := gapAt(x); gap > largest {
				largest = gap
				best = x
			}
		}
	}
	return largest
}
