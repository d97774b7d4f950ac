package distil

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
)

const (
	// mostAxes fills six strips, with the residual and the two columns that a network adds.
	mostAxes = 6*simd.Strip - 3
	// axesRows is the number of rows from which the axes are found.
	axesRows = 3000
	// Leading axes serve only if they have so many rows each, and hold this share of the variance.
	rowsPerAxis        = 5
	leastVarianceShare = 0.9
)

// axes are the principal axes of the rows. Distances and dot products are the same
// along them, and each can be given a step that suits its variance. Of wide rows
// only the leading axes are kept, and the atoms stay within their span.
type axes struct {
	host      gram.Host
	centre    []float64 // zero for dot products
	vectors   []float64 // a row for each axis
	variances []float64
	// hasResidual adds a last coordinate: a row's distance from the span, which is 0 for an atom.
	hasResidual bool
}

// findAxes returns nil where they would not serve: for sparse rows, for the L1
// distance, and for wide rows whose variance is not mostly in the leading axes.
func findAxes(ctx context.Context, host gram.Host, s Sample, pool Units, seed uint64) *axes {
	s = s.first(axesRows)
	_, columns := s.X.Dims()
	count := min(columns, mostAxes)
	switch {
	case s.X.Sparse() || !pool.movable():
		return nil
	case pool.radial() && pool.Kernel.Base() == kernel.L1:
		return nil
	case count < columns && len(s.Rows) < rowsPerAxis*count:
		return nil
	}
	a := &axes{host: host, centre: make([]float64, columns)}
	if pool.radial() {
		a.centre = s.mean()
		a.hasResidual = count < columns
	}
	x := a.centred(s.X, s.Rows)
	basis := a.leadingSubspace(ctx, x, count, seed)

	// The axes are the eigenvectors of the covariance within that subspace.
	along := a.products(ctx, basis, x, columns)
	covariance := a.products(ctx, along, along, len(s.Rows))
	floats.Scale(1/float64(len(s.Rows)), covariance)
	if !number.Finite(floats.Norm(covariance, 1)) {
		return nil
	}
	var eigen mat.EigenSym
	if converged := eigen.Factorize(mat.NewSymDense(count, covariance), true); !converged {
		return nil
	}
	var eigenvectors mat.Dense
	eigen.VectorsTo(&eigenvectors)
	a.vectors = a.products(ctx, transposed(eigenvectors.RawMatrix().Data, count), transposed(basis, columns), count)
	a.variances = eigen.Values(nil)

	wholeVariance := dot(x, x) / float64(len(s.Rows))
	if !(number.Sum(a.variances) > leastVarianceShare*wholeVariance) {
		return nil
	}
	return a
}

// leadingSubspace returns an orthonormal basis of about the span of the centred rows' first
// so many principal axes. It multiplies a random basis by their covariance a few times.
func (a *axes) leadingSubspace(ctx context.Context, x []float64, count int, seed uint64) []float64 {
	const iterations = 3
	columns := len(a.centre)
	rng := rand.New(rand.NewPCG(seed, 0))
	basis := make([]float64, count*columns)
	for i := range basis {
		basis[i] = rng.NormFloat64()
	}
	orthonormalise(basis, columns)
	if count == columns {
		return basis
	}
	byColumn := transposed(x, columns)
	for range iterations {
		along := a.products(ctx, basis, x, columns)
		basis = a.products(ctx, along, byColumn, len(x)/columns)
		orthonormalise(basis, columns)
	}
	return basis
}

// centred returns some rows of x, less the centre, one after another.
func (a *axes) centred(x *data.Matrix, rows []int) []float64 {
	columns := len(a.centre)
	values := make([]float64, len(rows)*columns)
	for i, row := range rows {
		floats.SubTo(values[i*columns:][:columns], x.Row(row).Values, a.centre)
	}
	return values
}

// products returns x y', for row-major matrices of so many columns.
func (a *axes) products(ctx context.Context, x, y []float64, columns int) []float64 {
	multiplier := gram.NewMultiplier(a.host.ISA.Double, len(y)/columns, columns)
	multiplier.SetRows(y)
	products := make([]float64, (len(x)/columns)*(len(y)/columns))
	multiplier.Multiply(ctx, a.host.Pool, products, x)
	return products
}

func transposed(x []float64, columns int) []float64 {
	return mat.DenseCopyOf(mat.NewDense(len(x)/columns, columns, x).T()).RawMatrix().Data
}

// orthonormalise is Gram and Schmidt's process, twice over for each row. A row that
// the earlier ones span becomes zero.
func orthonormalise(x []float64, columns int) {
	const rounding = 1e-12
	rows := slices.Collect(slices.Chunk(x, columns))
	for i, row := range rows {
		before := floats.Norm(row, 2)
		for range 2 {
			for _, earlier := range rows[:i] {
				floats.AddScaled(row, -floats.Dot(row, earlier), earlier)
			}
		}
		if after := floats.Norm(row, 2); after > rounding*before {
			floats.Scale(1/after, row)
		} else {
			clear(row)
		}
	}
}

// coordinates returns the rows of x along the axes. Without withResidual, they are
// projected onto the axes' span.
func (a *axes) coordinates(ctx context.Context, x *data.Matrix, withResidual bool) (*data.Matrix, error) {
	const batchRows = 1024
	n, columns := x.Dims()
	count := len(a.variances)
	width := count
	if a.hasResidual {
		width++
	}
	values := make([]float64, n*width)
	_ = a.host.Pool.For(ctx, (n+batchRows-1)/batchRows, func(b int) {
		batch := seq.Range(b*batchRows, min((b+1)*batchRows, n))
		along := a.products(ctx, a.centred(x, batch), a.vectors, columns)
		for i, row := range batch {
			z := values[row*width:][:width]
			copy(z, along[i*count:][:count])
			if withResidual {
				squaredLength := gram.Distance(x.Row(row), data.Row{Values: a.centre}, false)
				z[count] = math.Sqrt(max(squaredLength-dot(z, z), 0))
			}
		}
	})
	if err := ctx.Err(); err != nil { // the only way for the loop or a product to fail
		return nil, err
	}
	return data.NewDense(n, width, values)
}

// restore returns atoms in the rows' own coordinates.
func (a *axes) restore(atoms *data.Matrix) (*data.Matrix, error) {
	n, _ := atoms.Dims()
	columns := len(a.centre)
	values := slices.Repeat(a.centre, n)
	for j := range n {
		for k, v := range atoms.Row(j).Values[:len(a.variances)] {
			floats.AddScaled(values[j*columns:][:columns], v, a.vectors[k*columns:][:columns])
		}
	}
	return data.NewDense(n, columns, values)
}
