package rkhs

import (
	"cmp"
	"errors"
	"math"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/kernwright/kernwright/internal/number"
)

var errTooRough = errors.New("it does not settle to six digits, since the transform varies too fast; " +
	"for a sum of kernel sections, use ExpansionNorm")

const legendrePoints = 10

// Gauss and Legendre's rule on [0, 1].
var nodes, nodeWeights = func() (x, w [legendrePoints]float64) {
	quad.Legendre{}.FixedLocations(x[:], w[:], 0, 1)
	return x, w
}()

func legendre(f func(float64) float64, from, to float64) float64 {
	var terms [legendrePoints]float64
	for i, x := range nodes {
		terms[i] = f(from+x*(to-from)) + math.Log(nodeWeights[i]*(to-from))
	}
	return logSum(terms[:]...)
}

// A panel has the rule's result on its whole, and on each half.
type panel struct{ from, to, whole, left, right float64 }

func newPanel(f func(float64) float64, from, to, whole float64) panel {
	middle := (from + to) / 2
	return panel{from: from, to: to, whole: whole, left: legendre(f, from, middle), right: legendre(f, middle, to)}
}

// relativeError estimates the panel's error as a share of the total.
func (p panel) relativeError(total float64) float64 {
	return math.Abs(math.Exp(p.whole-total) - math.Exp(p.left-total) - math.Exp(p.right-total))
}

// integrate integrates a positive function from the first edge to the last, from and
// to logarithms. It halves the panels with more than their share of the error, until
// that is small or they are many.
func (q *fourier) integrate(f func(float64) float64, edges []float64) float64 {
	const (
		aim, acceptable = 1e-9, 1e-6
		maxPanels       = 1 << 13
	)
	var panels []panel
	for i := 1; i < len(edges); i++ {
		panels = append(panels, newPanel(f, edges[i-1], edges[i], legendre(f, edges[i-1], edges[i])))
	}
	for {
		total := logZero
		for _, p := range panels {
			total = logSum(total, p.left, p.right)
		}
		estimatedError := 0.0
		for _, p := range panels {
			estimatedError += p.relativeError(total)
		}
		// A large logarithm has few digits left for the value.
		if q.err != nil || !number.Finite(total) || estimatedError <= max(aim, 1e-14*math.Abs(total)) {
			return total
		}
		if len(panels) > maxPanels {
			if !(estimatedError <= acceptable) {
				q.err = cmp.Or(q.err, errTooRough)
			}
			return total
		}
		share := estimatedError / float64(2*len(panels))
		for i, p := range panels {
			if !(p.relativeError(total) < share) {
				middle := (p.from + p.to) / 2
				panels[i] = newPanel(f, p.from, middle, p.left)
				panels = append(panels, newPanel(f, middle, p.to, p.right))
			}
		}
	}
}
