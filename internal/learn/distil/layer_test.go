package distil

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

// pointOf is a layer by its definition.
func pointOf(l *Layer, x data.Row) []float64 {
	point := slices.Clone(l.Shift)
	for input, v := range x.All() {
		floats.AddScaled(point, v, l.Map[input][:len(point)])
	}
	return point
}

// under returns a sample of a layer's points.
func under(l *Layer, s Sample) Sample {
	var values []float64
	for _, row := range rows.Views(s.X) {
		values = append(values, pointOf(l, row)...)
	}
	s.X = rows.Dense(len(values)/len(l.Shift), len(l.Shift), values)
	return s
}

func TestALayersGradientMatchesDifferencesOfTheDefinition(t *testing.T) {
	const n, inputs, coordinates, h = 137, 5, 3, 1e-6 // past one block of rows
	for _, spec := range []string{"gaussian,rate=0.7", "gaussian,rate=0.1,depth=2"} {
		for _, classes := range []bool{false, true} {
			start, s := randomNet(model.Section, spec, n, 51) // past one group
			rng := testkit.Rand(3)
			s.X = rows.Reshape(testkit.Matrix(rng, n, inputs, 0.6), inputs, 0, true)
			s.Weights = nil
			layer := newLayer(inputs, coordinates)
			for _, row := range layer.Map {
				copy(row, normals(rng, coordinates, 0))
			}
			f := unrotatedFitter(under(layer, s), classes)
			moving := newMovingNet(f.host.ISA.Double, f.host.Pool, f.networkSpec(start.Units), start)
			moving.network.Parameters.Sharpness[0] = 0.2
			moving.network.Load()
			net, _ := moving.net()

			l := newMovingLayer(layer, s, 1)
			moving.network.LossAndGradient(t.Context(), l.sample(f.host, s).forEngine())
			byPoint := make([]float64, n*coordinates)
			moving.network.RowGradient(t.Context(), byPoint)
			l.setGradient(s, byPoint)

			means := Sample{X: rows.Reshape(s.X, inputs, 0, false), Rows: s.Rows}.mean()
			for input := range inputs {
				for k := range coordinates {
					lossAt := func(step float64) float64 {
						moved := layer.clone()
						moved.Map[input][k] += step
						moved.Shift[k] -= step * means[input]
						if classes {
							return crossEntropy(net, under(moved, s))
						}
						return meanSquaredError(net, under(moved, s))
					}
					want := (lossAt(h) - lossAt(-h)) / (2 * h)
					testkit.Near(t, spec, l.gradient[input][k], want, 1e-6+1e-4*math.Abs(want))
				}
			}
		}
	}
}

// The target is a bump along one direction of eight inputs, and the start ignores half of them.
func TestALayerFindsTheDirectionThatMatters(t *testing.T) {
	const n, trainRows, inputs = 1200, 1000, 8
	rng := testkit.Rand(1)
	x := rows.Reshape(testkit.Matrix(rng, n, inputs, 1), inputs, 0, true)
	s := Sample{X: x, Outputs: 1}
	for _, row := range rows.Views(x) {
		s.Y = append(s.Y, math.Exp(-math.Pow(floats.Sum(row.Values), 2)/inputs))
	}
	start := make([]float64, inputs*inputs/2)
	for k := range inputs / 2 {
		start[k*inputs/2+k] = 1
	}
	var first *Result
	for _, threads := range []int{1, 3} {
		p := &Problem{
			Train:   s.WithRows(seq.Range(0, trainRows)),
			HeldOut: s.WithRows(seq.Range(trainRows, n)),
			Layer:   rows.Dense(inputs, inputs/2, start),
			Pool:    Units{Kernel: testkit.Kernel("gaussian,rate=0.3"), Atoms: x.Select(seq.Range(0, 50))},
			Threads: threads,
		}
		r := testkit.Must(p.Fit(t.Context(), 3, 0.3, nil))
		loss := meanSquaredError(r.Net, under(r.Layer, p.HeldOut))
		testkit.Near(t, "the reported loss", r.Loss, loss, 1e-9)
		if loss > 1e-3 { // the target's variance is 0.1
			t.Errorf("the held-out loss is %v", loss)
		}
		if first != nil && r.Loss != first.Loss {
			t.Errorf("%d threads give a loss of %v, and one %v", threads, r.Loss, first.Loss)
		}
		first = r
	}
}
