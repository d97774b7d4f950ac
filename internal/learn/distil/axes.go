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
	"github.com/kernwright/kernwright/internal/seq"
)

// axes are the principal axes of the rows. Distances and dot products are the same
// along them, and each can be given a step that suits its variance. Of wide rows
// only the leading axes are kept, and the atoms stay within their span.
type axes struct {
	ops       *simd.Ops[float64]
	centre    []float64 // zero for dot products
	vectors   []float64 // a row for each axis
	variances []float64
	// rest adds a last coordinate: a row's distance from the span, which is 0 for an atom.
	rest bool
}

// findAxes returns nil where they would not serve: for sparse rows, for the L1
// distance, and for wide rows whose variance is not mostly in the leading axes.
func (f *fitter) findAxes(ctx context.Context) *axes {
	u, s := f.Pool, f.Train.first(3000)
	if !u.movable() || s.X.Sparse() || u.l1() {
		return nil
	}
	_, columns := s.X.Dims()
	a := &axes{ops: f.isa.Double, centre: make([]float64, columns)}
	if u.radial() {
		a.centre, _ = centreOf(s)
	}
	x := a.centred(s.X, s.Rows)
	count := min(columns, 189) // which a block's three further columns bring to six strips
	a.rest = count < columns && u.radial()

	// Subspace iteration on the covariance, and then its eigenvectors within the subspace.
	rng, turned := rand.New(rand.NewPCG(f.Seed, 0)), transposed(x, columns)
	a.vectors = make([]float64, count*columns)
	for i := range a.vectors {
		a.vectors[i] = rng.NormFloat64()
	}
	orthonormalise(a.vectors, columns)
	for round := 0; count < columns && round < 3 && ctx.Err() == nil; round++ {
		a.vectors = a.products(a.products(a.vectors, x, columns), turned, len(s.Rows))
		orthonormalise(a.vectors, columns)
	}
	along := a.products(a.vectors, x, columns)
	var eigen mat.EigenSym
	covariance := scaled(a.products(along, along, len(s.Rows)), 1/float64(len(s.Rows)))
	if !(floats.Norm(covariance, 1) < math.MaxFloat64) || !eigen.Factorize(mat.NewSymDense(count, covariance), true) {
		return nil
	}
	var rotation mat.Dense
	eigen.VectorsTo(&rotation)
	a.vectors = a.products(transposed(rotation.RawMatrix().Data, count), transposed(a.vectors, columns), count)
	a.variances = eigen.Values(nil)
	if whole := dot(x, x) / float64(len(s.Rows)); !(total(a.variances) > 0.9*whole) || count < columns && len(s.Rows) < 5*count {
		return nil
	}
	return a
}

// centred returns some rows of x, less the centre, one after another.
func (a *axes) centred(x *data.Matrix, rows []int) []float64 {
	values := make([]float64, len(rows)*len(a.centre))
	for i, row := range rows {
		floats.SubTo(values[i*len(a.centre):][:len(a.centre)], x.Row(row).Values, a.centre)
	}
	return values
}

// products returns the dot product of each row of x with each row of y.
func (a *axes) products(x, y []float64, columns int) []float64 {
	rows, count := len(x)/columns, len(y)/columns
	width := simd.Pad(count)
	panel, padded := make([]float64, width*columns), make([]float64, rows*width)
	packRows(panel, y, columns)
	for from := 0; from < width; from += simd.Strip { // a strip at a time stays in the cache
		strip := make([]float64, rows*simd.Strip)
		a.ops.AddProduct(strip, panel[from*columns:], x, simd.Strip, columns)
		for i := range rows {
			copy(padded[i*count+from:(i+1)*count], strip[i*simd.Strip:][:simd.Strip])
		}
	}
	return padded[:rows*count]
}

func transposed(x []float64, columns int) []float64 {
	return mat.DenseCopyOf(mat.NewDense(len(x)/columns, columns, x).T()).RawMatrix().Data
}

// orthonormalise is Gram and Schmidt's process, twice over for each row. A row that
// the earlier ones span becomes zero.
func orthonormalise(x []float64, columns int) {
	rows := slices.Collect(slices.Chunk(x, columns))
	for i, row := range rows {
		before := floats.Norm(row, 2)
		for _, earlier := range slices.Concat(rows[:i], rows[:i]) {
			floats.AddScaled(row, -floats.Dot(row, earlier), earlier)
		}
		if after := floats.Norm(row, 2); after > 1e-12*before {
			floats.Scale(1/after, row)
		} else {
			clear(row)
		}
	}
}

// columns is the number of coordinates along the axes.
func (a *axes) columns() int {
	if a.rest {
		return len(a.variances) + 1
	}
	return len(a.variances)
}

// reduce returns the coordinates of rows, or of atoms, along the axes.
func (a *axes) reduce(ctx context.Context, f *fitter, x *data.Matrix, atoms bool) (*data.Matrix, error) {
	const piece = 1024
	n, columns := x.Dims()
	count, values := len(a.variances), make([]float64, n*a.columns())
	err := f.threads.For(ctx, (n+piece-1)/piece, func(p int) {
		rows := seq.Range(p*piece, min((p+1)*piece, n))
		along := a.products(a.centred(x, rows), a.vectors, columns)
		for i, row := range rows {
			z := values[row*a.columns():][:a.columns()]
			if copy(z, along[i*count:][:count]); a.rest && !atoms {
				z[count] = math.Sqrt(max(gram.Distance(x.Row(row), data.Row{Values: a.centre}, false)-dot(z, z), 0))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return data.NewDense(n, a.columns(), values)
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

// mobility returns the factor on an atom's step in each of so many coordinates.
// It is larger where the rows vary less, as the loss then curves less.
func (a *axes) mobility(columns int) []float64 {
	if a == nil {
		return slices.Repeat([]float64{1}, columns)
	}
	factors, mean := make([]float64, columns), total(a.variances)/float64(len(a.variances))
	for k, v := range a.variances {
		factors[k] = 1 / (max(v, 0)/mean + 0.1)
	}
	return factors
}
