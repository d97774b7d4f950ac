package distil

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
)

// nearSubspace returns rows off the origin that lie in a random subspace, but for some noise.
func nearSubspace(rows, columns, rank int, noise float64) Sample {
	rng := testkit.Rand(3)
	var x mat.Dense
	coefficients := mat.NewDense(rows, rank, normals(rng, rows*rank, 1))
	x.Mul(coefficients, mat.NewDense(rank, columns, normals(rng, rank*columns, 0)))
	values := x.RawMatrix().Data
	floats.AddScaled(values, noise, normals(rng, len(values), 0))
	return Sample{X: testkit.Must(data.NewDense(rows, columns, values)), Rows: seq.Range(0, rows)}
}

func sectionsOn(s Sample, spec string) Units {
	return Units{Kernel: testkit.Kernel(spec), Atoms: s.X.Select(seq.Range(0, 10))}
}

func TestAxesAreThePrincipalComponents(t *testing.T) {
	const rows, rank = 1000, 4
	for _, columns := range []int{6, mostAxes + 20} {
		s := nearSubspace(rows, columns, rank, 0.1)
		var components stat.PC
		if !components.PrincipalComponents(mat.NewDense(rows, columns, slices.Concat(testkit.Rows(s.X)...)), nil) {
			t.Fatal("gonum found no principal components")
		}
		want := components.VarsTo(nil)[:rank]
		floats.Scale(float64(rows-1)/rows, want)

		got := slices.Clone(findAxes(t.Context(), testHost(), s, sectionsOn(s, "gaussian"), 1).variances)
		slices.Reverse(got)
		wantAllNear(t, "variances", got[:rank], want, 1e-9*want[0])
	}
}

// The residual keeps each row's distance from an atom, although only the leading axes remain.
func TestRotationKeepsANetsValues(t *testing.T) {
	for _, spec := range []string{"gaussian,rate=0.01", "poly,rate=0.01,offset=1,degree=2"} {
		s := nearSubspace(1000, mostAxes+20, 4, 0.1)
		p := &Problem{Train: s, HeldOut: s, Pool: sectionsOn(s, spec), Seed: 1}
		r := testkit.Must(rotate(t.Context(), testHost(), p))
		if _, columns := r.train.X.Dims(); columns > mostAxes+1 {
			t.Fatalf("%s: the rows still have %d columns", spec, columns)
		}
		rotated := Net{Units: r.pool, Weights: normals(testkit.Rand(4), 10, 0), Bias: []float64{1}}
		restored := testkit.Must(r.restore(rotated))
		for row := 500; row < 510; row++ {
			want := outputsAt(restored, s.X.Row(row).Values)
			wantAllNear(t, spec, outputsAt(rotated, r.train.X.Row(row).Values), want, 1e-9)
		}
	}
}

func TestNoAxesWhereTheyWouldNotServe(t *testing.T) {
	cases := map[string]struct {
		sample Sample
		kernel string
	}{
		"the L1 distance":       {sample: nearSubspace(50, 6, 4, 0.1), kernel: "l1"},
		"few wide rows":         {sample: nearSubspace(50, mostAxes+20, 4, 0.1), kernel: "gaussian"},
		"variance on all sides": {sample: nearSubspace(1000, 2*mostAxes, 1, 10), kernel: "gaussian"},
	}
	for name, c := range cases {
		if findAxes(t.Context(), testHost(), c.sample, sectionsOn(c.sample, c.kernel), 1) != nil {
			t.Errorf("found axes for %s", name)
		}
	}
}
