package distil

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

// unitValue is a unit by its definition.
func unitValue(u Units, j int, x []float64) float64 {
	atom := u.Atoms.Row(j).Values
	if u.Feature == model.Section {
		return u.Kernel.Eval(atom, x)
	}
	switch z := floats.Dot(atom, x) + u.Offsets[j]; u.Feature {
	case model.GaussianDerivative:
		return -z * math.Exp(-z*z/2)
	case model.ReLU:
		return max(z, 0)
	case model.Tanh:
		return math.Tanh(z)
	case model.Sigmoid:
		return 1 / (1 + math.Exp(-z))
	default:
		return math.Cos(z)
	}
}

// outputsAt is a net by its definition.
func outputsAt(n Net, x []float64) []float64 {
	outputs := slices.Clone(n.Bias)
	for j := range n.Units.count() {
		floats.AddScaled(outputs, unitValue(n.Units, j, x), n.Weights[j*len(outputs):][:len(outputs)])
	}
	return outputs
}

func targetOf(s Sample, row int) []float64 { return s.Y[row*s.Outputs:][:s.Outputs] }

// sharesOf returns the share of the weight that each of a sample's rows has.
func sharesOf(s Sample) []float64 {
	shares := slices.Repeat([]float64{1}, len(s.Rows))
	if s.Weights != nil {
		for i, row := range s.Rows {
			shares[i] = s.Weights[row]
		}
	}
	floats.Scale(1/floats.Sum(shares), shares)
	return shares
}

// meanSquaredError is that of a net, over the rows and the outputs.
func meanSquaredError(n Net, s Sample) (loss float64) {
	for i, share := range sharesOf(s) {
		distance := floats.Distance(outputsAt(n, s.X.Row(s.Rows[i]).Values), targetOf(s, s.Rows[i]), 2)
		loss += share * distance * distance / float64(s.Outputs)
	}
	return loss
}

// crossEntropy is that of the softmax of a net's outputs.
func crossEntropy(n Net, s Sample) (loss float64) {
	for i, share := range sharesOf(s) {
		outputs := outputsAt(n, s.X.Row(s.Rows[i]).Values)
		loss += share * (floats.LogSumExp(outputs) - floats.Dot(outputs, targetOf(s, s.Rows[i])))
	}
	return loss
}

// ridgeByQR solves ridge regression as plain least squares, with a further row for each weight.
func ridgeByQR(u Units, s Sample, ridge float64) Net {
	units := u.count()
	design := mat.NewDense(len(s.Rows)+units, units+1, nil)
	targets := mat.NewDense(len(s.Rows)+units, s.Outputs, nil)
	for i, share := range sharesOf(s) {
		root := math.Sqrt(share)
		for j := range units {
			design.Set(i, j, root*unitValue(u, j, s.X.Row(s.Rows[i]).Values))
		}
		design.Set(i, units, root)
		floats.ScaleTo(targets.RawRowView(i), root, targetOf(s, s.Rows[i]))
	}
	for j := range units {
		design.Set(len(s.Rows)+j, j, math.Sqrt(ridge))
	}
	var solution mat.Dense
	testkit.Must(0, solution.Solve(design, targets))
	all := mat.DenseCopyOf(&solution).RawMatrix().Data
	return Net{Units: u, Weights: all[:units*s.Outputs], Bias: all[units*s.Outputs:]}
}

func normals(rng *rand.Rand, n int, mean float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = mean + rng.NormFloat64()/2
	}
	return x
}

// randomNet returns a net, and weighted rows off the origin whose three targets sum to 1.
func randomNet(feature model.Feature, spec string, rows, units int) (Net, Sample) {
	const columns, outputs = 3, 3
	rng := testkit.Rand(1)
	x := testkit.Must(data.NewDense(rows, columns, normals(rng, rows*columns, 0.5)))
	s := Sample{X: x, Outputs: outputs, Rows: rng.Perm(rows)}
	for range rows {
		a, b := rng.Float64()/2, rng.Float64()/2
		s.Y = append(s.Y, a, b, 1-a-b)
		s.Weights = append(s.Weights, 0.5+rng.Float64())
	}
	atoms := testkit.Must(data.NewDense(units, columns, normals(rng, units*columns, 0.5)))
	u := Units{Feature: feature, Kernel: testkit.Kernel(spec), Atoms: atoms}
	if feature != model.Section {
		u.Offsets = normals(rng, units, 0)
	}
	return Net{Units: u, Weights: normals(rng, units*outputs, 0), Bias: normals(rng, outputs, 0)}, s
}

func testHost() gram.Host { return testkit.Must(gram.NewHost(0)) }

func wantAllNear(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: got %d numbers, want %d", what, len(got), len(want))
	}
	for i := range want {
		testkit.Near(t, what, got[i], want[i], tolerance)
	}
}
