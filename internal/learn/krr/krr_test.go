package krr

import (
	"fmt"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/linalg"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
)

func randomSystem(spec string, n int, fill, ridge float64) System {
	rng := testkit.Rand(1)
	x := testkit.Matrix(rng, n, 6, fill)
	s := System{Kernel: testkit.Kernel(spec), X: x, Ridge: ridge}
	s.Targets = [][]float64{testkit.Wave(rng, x, 0.1), testkit.Wave(rng, x, 1), make([]float64, n)}
	for range n {
		s.Weights = append(s.Weights, 0.5+rng.Float64())
	}
	return s
}

// fitByLU fits some of the rows by the scalar kernel and gonum, and predicts all of them.
func fitByLU(s System, fitted []int) [][]float64 {
	k := testkit.Gram(s.Kernel, s.X)
	c := mat.NewDense(len(fitted), len(fitted), nil)
	for i, row := range fitted {
		c.SetRow(i, seq.Pick(k[row], fitted))
		c.Set(i, i, c.At(i, i)+s.Ridge/s.Weights[row])
	}
	predictions := make([][]float64, len(s.Targets))
	for o, y := range s.Targets {
		var a mat.VecDense
		testkit.Must(0, a.SolveVec(c, mat.NewVecDense(len(fitted), seq.Pick(y, fitted))))
		for _, row := range k {
			predictions[o] = append(predictions[o], floats.Dot(seq.Pick(row, fitted), a.RawVector().Data))
		}
	}
	return predictions
}

func predictions(s System, coefficients []float64) []float64 {
	var fitted []float64
	for _, row := range testkit.Gram(s.Kernel, s.X) {
		fitted = append(fitted, floats.Dot(row, coefficients))
	}
	return fitted
}

func TestEveryMethodAgreesWithLU(t *testing.T) {
	const n = 250
	host := testkit.Must(gram.NewHost(2))
	memories := map[string]int64{"ample": 1 << 30, "float32 only": linalg.SymmetricBytes[float32](n), "Nystrom": 1}
	specs := []string{"gaussian,rate=0.5", "l1,rate=0.3,depth=2", "linear,rate=1", "poly,rate=0.3,offset=1"}
	for name, memory := range memories {
		for i, spec := range specs {
			for _, ridge := range []float64{1, 1e-5, 1e300} {
				s := randomSystem(spec, n, []float64{1, 0.5}[i%2], ridge)
				what := fmt.Sprint(name, ", ", spec, ", ", ridge)
				got, err := Solve(t.Context(), s, Settings{Host: host, Memory: memory, Tolerance: 1e-9})
				if err != nil || got.Direct != (memory > 1) {
					t.Fatalf("%s: %v", what, err)
				}
				if residual := testkit.Must(got.TrueResidual(t.Context(), host)); residual > 1e-7 {
					t.Errorf("%s: the residual is %v after %d iterations", what, residual, got.Iterations)
				}
				if memory == 1<<30 && got.Iterations > 5 {
					t.Errorf("%s: %d iterations on a whole factor", what, got.Iterations)
				}
				for o, want := range fitByLU(s, seq.Range(0, n)) {
					if !floats.EqualApprox(predictions(s, got.Coefficients[o]), want, 1e-6) {
						t.Errorf("%s: output %d differs", what, o)
					}
				}
			}
		}
	}
}

func TestLeaveOutAgreesWithRefitting(t *testing.T) {
	const n = 120
	s := randomSystem("l2,rate=0.5", n, 1, 0.1)
	s.Weights[n-10], s.Weights[n-1] = 1e-300, 1e-50 // one within a group, and one alone
	settings := Settings{Host: testkit.Must(gram.NewHost(2)), Memory: 1 << 30, Tolerance: 1e-9}
	sizes := []int{1, 20, 3, 1}
	got := testkit.Must(testkit.Must(Solve(t.Context(), s, settings)).LeaveOut(t.Context(), sizes))
	at := 0
	for _, size := range sizes {
		from := n - 25 + at
		fitted := slices.Delete(seq.Range(0, n), from, from+size)
		fitted = slices.DeleteFunc(fitted, func(row int) bool { return s.Weights[row] < 1e-20 })
		for o, want := range fitByLU(s, fitted) {
			if !floats.EqualApprox(got[o][at:at+size], want[from:from+size], 1e-4) {
				t.Errorf("group at %d, output %d: got %v, want %v", from, o, got[o][at:at+size], want[from:from+size])
			}
		}
		at += size
	}
}

func TestNystromOnAllRowsIsExact(t *testing.T) {
	const n = 150
	s := randomSystem("l1,rate=0.5", n, 1, 0.1)
	y := testkit.Must(NewNystrom(t.Context(), testkit.Must(gram.NewHost(2)), s, n, 1))
	got := testkit.Must(y.Predict(t.Context(), testkit.Must(y.Solve(t.Context(), s.Ridge)), s.X))
	for o, want := range fitByLU(s, seq.Range(0, n)) {
		if !floats.EqualApprox(got[o], want, 1e-6) {
			t.Errorf("output %d differs", o)
		}
	}
}

func TestTinyWeightsLeaveTheirRowsOut(t *testing.T) {
	const n, tiny = 120, 3
	s := randomSystem("gaussian,rate=0.5", n, 1, 0.1)
	copy(s.Weights, []float64{1e-30, 1e-50, 1e-320})
	host := testkit.Must(gram.NewHost(2))
	for _, memory := range []int64{1 << 30, 1} {
		got := testkit.Must(Solve(t.Context(), s, Settings{Host: host, Memory: memory, Tolerance: 1e-9}))
		if residual := testkit.Must(got.TrueResidual(t.Context(), host)); !(residual < 1e-8) {
			t.Errorf("in %d bytes, the residual is %v", memory, residual)
		}
		for o, want := range fitByLU(s, seq.Range(tiny, n)) {
			if !floats.EqualApprox(predictions(s, got.Coefficients[o]), want, 1e-6) {
				t.Errorf("in %d bytes, output %d differs", memory, o)
			}
		}
	}
}
