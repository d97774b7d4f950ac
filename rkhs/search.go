package rkhs

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/number"
)

var errRange = errors.New("the rates are too far apart for the search")

// A search brackets the supremum of f - g, for convex f and g, by branch and
// bound. The logarithm of a mixture of log-convex densities is convex.
type search struct {
	// eval returns f and g at x, and the logarithm of the squared frequency there.
	eval func(x float64) (f, g, logZ float64, err error)
	best supremum
	err  error
}

// A sample is f - g and g at x.
type sample struct{ x, difference, g float64 }

func (s *search) sample(x float64) sample {
	if s.err != nil {
		return sample{}
	}
	f, g, logZ, err := s.eval(x)
	s.err = err
	if err == nil && f-g > s.best.lower {
		s.best.lower = f - g
		s.best.where = atFrequency(logZ)
	}
	return sample{x: x, difference: f - g, g: g}
}

// tight reports whether a bound near p is as low as rounding lets it be.
func (s *search) tight(bound float64, p sample) bool {
	return bound <= s.best.lower+1e-14*(4+math.Abs(p.g))
}

// An interval has three evenly spaced samples, and a bound on f - g between them.
type interval struct {
	left, middle, right sample
	bound               float64
	halvings            int
}

// refine halves the interval with the highest bound until none can hide a higher
// value. If its budget ends first, the bracket is wider but still holds.
//
// On either half, f is below its chord, and g is above the other half's chord
// extended. So f - g exceeds its ends by at most the second difference of g.
func (s *search) refine(samples []sample) (supremum, error) {
	const (
		budget       = 2048
		mostHalvings = 51 // after which a midpoint is no longer exact
	)
	var live []interval // in rising order of bound
	add := func(left, right sample, halvings int) {
		middle := s.sample((left.x + right.x) / 2)
		bound := max(left.difference, right.difference) + left.g + right.g - 2*middle.g
		at, _ := slices.BinarySearchFunc(live, bound, func(v interval, bound float64) int {
			return cmp.Compare(v.bound, bound)
		})
		live = slices.Insert(live, at, interval{
			left: left, middle: middle, right: right, bound: bound, halvings: halvings,
		})
	}
	for i := 1; i < len(samples); i++ {
		add(samples[i-1], samples[i], 0)
	}
	for spent := 0; len(live) > 0 && s.err == nil; {
		v := live[len(live)-1]
		live = live[:len(live)-1]
		if spent == budget || v.halvings == mostHalvings || s.tight(v.bound, v.middle) {
			s.best.upper = max(s.best.upper, v.bound)
			continue
		}
		spent++
		add(v.left, v.middle, v.halvings+1)
		add(v.middle, v.right, v.halvings+1)
	}
	s.best.upper = max(s.best.upper, s.best.lower)
	if s.err == nil && !number.Finite(s.best.upper) {
		s.err = errRange
	}
	return s.best, s.err
}

// searchPowers serves two mixtures of l1, or of l2. With w the width of b's base,
// each density times (1 + z/w)^power is log-convex in x = z/(w + z), which runs from
// 0 to 1. So one interval holds every frequency, and the limit too.
func searchPowers(a, b *Space) (supremum, error) {
	shape := a.shape()
	s := search{best: supremum{lower: logZero, upper: logZero}}
	w := shape.width(b.logRate())
	s.eval = func(x float64) (f, g, logZ float64, err error) {
		near := math.Log1p(-x)
		far := math.Log(x) + w
		term := func(logRate float64) float64 {
			return shape.peak(logRate) - shape.power*logSum(near, far-shape.width(logRate))
		}
		f, errF := a.mix(term)
		g, errG := b.mix(term)
		return f, g, far - near, cmp.Or(errF, errG)
	}
	return s.refine([]sample{s.sample(0), s.sample(1)})
}

// searchGaussian serves a mixture of Gaussians over any density with a heavier
// tail. It doubles z until a bound on all higher frequencies is below a value
// already seen, and then searches below that z.
func searchGaussian(a, b *Space) (supremum, error) {
	const farthest = 1e30 // in units of a's width
	unit := a.shape().width(a.logRate())
	s := search{best: supremum{lower: logZero, upper: logZero}}
	if b.shape().gaussian() {
		s.best, s.err = ratioInTheLimit(a, b)
	}
	s.eval = func(x float64) (f, g, logZ float64, err error) {
		logZ = unit + math.Log(x)
		f, errF := a.profile(logZ)
		g, errG := b.profile(logZ)
		return f, g, logZ, cmp.Or(errF, errG)
	}
	samples := []sample{s.sample(0)}
	for x := 1.0; s.err == nil; x *= 2 {
		p := s.sample(x)
		samples = append(samples, p)
		bound, err := boundBeyond(a, b, unit+math.Log(x))
		s.err = cmp.Or(s.err, err)
		if x > farthest {
			s.err = errRange
		}
		if s.tight(bound, p) {
			s.best.upper = max(s.best.upper, bound)
			break
		}
	}
	return s.refine(samples)
}

// boundBeyond bounds the log ratio of the densities from a squared frequency up,
// where a is a mixture of Gaussians. If b is one too, a has a last term.
func boundBeyond(a, b *Space, logZ float64) (float64, error) {
	first, second := a.shape(), b.shape()
	if second.gaussian() {
		// Over just those terms of b that fall no faster than any of a, the ratio falls.
		top, errTop := a.profile(logZ)
		reach := a.reach()
		bottom, errBottom := b.mix(func(logRate float64) float64 {
			if exceeds(reach, logRate) {
				return logZero
			}
			return second.at(logRate, logZ)
		})
		return top - bottom, cmp.Or(errTop, errBottom)
	}
	// Times z^power, b rises, and each term of a peaks at z = power * width.
	top, errTop := a.mix(func(logRate float64) float64 {
		peak := max(logZ, math.Log(second.power)+first.width(logRate))
		return first.at(logRate, peak) + second.power*(peak-logZ)
	})
	bottom, errBottom := b.profile(logZ)
	return top - bottom, cmp.Or(errTop, errBottom)
}
