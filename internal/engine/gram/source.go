package gram

import (
	"context"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
)

// A Source is the kernel matrix of the training rows, which lie in groups such as
// classes. It is safe for concurrent use, and no result depends on its threads or memory.
type Source interface {
	// Open returns the matrix of some groups, whose rows it numbers from 0 in the order
	// of the groups. One goroutine may use it at a time, until it is released.
	Open(groups ...int) (k smo.Kernel, release func())
	// Multiply returns K v at some rows of the groups, which must rise, by row and
	// then by vector v. It works in float32 if the source has that.
	Multiply(ctx context.Context, at []int, vectors []Vector) ([]float64, error)
	// HasSingle reports whether the matrices come in float32 too.
	HasSingle() bool
	// Close frees the kernel values. Every matrix must have been released.
	Close()
}

// A Vector has weights on some of the training rows, in the order in which they are summed.
type Vector struct {
	Rows    []int
	Weights []float64
}

// Training describes the kernel matrix of a [Source].
type Training struct {
	// Kernel has its rate set.
	Kernel kernel.Kernel
	X      *rows.Matrix
	// Groups lists the rows of X in each group. No row is in two.
	Groups [][]int
	// Precomputed, if it is not nil, says that X holds the base kernel's values.
	Precomputed *Precomputed
	// Distances, if it is not nil, is shared with other kernels. Its rows stand in for X.
	Distances *Distances
}

// Precomputed says how rows hold their own kernel matrix, which must be symmetric.
type Precomputed struct {
	// Columns[i] is the column that has the values against row i.
	Columns []int
	// Largest is the size of the largest value, and Row is where it is.
	Largest float64
	Row     int
}

// A Plan is what there is to know of a source before it is given its resources.
type Plan struct {
	// Largest bounds the size of the kernel's values. It is +Inf or NaN if they overflow.
	Largest float64
	// Row is the row that is most to blame for that.
	Row int
	// ThreadBytes bounds the memory that each thread needs beside the cache.
	ThreadBytes int64

	isa      simd.ISA
	training Training
	geometry *Geometry // nil if the values are precomputed
}

// Resources are what a source may use.
type Resources struct {
	Pool *par.Pool
	// Memory is the bytes for packed rows and kernel values.
	Memory int64
	// Slabs, if it is not nil, hands memory from one source on to the next.
	Slabs *Slabs
	// Once says that no set of groups will be opened twice, so that the values
	// between groups need not outlive their matrix.
	Once bool
}

// NewPlan examines the training rows.
func NewPlan(isa simd.ISA, t Training) *Plan {
	p := &Plan{isa: isa, training: t}
	if given := t.Precomputed; given != nil {
		p.Largest = max(math.Abs(t.Kernel.At(given.Largest)), math.Abs(t.Kernel.At(-given.Largest)))
		p.Row = given.Row
		return p
	}
	if t.Distances != nil {
		p.geometry = t.Distances.Measure(t.Kernel)
	} else {
		p.geometry = Measure(isa, t.Kernel, t.X)
	}
	p.Largest, p.Row = p.geometry.Largest()
	p.ThreadBytes = p.geometry.Footprint()
	return p
}

// Source returns the source that was planned. Close releases it.
func (p *Plan) Source(r Resources) Source {
	bounds := smo.Kernel{ISA: p.isa, Largest: p.Largest}
	if p.training.Precomputed != nil {
		return &precomputedSource{bounds: bounds, training: p.training}
	}
	return newCachedSource(bounds, p.geometry, p.training.Groups, r)
}

// An isolator is a matrix that can serve a few rows which are of no use with the others.
type isolator interface {
	Isolate(members []int)
	Multiply(ctx context.Context, dst []float64, columns []int, weights []float64) error
}

// multiplyAt is [Source.Multiply] on the matrix of all the groups. It takes a block of
// rows at a time, so that even a small cache holds a column's values for all the vectors.
func multiplyAt(ctx context.Context, m isolator, groups [][]int, at []int, vectors []Vector) ([]float64, error) {
	const blockRows = 1024
	order := slices.Concat(groups...) // the row at each of m's positions
	positions := make([]int, slices.Max(order)+1)
	for position, row := range order {
		positions[row] = position
	}
	wanted := seq.Pick(positions, at)
	slices.Sort(wanted)

	results := make([]float64, len(at)*len(vectors))
	product := make([]float64, blockRows)
	var columns, places []int
	for block := range slices.Chunk(wanted, blockRows) {
		m.Isolate(block)
		places = places[:0]
		for _, position := range block {
			place, _ := slices.BinarySearch(at, order[position])
			places = append(places, place)
		}
		for v, vector := range vectors {
			columns = pick(columns[:0], positions, vector.Rows)
			if err := m.Multiply(ctx, product[:len(block)], columns, vector.Weights); err != nil {
				return nil, err
			}
			for i, place := range places {
				results[place*len(vectors)+v] = product[i]
			}
		}
	}
	return results, nil
}
