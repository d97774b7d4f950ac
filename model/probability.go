package model

import (
	"errors"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/pairs"
)

// WithProbabilities returns m with probabilities in each [Prediction]. A
// classifier's label is then its most probable, which may differ from its vote.
func (m *Model) WithProbabilities() (*Model, error) {
	if m.parts.Calibration == nil {
		return nil, errors.New("the model is not calibrated, so it gives no probabilities; train it with --probability")
	}
	changed := *m
	changed.probable = true
	changed.softmax = m.parts.PerClass && pairs.Softmax(m.parts.Calibration.Sigmoids)
	return &changed, nil
}

func (c *Calibration) check(p *Parts) error {
	k := len(p.Labels)
	switch {
	case c == nil:
	case p.Task == Classify && (len(c.Sigmoids) != k*(k-1)/2 || slices.ContainsFunc(c.Sigmoids, func(s PairSigmoid) bool { return !finite(s.A) || !finite(s.B) })):
		return errors.New("a classifier's calibration needs a finite sigmoid for each pair of labels")
	case p.Task == Regress && (!finite(c.Laplace) || c.Laplace < 0):
		return errors.New("a regressor's calibration needs a finite scale that is not negative")
	case p.Task == Novelty && (len(c.Marks) < 2 || !slices.IsSorted(c.Marks) || !finite(c.Marks[0]) || !finite(c.Marks[len(c.Marks)-1])):
		return errors.New("a novelty detector's calibration needs finite marks in rising order")
	}
	return nil
}

// At returns the first label's probability at a decision value.
func (s PairSigmoid) At(decision float64) float64 { return 1 / (1 + math.Exp(s.A*decision+s.B)) }

// addProbabilities completes the prediction of a row whose vote is for the class,
// and returns its most probable class.
func (m *Model) addProbabilities(p *Prediction, class int, b *ballot) int {
	switch c := m.parts.Calibration; m.parts.Task {
	case Regress:
		p.Spread = c.Laplace * m.parts.Target.Spread
		return class
	case Novelty:
		ordinary := c.density(p.Value)
		p.Probabilities = b.coupling.p
		p.Probabilities[0], p.Probabilities[1] = ordinary, 1-ordinary
	default:
		if m.softmax {
			p.Probabilities = softmax(b.coupling.p, c.Sigmoids[0].A, p.Decisions)
		} else {
			p.Probabilities = b.coupling.solve(c.Sigmoids, p.Decisions)
		}
		class = slices.Index(p.Probabilities, slices.Max(p.Probabilities))
	}
	p.Vote, p.Label = p.Label, m.labels()[class]
	return class
}

// density returns the share of the marks that a decision value has reached,
// short of 0 and 1.
func (c *Calibration) density(decision float64) float64 {
	const least = 0.001
	reached := 0
	for reached < len(c.Marks) && decision >= c.Marks[reached] {
		reached++
	}
	return min(max(float64(reached)/float64(len(c.Marks)), least), 1-least)
}

// softmax is the exact coupling of class scores whose pairs share one slope and
// have no offset. The first decisions are the first class's score less each other's.
func softmax(dst []float64, slope float64, decisions []float64) []float64 {
	dst[0] = 0
	for j := range dst[1:] {
		dst[j+1] = slope * decisions[j]
	}
	top, sum := slices.Max(dst), 0.0
	for j, z := range dst {
		dst[j] = math.Exp(z - top)
		sum += dst[j]
	}
	for j := range dst {
		dst[j] /= sum
	}
	return dst
}

// A coupling turns the pairs' probabilities r into the classes' p, by the second
// method of Wu, Lin and Weng (JMLR 5, 2004):
//
//	minimise  p'Qp = sum over i < j of (r_ji p_i - r_ij p_j)^2   subject to  sum p = 1
type coupling struct{ q, p, qp []float64 }

func newCoupling(k int) coupling {
	return coupling{make([]float64, k*k), make([]float64, k), make([]float64, k)}
}

func (c coupling) solve(sigmoids []PairSigmoid, decisions []float64) []float64 {
	const least = 1e-7 // keeps Q's diagonal positive
	k, o := len(c.p), 0
	clear(c.q)
	for i := range k {
		for j := i + 1; j < k; j, o = j+1, o+1 {
			r := min(max(sigmoids[o].At(decisions[o]), least), 1-least)
			if k == 2 {
				return append(c.p[:0], r, 1-r)
			}
			c.q[i*k+i], c.q[j*k+j] = c.q[i*k+i]+(1-r)*(1-r), c.q[j*k+j]+r*r
			c.q[i*k+j], c.q[j*k+i] = -r*(1-r), -r*(1-r)
		}
		c.p[i] = 1 / float64(k)
	}
	// At the optimum every element of Qp equals p'Qp. The tolerance is LIBSVM's,
	// so that one model gives the same digits in both.
	for range max(100, k) {
		value := c.multiply()
		if slices.Max(c.qp)-value < 0.005/float64(k) && value-slices.Min(c.qp) < 0.005/float64(k) {
			break
		}
		c.sweep(value)
	}
	return c.p
}

// multiply sets qp, and returns p'Qp.
func (c coupling) multiply() (value float64) {
	for i, p := range c.p {
		var sum float64
		for j, q := range c.q[i*len(c.p):][:len(c.p)] {
			sum += q * c.p[j]
		}
		c.qp[i], value = sum, value+p*sum
	}
	return value
}

// sweep moves each probability in turn until its element of Qp is the value of
// p'Qp, and brings their sum back to 1.
func (c coupling) sweep(value float64) {
	for i := range c.p {
		row := c.q[i*len(c.p):][:len(c.p)]
		step := (value - c.qp[i]) / row[i]
		shrink := 1 / (1 + step)
		value = (value + step*(2*c.qp[i]+step*row[i])) * shrink * shrink
		c.p[i] += step
		for j, q := range row {
			c.p[j], c.qp[j] = c.p[j]*shrink, (c.qp[j]+step*q)*shrink
		}
	}
}
