package rkhs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/kernel"
)

// A Transform gives the function Constant + f by the Fourier transform
// F(xi) = integral f(x) exp(-i x.xi) dx.
type Transform struct {
	Constant float64
	// LogModulus returns log |F(xi)|, and must not change or keep xi. Nil means f = 0.
	LogModulus func(xi []float64) float64
	// Radial promises that |F| depends only on the length of xi.
	Radial bool
}

var errOutside = errors.New("it does not die away, so the function is probably outside the space")

// maxAngularDim is the most dimensions in which directions are integrated over.
const maxAngularDim = 3

// FourierNorm returns the norm of a function under a kernel of a distance, with
// the atom and the density u of its spectrum:
//
//	norm^2 = Constant^2 / atom + (2 pi)^(-2d) integral |F|^2 / u.
//
// Above three dimensions, F must be radial and the base gaussian or l2. The
// integral is numerical, and ends soon after it has died away, so it cannot show
// that a function is in the space. It is an error if it does not converge to six digits.
func (s *Space) FourierNorm(ctx context.Context, f Transform) (Number, error) {
	if !s.shiftInvariant() {
		return Number{}, s.errorf("%w", errNoMixture)
	}
	if !number.Finite(f.Constant) {
		return Number{}, s.errorf("a function's constant must be finite, not %v", f.Constant)
	}
	constant := logRatio(2*math.Log(math.Abs(f.Constant)), s.Atom().Log)
	if f.LogModulus == nil || constant == logInf {
		return Number{Log: constant / 2}, nil
	}
	shape := s.shape()
	q := fourier{
		transform:     f,
		space:         s,
		ctx:           ctx,
		xi:            make([]float64, s.settings.Dim),
		radialDensity: shape.base != kernel.L1,
	}
	if (!f.Radial || !q.radialDensity) && len(q.xi) > maxAngularDim {
		return Number{}, s.errorf("in more than %d dimensions, "+
			"a norm needs a radial transform and the base gaussian or l2", maxAngularDim)
	}
	if _, err := s.Density(); err != nil {
		return Number{}, err
	}
	edges := q.span(shape.width(s.logRate()) / 2)
	integral := q.integrate(q.shell, edges)
	if q.err == nil && shape.gaussian() && s.height() == 0 { // a tower's density is too costly so far out
		q.lookBeyond(edges[len(edges)-1], integral)
	}
	if q.err != nil {
		return Number{}, fmt.Errorf("the norm's integral: %w", q.err)
	}
	return Number{Log: logSum(constant, integral-2*shape.dim*math.Log(2*math.Pi)) / 2}, nil
}

// A fourier integrates |F|^2 / u in spherical coordinates, and in logarithms.
type fourier struct {
	transform     Transform
	space         *Space
	ctx           context.Context
	xi            []float64
	radialDensity bool  // so that it stays out of the integral over directions
	err           error // the first; after it, results mean nothing
}

// span returns the edges of panels in log radius that reach, from a start, to
// where the integrand is negligible on both sides.
func (q *fourier) span(start float64) []float64 {
	const (
		step      = 1
		mostSteps = 250
		diedAway  = -30 // the logarithm of a negligible share of the peak
	)
	top := q.shell(start)
	reach := func(direction float64) float64 {
		x := start
		last := logInf
		for range mostSteps {
			x += direction * step
			value := q.shell(x)
			top = max(top, value)
			if q.err != nil || value-top < diedAway && value <= last {
				return x
			}
			last = value
		}
		if top != logZero {
			q.err = errOutside
		}
		return start
	}
	var edges []float64
	first := reach(-1)
	last := reach(1)
	for x := first; x < last+step/2.0; x += step {
		edges = append(edges, x)
	}
	if top == logZero {
		q.err = cmp.Or(q.err, errors.New("the transform is 0 wherever it was tried, "+
			"which misses a narrow band; for f = 0, leave LogModulus nil"))
	}
	return edges
}

// lookBeyond follows the first axis past the last edge. A Gaussian density falls
// so fast that an integrand which has died away can come back, as for 1/(9 + x^2).
func (q *fourier) lookBeyond(edge, integral float64) {
	const steps, margin = 10, 100
	clear(q.xi)
	for x := edge + 1; x <= edge+steps && q.err == nil; x++ {
		q.xi[0] = math.Exp(x)
		square := 2 * q.transform.LogModulus(q.xi)
		rounding := 1e-12 * math.Abs(square)
		if q.overDensity(square, q.xi[0])+float64(len(q.xi))*x > integral+margin+rounding {
			q.err = errOutside
		}
	}
}

// shell returns the integrand over x = log |xi|.
func (q *fourier) shell(x float64) float64 {
	q.err = cmp.Or(q.err, q.ctx.Err())
	if q.err != nil {
		return logZero
	}
	d := float64(len(q.xi))
	radius := math.Exp(x)
	var sum float64
	if q.transform.Radial && q.radialDensity {
		q.xi[0] = radius
		sum = q.point() + math.Ln2 + d/2*math.Log(math.Pi) - logGamma(d/2) // times the sphere's area
	} else {
		sum = q.sphere(0, radius)
	}
	if q.radialDensity {
		sum = q.overDensity(sum, radius)
	}
	return sum + d*x
}

// sphere integrates over the directions of the coordinates from j on, which have the given length.
func (q *fourier) sphere(j int, length float64) float64 {
	rest := len(q.xi) - j - 1
	if rest == 0 {
		q.xi[j] = length
		positive := q.point()
		q.xi[j] = -length
		return logSum(positive, q.point())
	}
	return q.integrate(func(angle float64) float64 {
		sin, cos := math.Sincos(angle)
		q.xi[j] = length * cos
		return q.sphere(j+1, length*sin) + float64(rest-1)*math.Log(sin)
	}, []float64{0, math.Pi / 2, math.Pi})
}

func (q *fourier) point() float64 {
	square := 2 * q.transform.LogModulus(q.xi)
	if !(square < logInf) {
		q.err = cmp.Or(q.err, fmt.Errorf("the transform is not finite at %v", q.xi[:min(len(q.xi), maxAngularDim)]))
	}
	if q.radialDensity {
		return square
	}
	return q.overDensity(square, q.xi...)
}

func (q *fourier) overDensity(value float64, xi ...float64) float64 {
	if value == logZero || q.err != nil {
		return logZero
	}
	u, err := q.space.Density(xi...)
	if err != nil {
		q.err = fmt.Errorf("it has not died away at frequency %.3g, so the function may be outside the space: %w",
			xi, err)
	}
	return value - u.Log
}
