package rkhs

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/kernel"
)

// Atom returns the constant term of the kernel. Over a distance that is its
// floor, the value far away, and the mass of its spectrum at frequency 0. The
// space holds the constant functions unless it is 0.
func (s *Space) Atom() Number { return Number{Log: s.coefficients(1)[0] + s.logScale} }

// Diagonal returns the value at distance 0 of a kernel of a distance.
func (s *Space) Diagonal() Number { return Number{Log: math.Log(s.kernel.At(0)) + s.logRawFactor()} }

// Density returns the spectral density u of a kernel of a distance, in
//
//	K(x, y) = atom + integral exp(i (x-y).xi) u(xi) dxi.
//
// A frequency with fewer coordinates than the dimension is padded with zeros.
func (s *Space) Density(xi ...float64) (Number, error) {
	if len(xi) > s.settings.Dim || !number.AllFinite(xi...) {
		return Number{}, s.errorf("a frequency must be at most %d finite numbers, not %v", s.settings.Dim, xi)
	}
	shape := s.shape()
	logZ := 2 * math.Log(floats.Norm(xi, 2))
	term := func(logRate float64) float64 { return shape.at(logRate, logZ) }
	if shape.base == kernel.L1 {
		logs := make([]float64, len(xi))
		for j, x := range xi {
			logs[j] = math.Log(math.Abs(x))
		}
		term = func(logRate float64) float64 {
			density := shape.peak(logRate)
			for _, x := range logs {
				density -= softplus(2 * (x - logRate))
			}
			return density
		}
	}
	density, err := s.mix(term)
	if err != nil {
		return Number{}, s.errorf("%w", err)
	}
	return Number{Log: density}, nil
}

// DecadesOfFall returns the powers of ten between which the density of a kernel of a
// distance falls: it is still flat at the frequency 10^from, and has fallen by 10^to.
func (s *Space) DecadesOfFall() (from, to int) {
	const farthest = 300 // decades, within the range of a float64
	low := math.Log10(s.kernel.Rate())
	high := low + math.Log10(s.kernel.Slope())
	if math.IsNaN(high) { // the layers overflow
		high = low
	}
	if s.kernel.Base() == kernel.Gaussian {
		low /= 2
		high = (high + math.Log10(float64(s.settings.Dim))) / 2
	}
	from = int(max(math.Floor(min(low, farthest))-1, -farthest))
	to = int(min(math.Ceil(max(high, -farthest))+1, farthest))
	return from, to
}

// A shape is a base's spectral density as a function of z = |xi|^2:
//
//	gaussian  peak exp(-z/width)
//	l1, l2    peak (1 + z/width)^-power
//
// For l1, which is not radial, that holds on the diagonal. Its methods take and
// return logarithms.
type shape struct {
	base       kernel.Base
	dim, power float64
}

func (s *Space) shape() shape {
	base := s.kernel.Base()
	d := float64(s.settings.Dim)
	switch {
	case base == kernel.Gaussian:
		return shape{base: base, dim: d}
	case base == kernel.L1 && d > 1: // in one dimension it is l2
		return shape{base: base, dim: d, power: d}
	}
	return shape{base: kernel.L2, dim: d, power: (d + 1) / 2}
}

func (h shape) gaussian() bool { return h.base == kernel.Gaussian }

func (h shape) peak(logRate float64) float64 {
	logPi := math.Log(math.Pi)
	switch h.base {
	case kernel.Gaussian:
		return -h.dim / 2 * (logPi + h.width(logRate))
	case kernel.L1:
		return -h.dim * (logPi + logRate)
	default:
		return logGamma(h.power) - h.power*logPi - h.dim*logRate
	}
}

func (h shape) width(logRate float64) float64 {
	switch h.base {
	case kernel.Gaussian:
		return 2*math.Ln2 + logRate
	case kernel.L1:
		return math.Log(h.dim) + 2*logRate
	default:
		return 2 * logRate
	}
}

func (h shape) at(logRate, logZ float64) float64 {
	if h.gaussian() {
		return h.peak(logRate) - math.Exp(logZ-h.width(logRate))
	}
	return h.peak(logRate) - h.power*softplus(logZ-h.width(logRate))
}

// tailOrder returns the power of the rate to which the far tail of l1 or l2 is proportional.
func (h shape) tailOrder() int { return int(2*h.power - h.dim) }

// profile returns the logarithm of the kernel's density where its shape holds.
func (s *Space) profile(logZ float64) (float64, error) {
	shape := s.shape()
	return s.mix(func(logRate float64) float64 { return shape.at(logRate, logZ) })
}
