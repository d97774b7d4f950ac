package svm_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
)

// Wide rows have arithmetics of their own, whose rounding such data would magnify.
func TestAwkwardWideRows(t *testing.T) {
	const n, columns = 160, 530
	plain := testkit.Matrix(testkit.Rand(11), n, columns, 1)
	y := targetOf(labelled(plain, 3))
	same := func(_, _ int, v float64) float64 { return v }
	farOutlier := func(row, _ int, v float64) float64 {
		if row == 7 {
			return 1e4 * v
		}
		return v
	}
	for name, c := range map[string]struct {
		kernel string
		value  func(row, column int, v float64) float64
	}{
		"deep":        {"gaussian,rate=0.02,depth=3", same},
		"polynomial":  {"poly,rate=1,degree=2,offset=1", same},
		"outlier":     {"gaussian,rate=0.5", farOutlier},
		"huge offset": {"gaussian,rate=0.5", func(_, j int, v float64) float64 { return v + 1e6*float64(j) }},
		"mixed scales": {"gaussian,rate=0.5", func(_, j int, v float64) float64 {
			return 30 * v * math.Pow(0.5, float64(j%40)) / float64(1+j/40)
		}},
		"far counts": {"gaussian,rate=1e-6", func(_, _ int, v float64) float64 {
			return 1e9 + math.Round(40*math.Tanh(25*v))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			values := slices.Concat(testkit.Rows(plain)...)
			for at, v := range values {
				values[at] = c.value(at/columns, at%columns, v)
			}
			d := withTarget(dense(n, columns, values), y)
			s := svm.Settings{Kernel: testkit.Kernel(c.kernel), Task: model.Classify, Scale: data.NoScale, Cost: 10}
			m, _ := train(t, d, s)
			audit(t, m, d)

			s.Threads, s.Memory = 1, 1
			small, _ := train(t, d, s)
			if !bytes.Equal(file(t, small), file(t, m)) {
				t.Error("the memory or the threads change the model")
			}
		})
	}
}
