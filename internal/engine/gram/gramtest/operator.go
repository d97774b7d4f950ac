package gramtest

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/testkit"
)

// An OperatorMaker returns the operator to test, on so many threads.
type OperatorMaker func(m gram.Map, atoms gram.Points, threads int) gram.Operator

// Operator checks an implementation of [gram.Operator].
func Operator(t *testing.T, newOperator OperatorMaker) {
	for _, layout := range Layouts {
		t.Run(layout.Name, func(t *testing.T) {
			for _, m := range maps() {
				newOperatorCase(t, layout, m, 35, 13).run(newOperator, 1)
			}
			for _, m := range []gram.Map{{Kernel: testkit.Kernel("gaussian,rate=0.5")}, {Feature: gram.Tanh}} {
				operatorThreads(t, newOperator, layout, m)
			}
			operatorCancelled(t, newOperator, layout)
		})
	}
}

// operatorThreads checks matrices that take many blocks, in each direction.
func operatorThreads(t *testing.T, newOperator OperatorMaker, layout Layout, m gram.Map) {
	for _, shape := range []struct{ points, atoms int }{{points: 2200, atoms: 40}, {points: 14, atoms: 300}} {
		c := newOperatorCase(t, layout, m, shape.points, shape.atoms)
		if !slices.Equal(c.run(newOperator, 1), c.run(newOperator, 3)) {
			t.Errorf("%s: the threads change the results", describe(m))
		}
	}
}

// An operatorCase is a kernel matrix that is known from its definition.
type operatorCase struct {
	t         *testing.T
	mapping   gram.Map
	at, atoms gram.Points
	k         [][]float64
	size      float64 // of its largest value, or 1

	rng     *rand.Rand
	results []float64
}

func newOperatorCase(t *testing.T, layout Layout, m gram.Map, points, atoms int) *operatorCase {
	rng := testkit.Rand(1)
	c := &operatorCase{t: t, mapping: m, at: layout.points(rng, m, points), atoms: layout.points(rng, m, atoms)}
	c.k = define(m, c.at, c.atoms)
	c.size = sizeOf(c.k)
	return c
}

// run checks every method, and returns all their results.
func (c *operatorCase) run(newOperator OperatorMaker, threads int) []float64 {
	c.rng = testkit.Rand(2)
	c.results = nil
	op := newOperator(c.mapping, c.atoms, threads)
	c.checkMultiply(op)
	c.checkRows(op)
	c.checkRow(op)
	c.checkStream(op)
	c.checkMoments(op, false)
	c.checkMoments(op, true)
	c.checkQuadraticForms(newOperator(c.mapping, gram.Points{X: c.atoms.X}, threads))
	return c.results
}

func (c *operatorCase) check(method string, got, want []float64, tolerance float64) {
	c.t.Helper()
	near(c.t, describe(c.mapping)+": "+method, got, want, tolerance)
	c.results = append(c.results, got...)
}

// padded returns v with zeros up to a multiple of a strip.
func padded(v []float64) []float64 {
	return append(slices.Clone(v), make([]float64, simd.Pad(len(v))-len(v))...)
}

// unitVectors returns random vectors whose sizes add up to 1, so that a sum errs no more than a value.
func (c *operatorCase) unitVectors(count int) [][]float64 {
	vectors := make([][]float64, count)
	for v := range vectors {
		vectors[v] = normal(c.rng, c.atoms.Len())
		floats.Scale(1/floats.Norm(vectors[v], 1), vectors[v])
	}
	return vectors
}

// roughError is what float32 may cost, as a share of the largest value.
const roughError = 1e-4

func (c *operatorCase) checkMultiply(op gram.Operator) {
	var pairs atomic.Int64
	vectors := c.unitVectors(3)
	sums, err := op.Multiply(c.t.Context(), gram.Product{
		At:      c.at,
		Vectors: vectors[:2],
		Squares: vectors[2],
		Count:   func(done int) { pairs.Add(int64(done)) },
	})
	succeed(c.t, err)
	c.check("Multiply", sums[0], padded(times(c.k, vectors[0])), exact*c.size)
	c.check("Multiply", sums[1], padded(times(c.k, vectors[1])), exact*c.size)

	rough, err := op.Multiply(c.t.Context(), gram.Product{At: c.at, Vectors: vectors[:1], Rough: true})
	succeed(c.t, err)
	c.check("Multiply roughly", rough[0], padded(times(c.k, vectors[0])), roughError*c.size)

	squares := make([][]float64, len(c.k))
	for i, row := range c.k {
		squares[i] = floats.MulTo(make([]float64, len(row)), row, row)
	}
	c.check("Multiply by squares", sums[2], padded(times(squares, vectors[2])), 2*exact*c.size*c.size)
	if want := c.at.Len() * c.atoms.Len(); pairs.Load() != int64(want) {
		c.t.Errorf("Multiply counts %d pairs of %d", pairs.Load(), want)
	}
}

func (c *operatorCase) checkRows(op gram.Operator) {
	values, err := op.Rows(c.t.Context(), c.at)
	succeed(c.t, err)
	for i, want := range c.k {
		c.check("Rows", values[i], padded(want), exact*c.size)
	}
}

func (c *operatorCase) checkRow(op gram.Operator) {
	first := gram.Points{X: c.at.X.Select([]int{0})} // without its offset
	dst := make([]float64, simd.Pad(c.atoms.Len()))
	succeed(c.t, op.Row(c.t.Context(), dst, first.X.Row(0)))
	c.check("Row", dst[:c.atoms.Len()], define(c.mapping, first, c.atoms)[0], exact*c.size)
}

func (c *operatorCase) checkStream(op gram.Operator) {
	width := c.atoms.Len()
	values := make([]float64, c.at.Len()*width)
	succeed(c.t, op.Stream(c.t.Context(), c.at, func(from, to int, block []float64) {
		floats.Add(values[from*width:to*width], block) // so that a row which comes twice shows
		clear(block)
	}))
	c.check("Stream", values, slices.Concat(c.k...), exact*c.size)
}

// checkMoments checks an unweighted sample in float64, or a weighted one that may be rough.
func (c *operatorCase) checkMoments(op gram.Operator, rough bool) {
	const outputs = 2
	n := c.at.Len()
	s := gram.Sample{X: c.at.X, Rows: c.rng.Perm(n)[1:], Targets: normal(c.rng, n*outputs), Outputs: outputs}
	weights := slices.Repeat([]float64{1}, n)
	tolerance := 4 * exact
	if rough {
		for i := range weights {
			weights[i] = c.rng.Float64()
		}
		s.Weights = weights
		s.Rough = true
		tolerance = roughError
	}
	moments, err := op.Moments(c.t.Context(), s)
	succeed(c.t, err)

	k := define(c.mapping, gram.Points{X: s.X}, c.atoms) // a sample has no offsets
	z := make([][]float64, n)
	for i := range z {
		z[i] = slices.Concat(k[i], s.Targets[i*outputs:][:outputs], []float64{1})
	}
	var got, want []float64
	for j := range z[0] {
		for i := range j + 1 {
			var sum float64
			for _, row := range s.Rows {
				sum += weights[row] * z[row][i] * z[row][j]
			}
			got = append(got, moments.At(i, j))
			want = append(want, sum)
		}
	}
	c.check("Moments", got, want, tolerance*float64(n)*c.size*c.size)
}

// checkQuadraticForms takes few vectors and many, which an operator may treat differently.
func (c *operatorCase) checkQuadraticForms(op gram.Operator) {
	atoms := gram.Points{X: c.atoms.X}
	k := define(c.mapping, atoms, atoms)
	n := int64(atoms.Len())
	for _, count := range []int{2, 20} {
		var pairs atomic.Int64
		vectors := c.unitVectors(count)
		forms, err := op.QuadraticForms(c.t.Context(), vectors, func(done int) { pairs.Add(int64(done)) })
		succeed(c.t, err)
		var want []float64
		for _, z := range vectors {
			want = append(want, floats.Dot(z, times(k, z)))
		}
		c.check("QuadraticForms", forms, want, exact*sizeOf(k))
		if pairs.Load() < n*n/2 || pairs.Load() > n*n {
			c.t.Errorf("QuadraticForms counts %d pairs among %d atoms", pairs.Load(), n)
		}
	}
}

// operatorCancelled checks that every method fails once its context has ended, with results of their shape.
func operatorCancelled(t *testing.T, newOperator OperatorMaker, layout Layout) {
	const n = 40
	ctx := ended(t)
	points := gram.Points{X: layout.Rows(testkit.Rand(3), n)}
	op := newOperator(gram.Map{Kernel: testkit.Kernel("gaussian,rate=1")}, points, 2)
	vectors := [][]float64{make([]float64, n)}

	sums, err := op.Multiply(ctx, gram.Product{At: points, Vectors: vectors})
	wantCancelled(t, "Multiply", err)
	forms, err := op.QuadraticForms(ctx, vectors, nil)
	wantCancelled(t, "QuadraticForms", err)
	values, err := op.Rows(ctx, points)
	wantCancelled(t, "Rows", err)
	moments, err := op.Moments(ctx, gram.Sample{X: points.X, Rows: []int{0}})
	wantCancelled(t, "Moments", err)
	wantCancelled(t, "Row", op.Row(ctx, make([]float64, simd.Pad(n)), points.X.Row(0)))
	wantCancelled(t, "Stream", op.Stream(ctx, points, func(int, int, []float64) {}))
	if len(sums) != 1 || len(forms) != 1 || len(values) != n || moments == nil {
		t.Error("a result that was cut short has lost its shape")
	}
}
