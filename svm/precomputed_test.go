package svm_test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/svm"
)

// Layers on a Gaussian's precomputed values are the layered Gaussian.
func TestPrecomputedEqualsComputed(t *testing.T) {
	const n = 300
	x := testkit.Matrix(testkit.Rand(1), n, 3, 1)
	for _, c := range []struct {
		base, layers string
		classes      int
	}{
		{"gaussian,rate=0.7", "", 3},
		{"gaussian,rate=0.05", ",depth=3", 0},
		{"l1,rate=0.5", ",depth=2,layer=0:0.5:0.5", 2},
		{"gaussian,rate=3000", "", 3}, // mostly zeros, so stored sparsely
	} {
		d := labelled(x, c.classes)
		y := targetOf(d)
		gram := testkit.Gram(testkit.Kernel(c.base), x)
		s := svm.Settings{Kernel: testkit.Kernel(c.base + c.layers), Scale: data.NoScale, Tolerance: 1e-7}
		m, result := train(t, d, s)
		want := predict(t, m, d)

		path := filepath.Join(t.TempDir(), "gram")
		writePrecomputed(t, path, y, gram)
		for layout, given := range map[string]*data.Dataset{
			"serials": testkit.Must(data.ReadFile(path, data.ReadOptions{})),
			"square":  withTarget(dense(n, n, slices.Concat(gram...)), y),
		} {
			t.Run(fmt.Sprint(c, layout), func(t *testing.T) {
				s.Kernel = testkit.Kernel("precomputed" + c.layers)
				m, r := train(t, given, s)
				testkit.Near(t, "objective", r.Objective, result.Objective, 1e-8*math.Abs(result.Objective))
				got := predict(t, reloaded(t, m), given)
				for i, w := range want {
					testkit.Near(t, "value", got[i].Value, w.Value, 1e-5)
					for o, decision := range w.Decisions {
						testkit.Near(t, "decision", got[i].Decisions[o], decision, 1e-5)
					}
				}
			})
		}
	}
}

func TestPrecomputedErrors(t *testing.T) {
	for text, want := range map[string]string{
		"1 1:1 2:0.5 3:0.1\n-1 1:0.5 2:1 3:0.2\n": "a column for each of the 2 rows, not 3",
		"1 0:1 1:1 2:0.5\n-1 0:3 1:0.5 2:1\n":     "0:SERIAL",
		"1 0:2 1:1 2:0.5\n-1 0:1 1:0.5 2:3\n":     "test.csv:1: the precomputed kernel is not symmetric",
		"1 0:1 1:1 2:0.5\n-1 0:2 1:0.5 2:1e40\n":  "test.csv:2: kernel precomputed,rate=1 overflows",
	} {
		wantTypedError(t, read(text), svm.Settings{Kernel: testkit.Kernel("precomputed")}, want)
	}
}
