package quadrature

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/learn/fit"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
)

var errOverflow = errors.New("the kernel overflows on these rows; scale them (--scale standard), or lower the rate, degree or depth")

// A table is the rows of datasets as points under a kernel.
type table struct {
	x      *data.Matrix
	kernel kernel.Kernel
	notes  diag.Notes
}

// newTable encodes the rows of the sets, one set after another. The first few of
// them settle the encoding, and the rate if k has none.
func newTable(k kernel.Kernel, scale data.Scale, seed uint64, settling int, sets ...*data.Dataset) (*table, error) {
	if k.Base() == kernel.Sigmoid || k.Base() == kernel.Precomputed || k.Offset() < 0 {
		return nil, fmt.Errorf("the MMD needs a positive definite kernel of two rows, which %v is not; use gaussian, l1 or l2", k)
	}
	all, err := data.Join(sets...)
	settlers := all
	if err == nil && settling < len(sets) {
		settlers, err = data.Join(sets[:settling]...)
	}
	if err != nil {
		return nil, err
	}
	encoding, guesses, err := data.FitEncoding(settlers, scale)
	if err != nil {
		return nil, err
	}
	x, doubts, err := encoding.Apply(all)
	if err != nil {
		return nil, err
	}
	t := &table{x, k, slices.Concat(all.Notes(), guesses, doubts)}
	if k.Rate() == 0 {
		if t.kernel, err = k.WithRate(fit.DefaultRate(k, x.Select(spreadRows(x, settlers.Len())), max(seed, 1))); err != nil {
			return nil, fmt.Errorf("%s: no rate suits distances that overflow or vanish; scale the features (--scale standard)", all.Name())
		}
		t.notes = append(t.notes, diag.Notef("chose rate %v from the typical distance in %s", t.kernel.Rate(), settlers.Name()))
	}
	if encoding.String() != "not scaled" {
		t.notes = append(t.notes, diag.Notef("the features are %v, and the rate applies after that", encoding))
	}
	return t, nil
}

// spreadRows returns a sample of the first n rows that does not depend on their order.
func spreadRows(x *data.Matrix, n int) []int {
	const most = 4096
	keys, order := make([]float64, n), seq.Range(0, n)
	for i := range keys {
		for j, v := range x.Row(i).All() {
			keys[i] += v * math.Sqrt(float64(j)+math.Pi)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(keys[a], keys[b]), a-b) })
	return seq.Pick(order, seq.Spaced(n, most))
}

// valueCost is about the multiplications that a kernel value of two rows takes.
func valueCost(x *data.Matrix) float64 {
	n, _ := x.Dims()
	entries, sample := 0, min(n, 64)
	for i := range sample {
		entries += len(x.Row(i * n / sample).Values)
	}
	return 16 + float64(entries)/float64(max(sample, 1))
}

// relativeWeights returns each row's weight over the largest.
func relativeWeights(d *data.Dataset) ([]float64, error) {
	weights := d.Weights()
	if weights == nil {
		return slices.Repeat([]float64{1}, d.Len()), nil
	}
	largest := floats.Max(weights)
	if largest == 0 {
		return nil, fmt.Errorf("%s: every row has the weight 0", d.Name())
	}
	for i := range weights {
		weights[i] /= largest
	}
	return weights, nil
}

// sharesAt returns the share of the weights that lies at each of n places.
func sharesAt(n int, places []int, weights []float64) []float64 {
	shares := make([]float64, n)
	for i, at := range places {
		shares[at] += weights[i]
	}
	total := floats.Sum(shares)
	for at := range shares {
		shares[at] /= total
	}
	return shares
}

// pairCounter turns counts of pairs into a share of their total, for a progress
// function that may be nil and takes one call at a time.
func pairCounter(total float64, progress func(done float64)) func(pairs int) {
	var (
		mu   sync.Mutex
		done float64
	)
	return func(pairs int) {
		if progress != nil {
			mu.Lock()
			defer mu.Unlock()
			done += float64(pairs)
			progress(min(done/total, 1))
		}
	}
}
