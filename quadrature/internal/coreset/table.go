// Package coreset treats a table as a probability measure on its rows. [Thin] finds
// a few weighted rows that are close to it, and [Compare] the distance between two.
// Package quadrature describes their settings and results.
package coreset

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/learn/problem"
	"github.com/kernwright/kernwright/internal/progress"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
)

// encode is [problem.Pool], for a kernel under which the MMD is a distance.
func encode(sets []*data.Dataset, reference int, s problem.Settings) (*problem.Points, error) {
	if k := s.Kernel; k.Base() == kernel.Sigmoid || k.Base() == kernel.Precomputed || k.Offset() < 0 {
		return nil, diag.Errorf("the MMD needs a positive definite kernel of two rows, which %v is not", k).
			Advise("use gaussian, l1 or l2")
	}
	return problem.Pool(sets, reference, s)
}

// weightedRows returns the rows of d that have any weight, and those weights over the largest.
func weightedRows(d *data.Dataset) (sample, error) {
	all := d.Weights()
	if all == nil {
		return sample{rows: seq.Range(0, d.Len()), weights: slices.Repeat([]float64{1}, d.Len())}, nil
	}
	largest := floats.Max(all)
	if largest == 0 {
		return sample{}, diag.Errorf("every row has the weight 0").At(diag.Place{File: d.Name()})
	}
	var s sample
	for i, weight := range all {
		if relative := weight / largest; relative != 0 {
			s.rows = append(s.rows, i)
			s.weights = append(s.weights, relative)
		}
	}
	return s, nil
}

// groupShares returns the share of the weights that falls in each of n groups.
func groupShares(n int, groupOf []int, weights []float64) []float64 {
	shares := make([]float64, n)
	for i, group := range groupOf {
		shares[group] += weights[i]
	}
	total := floats.Sum(shares)
	for group := range shares {
		shares[group] /= total
	}
	return shares
}

// pairCounter returns a function that is told of pairs of rows as they are done,
// and reports their share of the total. It is safe for concurrent use.
func pairCounter(total float64, report func(done float64)) func(pairs int) {
	meter := progress.New(report)
	return func(pairs int) { meter.Add(float64(pairs) / total) }
}
