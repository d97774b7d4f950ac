package gramtest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
)

// A SourceMaker returns the source to test. It is given plain rows: neither precomputed nor shared.
type SourceMaker func(t *testing.T, training gram.Training, r gram.Resources) gram.Source

// ampleMemory holds every value in any test.
const ampleMemory = 1 << 30

// Source checks an implementation of [gram.Source].
func Source(t *testing.T, newSource SourceMaker) {
	for _, layout := range Layouts {
		t.Run(layout.Name, func(t *testing.T) {
			sourceValues(t, newSource, layout)
			sourceResources(t, newSource, threeGroups(layout, 600))
			sourceInterrupted(t, newSource, threeGroups(layout, 150))
		})
	}
	t.Run("plain Gaussian", func(t *testing.T) { // which may have a product of its own
		training := threeGroups(Layouts[0], 600)
		training.Kernel = testkit.Kernel("gaussian,rate=0.2")
		sourceResources(t, newSource, training)
		sourceInterrupted(t, newSource, training)
	})
}

// sourceValues checks each kernel's whole matrix, and the bounds that come with it.
func sourceValues(t *testing.T, newSource SourceMaker, layout Layout) {
	const n = 46
	x := layout.Rows(testkit.Rand(1), n)
	for _, k := range Kernels() {
		training := gram.Training{Kernel: k, X: x, Groups: [][]int{seq.Range(0, n)}}
		source := newSource(t, training, gram.Resources{Pool: par.New(1)})
		opened, release := source.Open(0)
		want := testkit.Gram(k, x)
		if size := largest(want); size > opened.Largest*(1+1e-12) {
			t.Errorf("%v: a value has the size %v, above the bound of %v", k, size, opened.Largest)
		}
		checkWhole(t, fmt.Sprint(k, " in float64"), opened.Double, want, exact*max(opened.Largest, 1))
		if opened.Single != nil {
			checkWhole(t, fmt.Sprint(k, " in float32"), opened.Single, want, opened.Rounding)
		}
		if source.HasSingle() != (opened.Single != nil) {
			t.Errorf("%v: HasSingle is %v", k, source.HasSingle())
		}
		release()
		source.Close()
	}
}

// checkWhole checks that a matrix is near the wanted one, and exactly symmetric.
func checkWhole[T simd.Float](t *testing.T, name string, m smo.Matrix[T], want [][]float64, tolerance float64) {
	t.Helper()
	got := square(t, m, seq.Range(0, len(want)))
	near(t, name, slices.Concat(got...), slices.Concat(want...), tolerance)
	for i := range got {
		for j := range i {
			if got[i][j] != got[j][i] {
				t.Fatalf("%s: (%d, %d) is %v, and its mirror image %v", name, i, j, got[i][j], got[j][i])
			}
		}
	}
}

// square returns the values among a set of m's rows.
func square[T simd.Float](t *testing.T, m smo.Matrix[T], set []int) [][]float64 {
	t.Helper()
	stride := simd.Pad(len(set))
	dst := make([]T, len(set)*stride)
	succeed(t, m.Square(t.Context(), dst, stride, set))
	values := make([][]float64, len(set))
	for a := range values {
		for _, v := range dst[a*stride:][:len(set)] {
			values[a] = append(values[a], float64(v))
		}
	}
	return values
}

// threeGroups returns n rows in random order, in two groups that may fill several panels and a tiny one.
func threeGroups(layout Layout, n int) gram.Training {
	rng := testkit.Rand(4)
	order := rng.Perm(n)
	tiny := n - 25
	return gram.Training{
		Kernel: testkit.Kernel("gaussian,rate=0.2,depth=1"),
		X:      layout.Rows(rng, n),
		Groups: [][]int{order[:n/2-10], order[n/2-10 : tiny], order[tiny:]},
	}
}

// sourceResources checks that neither memory nor threads change a bit of any result.
func sourceResources(t *testing.T, newSource SourceMaker, training gram.Training) {
	want := testkit.Gram(training.Kernel, training.X)
	results := func(r gram.Resources) []float64 {
		source := newSource(t, training, r)
		defer source.Close()
		return Exercise(t, source, training.Groups, want)
	}
	first := results(gram.Resources{Pool: par.New(1), Once: true})
	for _, r := range []gram.Resources{
		{Pool: par.New(3), Memory: 40 << 10, Once: true},
		{Pool: par.New(3), Memory: 400 << 10, Once: true},
		{Pool: par.New(3), Memory: ampleMemory, Once: true},
		{Pool: par.New(3), Memory: ampleMemory},
	} {
		if !slices.Equal(results(r), first) {
			t.Errorf("%d bytes on 3 threads change the results (once: %v)", r.Memory, r.Once)
		}
	}
}

// Exercise uses a source of three groups as training would. It checks each result
// against the kernel matrix k, whose values are at most about 1, and returns them all.
func Exercise(t *testing.T, source gram.Source, groups [][]int, k [][]float64) []float64 {
	t.Helper()
	const singleError = 1e-6
	rng := testkit.Rand(3)
	var results []float64
	for _, chosen := range [][]int{{0, 1}, {0, 2}, {1, 2}, {1}} {
		members := slices.Concat(seq.Pick(groups, chosen)...)
		want := submatrix(k, members, members)
		opened, release := source.Open(chosen...)
		if opened.Single != nil {
			results = append(results, shrink(t, rng, opened.Single, want, singleError)...)
		}
		results = append(results, shrink(t, rng, opened.Double, want, exact)...)
		release()
	}

	tolerance := exact
	if source.HasSingle() {
		tolerance = singleError
	}
	at := someRows(rng, len(k), len(k)/2)
	var vectors []gram.Vector
	want := make([][]float64, len(at))
	for _, size := range []int{70, 0, 1} {
		v := gram.Vector{Rows: rng.Perm(len(k))[:size], Weights: normal(rng, size)}
		vectors = append(vectors, v)
		for i, product := range times(submatrix(k, at, v.Rows), v.Weights) {
			want[i] = append(want[i], product)
		}
	}
	got, err := source.Multiply(t.Context(), at, vectors)
	succeed(t, err)
	near(t, "the source's product", got, slices.Concat(want...), 10*tolerance)
	return append(results, got...)
}

// shrink takes squares and products, as the solver does while it restricts a matrix to ever fewer rows.
func shrink[T simd.Float](t *testing.T, rng *rand.Rand, m smo.Matrix[T], k [][]float64, tolerance float64) []float64 {
	t.Helper()
	const largestSet = 140
	n := len(k)
	var results []float64
	for _, size := range []int{n, n * 3 / 4, n / 3, 20, n} {
		active := someRows(rng, n, size)
		if size < n {
			m.Restrict(active)
		} else {
			m.Restrict(nil)
		}
		for range 2 { // the second round meets cached columns
			set := seq.Pick(active, rng.Perm(size)[:min(size, largestSet)])
			values := slices.Concat(square(t, m, set)...)
			near(t, "square", values, slices.Concat(submatrix(k, set, set)...), tolerance)

			columns := set[:len(set)/2]
			weights := normal(rng, len(columns))
			product := make([]float64, size)
			succeed(t, m.Multiply(t.Context(), product, columns, weights))
			near(t, "product", product, times(submatrix(k, active, columns), weights), 10*tolerance)
			results = append(results, values...)
			results = append(results, product...)
			if direct, ok := m.(smo.Direct); ok {
				overlap(t, m, direct, product, columns, weights, func(rows []int, got []float64) {
					near(t, "product at a few rows", got, times(submatrix(k, rows, columns), weights), 10*tolerance)
				})
			}
		}
	}
	return results
}

// overlap takes a product again, while it takes a square and the product at a few rows, which it hands to check.
func overlap[T simd.Float](t *testing.T, m smo.Matrix[T], direct smo.Direct, product []float64,
	columns []int, weights []float64, check func(rows []int, got []float64),
) {
	t.Helper()
	rows := slices.Concat([]int{0}, columns)
	stride := simd.Pad(len(rows))
	again, few := make([]float64, len(product)), make([]float64, len(rows))
	var errs [3]error
	direct.Together(
		func() { errs[0] = m.Multiply(t.Context(), again, columns, weights) },
		func() {
			errs[1] = m.Square(t.Context(), make([]T, len(rows)*stride), stride, rows)
			errs[2] = direct.MultiplyAt(t.Context(), few, rows, columns, weights)
		},
	)
	succeed(t, errors.Join(errs[:]...))
	near(t, "overlapped product", again, product, 0)
	check(rows, few)
}

// someRows returns so many of n rows, in rising order.
func someRows(rng *rand.Rand, n, size int) []int {
	some := rng.Perm(n)[:size]
	slices.Sort(some)
	return some
}

func submatrix(k [][]float64, at, columns []int) [][]float64 {
	sub := make([][]float64, len(at))
	for a, i := range at {
		sub[a] = seq.Pick(k[i], columns)
	}
	return sub
}

// sourceInterrupted checks that calls which are cancelled say so, and spoil none that follow,
// even if those run side by side.
func sourceInterrupted(t *testing.T, newSource SourceMaker, training gram.Training) {
	source := newSource(t, training, gram.Resources{Pool: par.New(3), Memory: ampleMemory})
	defer source.Close()

	opened, release := source.Open(0, 1)
	n := len(training.Groups[0]) + len(training.Groups[1])
	if opened.Single != nil {
		interrupt(t, opened.Single, n)
	}
	interrupt(t, opened.Double, n)
	release()
	_, err := source.Multiply(ended(t), []int{0, 1}, []gram.Vector{{Rows: []int{2}, Weights: []float64{1}}})
	wantCancelled(t, "the source's Multiply", err)

	want := testkit.Gram(training.Kernel, training.X)
	t.Run("side by side", func(t *testing.T) { // which waits for its parallel tests
		for range 3 {
			t.Run("user", func(t *testing.T) {
				t.Parallel()
				Exercise(t, source, training.Groups, want)
			})
		}
	})
}

func interrupt[T simd.Float](t *testing.T, m smo.Matrix[T], n int) {
	t.Helper()
	all := seq.Range(0, n)
	stride := simd.Pad(n)
	wantCancelled(t, "Multiply", m.Multiply(ended(t), make([]float64, n), all, make([]float64, n)))
	wantCancelled(t, "Square", m.Square(ended(t), make([]T, n*stride), stride, all))
}
