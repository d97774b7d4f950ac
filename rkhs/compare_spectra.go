package rkhs

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/kernwright/kernwright/kernel"
)

// compareSpectra compares two kernels of a distance. The constant is the larger
// of the ratio of their atoms and the supremum of the ratio of their densities.
// The tails alone say whether that is finite, so the answer is never unknown.
func compareSpectra(a, b *Space) Inclusion {
	bounded, reason := compareTails(a, b)
	if !bounded {
		return excluded(reason)
	}
	atoms := logRatio(a.Atom().Log, b.Atom().Log)
	if atoms == logInf {
		return excluded("the first space holds the constants, and the second lacks those and nothing else")
	}
	peak, err := densityRatio(a, b)
	switch {
	case err != nil:
		reason = fmt.Sprintf("%s; the constant is finite but not computed: %v", reason, err)
		return included(max(atoms, peak.lower), logInf, reason)
	case atoms > peak.upper:
		return included(atoms, atoms, reason+"; the constant is the ratio of the floors")
	}
	in := included(max(atoms, peak.lower), peak.upper, reason+"; the ratio of the densities is largest "+peak.where)
	if !in.Sharp() {
		in.Reason = reason + "; the ratio of the densities is only bounded, and not found exactly"
	}
	return in
}

// compareTails reports whether the ratio of the densities is bounded, and why.
func compareTails(a, b *Space) (bounded bool, reason string) {
	first, second := a.shape(), b.shape()
	switch {
	case first.gaussian() && !second.gaussian():
		return true, "the first spectrum falls faster than any power of the frequency, and the second like a power"
	case second.gaussian() && !first.gaussian():
		return false, "the first spectrum falls like a power of the frequency, and the second faster than any power"
	case first.base != second.base:
		return false, "the spectrum of l1 falls more slowly than that of l2 along an axis, " +
			"and faster along the diagonal"
	case !first.gaussian():
		return true, "both spectra fall like the same power of the frequency"
	case a.height() > b.height():
		return false, "the first kernel has more exponential layers, so its spectrum falls more slowly at any rates"
	case a.height() < b.height():
		return true, "the second kernel has more exponential layers, so its spectrum falls more slowly at any rates"
	case exceeds(a.reach(), b.reach()):
		return false, "the first kernel reaches a higher rate, so its spectrum falls more slowly"
	}
	return true, "the first kernel reaches no higher a rate, so its spectrum falls at least as fast"
}

// reach returns the log rate that orders the tails of Gaussian mixtures of one
// height: that of the last term, or of the first if there is no last.
func (s *Space) reach() float64 {
	if s.height() > 0 {
		return s.logRate()
	}
	return s.logRate() + math.Log(s.degree())
}

// A supremum has a logarithm from lower to upper, and is reached somewhere.
type supremum struct {
	lower, upper float64
	where        string
}

const (
	atOrigin   = "at frequency 0"
	atInfinity = "in the limit of high frequency"
)

func atFrequency(logZ float64) string {
	switch logZ {
	case logZero:
		return atOrigin
	case logInf:
		return atInfinity
	}
	return fmt.Sprintf("at frequency %v", Number{Log: logZ / 2})
}

// exactly returns the supremum log(a/b), unless there is an error.
func exactly(a, b float64, where string, err error) (supremum, error) {
	if err != nil {
		return supremum{lower: logZero}, err
	}
	return supremum{lower: a - b, upper: a - b, where: where}, nil
}

// densityRatio returns the supremum of a ratio of densities that is known to be
// bounded. With an error, the lower bound still holds.
//
// For l1 the diagonal is enough. By Feynman's formula for a product of
// reciprocals, every l1 density at a frequency is the same average of its values
// on the diagonal, and by Jensen's inequality a Gaussian one is at most that average.
func densityRatio(a, b *Space) (supremum, error) {
	first, second := a.shape(), b.shape()
	sameBase := first.base == second.base
	switch {
	case sameBase && sameLayers(a, b):
		// Every term of the two mixtures has the ratio of the two bases.
		scale := a.logScale - b.logScale
		step := a.logRate() - b.logRate()
		if step > 0 && !first.gaussian() {
			return exactly(scale+float64(first.tailOrder())*step, 0, atInfinity, nil)
		}
		return exactly(scale+(first.peak(step)-first.peak(0)), 0, atOrigin, nil)
	case sameBase && narrower(a, b) && b.height() == kernel.MaxDepth:
		// The peak is convex in the rate, so a mixture's is above that at its mean rate.
		least := second.peak(b.logRate()+math.Log(b.kernel.Slope())) + b.logRawFactor()
		peak, err := a.profile(logZero)
		return supremum{lower: logZero, upper: peak - least, where: atOrigin}, err
	case sameBase && narrower(a, b):
		return ratioAt(a, b, logZero)
	case sameBase && narrower(b, a):
		return ratioInTheLimit(a, b)
	case a.kernel.Depth() == 0 && b.kernel.Depth() == 0:
		// For a Gaussian over l1 or l2, z = power * width - width' is stationary.
		lead := math.Log(second.power) + first.width(a.logRate())
		lag := second.width(b.logRate())
		return ratioAt(a, b, lead+math.Log(max(0, -math.Expm1(lag-lead))))
	case second.gaussian() && a.height() > 0:
		origin, _ := ratioAt(a, b, logZero) // an error leaves the trivial bound
		return origin, errors.New("the taller tower has the lower rate, " +
			"and no bound on where the ratio peaks is known")
	case first.gaussian():
		return searchGaussian(a, b)
	}
	return searchPowers(a, b)
}

// narrower reports whether the ratio of two densities on one base is largest at
// frequency 0, and its inverse in the limit. It is if b mixes only higher rates
// than a, or is a tower at least as tall at a rate at least as high.
//
// The second holds because weight k of a tower over weight k of a lower one rises
// with k. From height 1 to 2 that ratio is a Bell number, and each further layer
// maps weights by w'_k = sum_j w_j j^k / k!, which is totally positive.
func narrower(a, b *Space) bool {
	if a.height() == 0 {
		return !exceeds(a.reach(), b.logRate())
	}
	return a.height() <= b.height() && !exceeds(a.logRate(), b.logRate())
}

func ratioAt(a, b *Space, logZ float64) (supremum, error) {
	top, errTop := a.profile(logZ)
	bottom, errBottom := b.profile(logZ)
	return exactly(top, bottom, atFrequency(logZ), cmp.Or(errTop, errBottom))
}

// ratioInTheLimit returns the limit of a bounded ratio of densities on one base.
func ratioInTheLimit(a, b *Space) (supremum, error) {
	if shape := a.shape(); !shape.gaussian() {
		top, errTop := a.moment(shape.tailOrder())
		bottom, errBottom := b.moment(shape.tailOrder())
		return exactly(top, bottom, atInfinity, cmp.Or(errTop, errBottom))
	}
	if b.height() > 0 || exceeds(b.reach(), a.reach()) {
		return exactly(logZero, 0, atInfinity, nil)
	}
	// Only the last terms count, and they have the same rate.
	f, errTop := a.polynomial()
	g, errBottom := b.polynomial()
	if err := cmp.Or(errTop, errBottom); err != nil {
		return supremum{lower: logZero}, err
	}
	return exactly(f[len(f)-1], g[len(g)-1], atInfinity, nil)
}
