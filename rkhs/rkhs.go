// Package rkhs answers questions about a kernel's reproducing kernel Hilbert
// space: which functions it holds, at what norm, and what a layer changes (Huang,
// Lu and Zhang, "Hierarchical Kernels in Deep Kernel Learning", JMLR 24, 2023).
//
// Every kernel here is a power series with no negative coefficient. Over a
// distance its variable is the base kernel, which makes it a mixture of that base
// at the multiples of its rate. Over a dot product its variable is x.y. The
// functions are defined on all of R^d.
package rkhs

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/internal/tower"
	"github.com/kernwright/kernwright/kernel"
)

// Settings complete a kernel to a space. The zero value is a good default.
type Settings struct {
	// Dim is the number of features. Zero means 1.
	Dim int
	// Raw takes the paper's tower of exponentials, which is not divided by its
	// value at 1. It has the same functions, at other norms.
	Raw bool
	// Base gives any other dot-product base by its coefficients, which must not be
	// negative: sum_j Base[j] (rate x.y)^j. The kernel must be linear, and supplies
	// the rate and the layers.
	Base []float64
}

// A Space is the function space of a kernel. Make one with [New]. It is safe for
// concurrent use.
type Space struct {
	kernel   kernel.Kernel // with its rate set
	settings Settings

	// The kernel is exp(logScale) times the base under the raw layers.
	base     series
	layer    series // nil for exp
	logScale float64

	mu    sync.Mutex
	known series // the coefficients computed so far
}

// New returns the space of k. A kernel without a rate is taken at rate 1.
func New(k kernel.Kernel, settings Settings) (*Space, error) {
	if settings.Dim < 0 {
		return nil, diag.Errorf("the dimension must not be negative, not %d", settings.Dim)
	}
	k, err := k.WithRate(cmp.Or(k.Rate(), 1))
	if err != nil {
		return nil, err
	}
	settings.Dim = cmp.Or(settings.Dim, 1)
	settings.Base = slices.Clone(settings.Base)
	s := &Space{kernel: k, settings: settings, layer: newSeries(k.Layer())}
	if !settings.Raw {
		s.logScale = -tower.LogDivisor(k)
	}
	s.base, err = baseSeries(k, settings.Base)
	if err != nil {
		return nil, s.errorf("%w", err)
	}
	if !(s.coefficients(1)[0] < logInf) {
		return nil, s.errorf("even the logarithm of its value at the origin overflows").
			Advise("lower the %v or the %v", diag.Offset, diag.Depth)
	}
	return s, nil
}

func baseSeries(k kernel.Kernel, given []float64) (series, error) {
	argument := series{math.Log(k.Offset()), math.Log(k.Rate())}
	switch {
	case k.Base() == kernel.Precomputed:
		return nil, errors.New("it is known only on the rows of a file, so it has no function space to examine; " +
			"name the kernel that the values came from")
	case given != nil && k.Base() != kernel.Linear:
		return nil, errors.New("a base given by coefficients takes its rate and layers from a linear kernel")
	case given != nil:
		at := slices.IndexFunc(given, func(c float64) bool { return c < 0 || !number.Finite(c) })
		if at >= 0 {
			return nil, fmt.Errorf("coefficient %d of the base is %v, but must be finite and not negative",
				at, given[at])
		}
		f := newSeries(given)
		if len(f) < 2 || len(f) > maxTerms {
			return nil, fmt.Errorf("the base's last positive coefficient must be of a degree from 1 to %d", maxTerms-1)
		}
		return f.of(argument, len(f)), nil
	case k.Base().ShiftInvariant():
		return identity, nil
	case k.Base() == kernel.Linear:
		return argument, nil
	case k.Base() == kernel.Poly && k.Offset() >= 0:
		power := append(slices.Repeat(series{logZero}, k.Degree()), 0)
		return power.of(argument, len(power)), nil
	}
	return nil, errors.New("it is not known to be positive definite, so it has no function space; " +
		"use gaussian, l1, l2, linear, or poly with an offset of 0 or more")
}

// Kernel returns the kernel that the space was made from, with its rate set.
func (s *Space) Kernel() kernel.Kernel { return s.kernel }

func (s *Space) errorf(format string, args ...any) *diag.Error {
	return diag.Errorf("kernel %v: %w", s.kernel, fmt.Errorf(format, args...))
}

// shiftInvariant reports whether the kernel is a function of a distance.
func (s *Space) shiftInvariant() bool { return s.kernel.Base().ShiftInvariant() }

// height returns the number of exponential layers. With any, the series has no end.
func (s *Space) height() int {
	if s.layer != nil {
		return 0
	}
	return s.kernel.Depth()
}

// degree returns the degree of the series, which is +Inf if it has no end.
func (s *Space) degree() float64 {
	if s.height() > 0 {
		return math.Inf(1)
	}
	return float64(len(s.base)-1) * math.Pow(float64(len(s.layer)-1), float64(s.kernel.Depth()))
}

// logRawFactor returns the logarithm of this kernel over the one that package
// kernel evaluates.
func (s *Space) logRawFactor() float64 { return s.logScale + tower.LogDivisor(s.kernel) }

// coefficients returns the first n of the series before its scale, or all if
// there are fewer. The caller must not change them.
func (s *Space) coefficients(n int) series {
	n = int(min(float64(n), s.degree()+1))
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.known) < n {
		s.known = s.base.layered(s.layer, s.kernel.Depth(), n)
	}
	return s.known[:n]
}

// polynomial returns the whole of a series that ends, before its scale.
func (s *Space) polynomial() (series, error) {
	if s.degree() >= maxTerms {
		return nil, fmt.Errorf("%w, since its degree is %g", errTooLong, s.degree())
	}
	return s.coefficients(maxTerms), nil
}
