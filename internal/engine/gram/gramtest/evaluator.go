package gramtest

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
)

// An EvaluatorMaker returns the evaluator to test.
type EvaluatorMaker func(e gram.Expansion) gram.Evaluator

// Evaluator checks an implementation of [gram.Evaluator].
func Evaluator(t *testing.T, newEvaluator EvaluatorMaker) {
	for _, layout := range Layouts {
		t.Run(layout.Name, func(t *testing.T) {
			for _, m := range maps() {
				checkEvaluator(t, newEvaluator, layout, m, 30)
			}
			checkEvaluator(t, newEvaluator, layout, gram.Map{Kernel: testkit.Kernel("gaussian,rate=1")}, 400)
		})
	}
}

// checkEvaluator takes rows like the atoms and rows unlike them, at a loose and a tight tolerance.
func checkEvaluator(t *testing.T, newEvaluator EvaluatorMaker, layout Layout, m gram.Map, atoms int) {
	const relativeError, tightTolerance = 1e-4, 1e-10
	rng := testkit.Rand(5)
	e := gram.Expansion{Map: m, Atoms: layout.points(rng, m, atoms)}
	for _, size := range []int{atoms, atoms / 3, 0} {
		e.Outputs = append(e.Outputs, randomOutput(rng, atoms, size))
	}
	unlike := testkit.Matrix(rng, 5, layout.columns, 1)
	x := rows.Stack(layout.columns, e.Atoms.X.Sparse(), layout.Rows(rng, 30), unlike)
	want := defineOutputs(e, x)

	checkOutputs(t, describe(m), newEvaluator(e), x, want, relativeError*sizeOf(want))
	e.Tolerance = tightTolerance * sizeOf(want)
	checkOutputs(t, describe(m)+" at a tight tolerance", newEvaluator(e), x, want, e.Tolerance/10)
}

// randomOutput has weights on so many of the atoms.
func randomOutput(rng *rand.Rand, atoms, size int) gram.Output {
	output := gram.Output{Bias: rng.NormFloat64(), Weights: normal(rng, size)}
	for _, atom := range someRows(rng, atoms, size) {
		output.Atoms = append(output.Atoms, int32(atom))
	}
	return output
}

// defineOutputs returns an expansion's outputs, by row of x, from their definition.
func defineOutputs(e gram.Expansion, x *rows.Matrix) [][]float64 {
	k := define(e.Map, gram.Points{X: x}, e.Atoms)
	outputs := make([][]float64, len(k))
	for i, values := range k {
		for _, output := range e.Outputs {
			sum := output.Bias
			for j, atom := range output.Atoms {
				sum += output.Weights[j] * values[atom]
			}
			outputs[i] = append(outputs[i], sum)
		}
	}
	return outputs
}

func checkOutputs(t *testing.T, name string, e gram.Evaluator, x *rows.Matrix, want [][]float64, tolerance float64) {
	t.Helper()
	inBatches := func(size int) []float64 {
		got := make([][]float64, len(want))
		for batch := range slices.Chunk(seq.Range(0, len(want)), size) {
			e.Evaluate(t.Context(), x, batch, func(row int, outputs []float64) {
				got[row] = append(got[row], outputs...)
			})
		}
		return slices.Concat(got...)
	}
	got := inBatches(e.BatchRows())
	near(t, name, got, slices.Concat(want...), tolerance)
	near(t, name+", in small batches", inBatches(7), got, 0)

	evaluate := e.ForOneRow()
	outputs := make([]float64, len(want[0]))
	for i := range want {
		evaluate(x.Row(i), outputs)
		near(t, name+", one row", outputs, want[i], tolerance)
	}
	if allocations := testing.AllocsPerRun(2, func() { evaluate(x.Row(0), outputs) }); allocations > 0 {
		t.Errorf("%s: one row takes %v allocations", name, allocations)
	}

	e.Evaluate(ended(t), x, []int{0}, func(int, []float64) {
		t.Errorf("%s: it goes on after its context has ended", name)
	})
}
