package rkhs

import (
	"math"

	"github.com/kernwright/kernwright/internal/enum"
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
	case affine || s.distance() && !s.shape().gaussian():
		if s.Atom().Log == logZero && (s.layer == nil || s.layer[0] != logZero) {
			return GainsConstants, nil
		}
		return Same, nil
	case s.distance() || s.layer == nil:
		return Grows, nil
	}
	// A polynomial raises the degree of a dot product, and may skip the old degrees.
	f, err := s.polynomial()
	if err != nil {
		return 0, s.errorf("%w; lower the depth or the degree", err)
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
	if !s.distance() {
		return plain, 0, s.errorf("a dot product has no effective rate; use gaussian, l1 or l2")
	}
	slope := s.kernel.Slope()
	if plain, err = s.kernel.WithDepth(0); err == nil {
		plain, err = plain.WithRate(s.kernel.Rate() * slope)
	}
	unit, errUnit := s.kernel.WithRate(1)
	diagonal := unit.At(0)
	if err != nil || errUnit != nil || !finite(1/diagonal+diagonal) {
		return kernel.Kernel{}, 0, s.errorf("its diagonal or its effective rate is beyond float64; lower the rate, or choose a layer whose coefficients sum to 1")
	}
	if s.kernel.Depth() == 0 {
		return plain, 0, nil
	}
	// The gap is smooth in the logarithm of the distance, and tends to the floor.
	gapAt := func(x float64) float64 {
		t := math.Exp(x) / slope
		if unit.Base() == kernel.L2 {
			t *= t
		}
		return math.Abs(unit.At(t)/diagonal - math.Exp(-math.Exp(x)))
	}
	var at float64
	for span := 50.0; span > 1e-6; span /= 250 {
		centre := at
		for i := -500.0; i <= 500; i++ {
			if x := centre + span*i/500; gapAt(x) > gap {
				at, gap = x, gapAt(x)
			}
		}
	}
	return plain, gap, nil
}
