package linear

import (
	"context"

	"github.com/kernwright/kernwright/internal/engine/linalg"
	"github.com/kernwright/kernwright/internal/engine/smo"
)

const (
	// FewRows is the most rows for which the solver alone is often the quicker.
	FewRows = 2048
	// MaxNewtonColumns bounds the memory of Newton's method. Wider rows take coordinate descent alone.
	MaxNewtonColumns = 1600
)

// Approach returns the way to the optimum on m, or nil if the solver is better off without.
func (m *Matrix) Approach() *smo.Approach {
	const (
		stepsPerRow    = 2    // are enough for an easy problem
		entriesPerStep = 1000 // cost about as much as one of the solver's steps
	)
	n := len(m.Members)
	switch {
	case n > FewRows:
		return &smo.Approach{Run: m.approach}
	case m.columns() < min(n, MaxNewtonColumns): // K is singular, so the solver may crawl
		return &smo.Approach{Run: m.approach, Patience: stepsPerRow*n + int(m.newtonWork()/entriesPerStep)}
	}
	return nil
}

// Footprint bounds the bytes that an approach takes beside the solver's own, for so many columns.
func Footprint(columns int) int64 {
	const vectors, bytesPerValue, hessians = 3, 8, 2
	bytes := vectors * bytesPerValue * int64(columns)
	if columns <= MaxNewtonColumns {
		bytes += hessians * linalg.SymmetricBytes[float64](columns)
	}
	return bytes
}

// approach is [smo.Approach.Run]. A problem with more variables than rows takes the rows again, in turn.
//
// Newton's method takes about the same work on any data. Coordinate descent may take far
// less or far more, so it goes first and gets that much, unless that is too little to get anywhere.
func (m *Matrix) approach(ctx context.Context, p *smo.Problem) (b []float64, steps int) {
	const fewestPasses = 25
	d := newDual(m, p)
	passes := m.newtonWork() / float64(len(m.Members)*m.rowWork())
	switch {
	case m.columns() > MaxNewtonColumns:
		d.descendByCoordinates(ctx, m.kernelPasses())
	case passes < fewestPasses:
		d.descendByNewton(ctx)
	default:
		done := d.descendByCoordinates(ctx, passes)
		if !done {
			d.descendByNewton(ctx)
		}
	}
	b = d.point()
	if b == nil || d.outOfSteps() {
		return nil, 0
	}
	return b, d.steps()
}

// Work is counted in entries of a row that meet w. So many of a matrix product's cost as much as one.
const productsPerEntry = 12

// newtonWork estimates the work of Newton's method: the factorisations, the rows that enter
// and leave the Hessian, and the passes over the rows.
func (m *Matrix) newtonWork() float64 {
	const factorisations, passes = 50, 15
	n, columns := float64(len(m.Members)), float64(m.columns())
	products := factorisations*columns*columns*columns/6 + n*columns*columns
	return products/productsPerEntry + passes*n*float64(m.rowWork())
}

// kernelPasses estimates the work of computing the half of K that a hard problem needs, in passes over the rows.
func (m *Matrix) kernelPasses() float64 { return float64(len(m.Members)) / 2 / productsPerEntry }
