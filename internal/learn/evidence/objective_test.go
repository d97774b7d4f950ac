package evidence

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/kernel"
)

const testRows = 40

// smallProblem has weights and two outputs, the second with many rows at its ends.
// Its inputs are numbers, and indicators that tie.
func smallProblem(rng *rand.Rand) Data {
	inputs := make([][]float64, testRows)
	d := Data{Rows: seq.Range(0, testRows), Targets: make([][]float64, 2)}
	for i := range inputs {
		x := []float64{rng.Float64(), rng.Float64(), rng.Float64(), float64(min(i%5, 1)), float64(i % 7 / 6)}
		inputs[i] = x
		d.Targets[0] = append(d.Targets[0], math.Sin(4*x[0])+0.1*rng.NormFloat64())
		d.Targets[1] = append(d.Targets[1], min(max(x[1]-x[3]+0.1*rng.NormFloat64(), -0.6), -0.1))
		d.Weights = append(d.Weights, 0.5+rng.Float64())
	}
	d.Inputs = func(dst []float64, row int) { copy(dst, inputs[row]) }
	return d
}

// smallLayer gives a kernel about the same reach at any depth.
func smallLayer(rng *rand.Rand, k kernel.Kernel, dense bool) Layer {
	size := 0.4 / k.Slope()
	if k.Base() == kernel.Gaussian {
		size = math.Sqrt(size)
	}
	l := Layer{
		Inputs:      5,
		Coordinates: 4,
		Terms: []Term{
			{Input: 0, Coordinate: 0, Weight: size, Scale: 0, Shape: 0},
			{Input: 1, Coordinate: 0, Weight: size, Scale: 0, Shape: 1},
			{Input: 2, Coordinate: 1, Weight: size, Scale: 1, Shape: NoShape},
			{Input: 3, Coordinate: 2, Weight: size, Scale: 2, Shape: NoShape},
			{Input: 4, Coordinate: 3, Weight: size, Scale: 2, Shape: NoShape},
		},
		Scales: []float64{0.1, -0.2, -0.5},
		Shapes: []float64{0.2, -0.4},
	}
	if dense {
		l = l.WithMix()
		for i := range l.Mix {
			l.Mix[i] += 0.05 * rng.NormFloat64()
		}
	}
	return l
}

// plainMatrix is K + ridge / weights, by the scalar kernel.
func plainMatrix(d Data, k kernel.Kernel, at Fit) *mat.Dense {
	points := make([][]float64, testRows)
	x := make([]float64, at.Layer.Inputs)
	for i := range points {
		points[i] = make([]float64, at.Layer.Coordinates)
		d.Inputs(x, i)
		at.Layer.Mapper().Apply(points[i], x)
	}
	c := mat.NewDense(testRows, testRows, nil)
	c.Apply(func(i, j int, _ float64) float64 { return k.Eval(points[i], points[j]) }, c)
	for i, w := range d.Weights {
		c.Set(i, i, c.At(i, i)+at.Ridge()/w)
	}
	return c
}

func plainLikelihood(d Data, c *mat.Dense) float64 {
	var quadratic float64
	for _, target := range d.Targets {
		y := mat.NewVecDense(testRows, target)
		var a mat.VecDense
		testkit.Must(0, a.SolveVec(c, y))
		quadratic += mat.Dot(&a, y)
	}
	logDet, _ := mat.LogDet(c)
	return -(testRows*math.Log(quadratic/float64(testRows*len(d.Targets))) + logDet) / 2
}

// plainLeaveOneOut refits without each row in turn.
func plainLeaveOneOut(d Data, c *mat.Dense) float64 {
	var squares float64
	for left := range testRows {
		others := slices.Delete(seq.Range(0, testRows), left, left+1)
		among := mat.NewDense(len(others), len(others), nil)
		for i, row := range others {
			among.SetRow(i, seq.Pick(c.RawRowView(row), others))
		}
		var shares mat.VecDense
		testkit.Must(0, shares.SolveVec(among, mat.NewVecDense(len(others), seq.Pick(c.RawRowView(left), others))))
		for _, y := range d.Targets {
			miss := mat.Dot(&shares, mat.NewVecDense(len(others), seq.Pick(y, others))) - y[left]
			switch y[left] {
			case slices.Min(y):
				miss = max(miss, 0)
			case slices.Max(y):
				miss = min(miss, 0)
			}
			squares += d.Weights[left] * miss * miss
		}
	}
	return -testRows * math.Log(squares) / 2
}

func everyKernel() []string {
	specs := []string{"sigmoid,rate=0.1,offset=0.1"}
	bases := []string{"gaussian,rate=1.5", "l1,rate=1.5", "l2,rate=1.5", "linear,rate=0.5", "poly,rate=0.3,offset=0.5"}
	for _, base := range bases {
		for depth := range kernel.MaxDepth + 1 {
			layered := fmt.Sprintf("%s,depth=%d", base, depth)
			specs = append(specs, layered, layered+",layer=0.2:0.5:0.3")
		}
	}
	return specs
}

func TestTheLikelihoodsGradientAgreesWithFiniteDifferences(t *testing.T) {
	for _, spec := range everyKernel() {
		checkGradient(t, spec, false, Likelihood, plainLikelihood)
		checkGradient(t, spec, true, Likelihood, plainLikelihood)
	}
}

func TestTheLeaveOneOutGradientAgreesWithFiniteDifferences(t *testing.T) {
	checkGradient(t, "l1,rate=1.5", false, LeaveOneOut, plainLeaveOneOut)
	checkGradient(t, "gaussian,rate=1.5,depth=2", true, LeaveOneOut, plainLeaveOneOut)
}

func checkGradient(t *testing.T, spec string, dense bool, criterion Criterion, plain func(Data, *mat.Dense) float64) {
	t.Helper()
	rng := testkit.Rand(1)
	k := testkit.Kernel(spec)
	d := smallProblem(rng)
	at := Fit{Layer: smallLayer(rng, k, dense), LogRidge: -1}
	settings := Settings{Kernel: k, Criterion: criterion, Batch: testRows}
	objective := newObjective[float64](testkit.Must(gram.NewHost(1)), d, settings, at.Layer)
	value, gradient, err := objective.evaluate(t.Context(), at, d.Rows)
	if err != nil {
		t.Fatalf("%s: %v", spec, err)
	}
	testkit.Near(t, spec, value, plain(d, plainMatrix(d, k, at)), 1e-6)

	check := func(name string, parameter *float64, got float64) {
		const step = 1e-6
		was := *parameter
		*parameter = was + step
		above := plain(d, plainMatrix(d, k, at))
		*parameter = was - step
		below := plain(d, plainMatrix(d, k, at))
		*parameter = was
		want := (above - below) / (2 * step)
		testkit.Near(t, fmt.Sprint(spec, ": ", name, ", dense ", dense), got, want, 1e-5*(1+math.Abs(want)))
	}
	check("ridge", &at.LogRidge, gradient.LogRidge)
	for i := range at.Layer.Scales {
		check("scale", &at.Layer.Scales[i], gradient.Layer.Scales[i])
	}
	for i := range at.Layer.Shapes {
		check("shape", &at.Layer.Shapes[i], gradient.Layer.Shapes[i])
	}
	for i := range at.Layer.Mix {
		check("mix", &at.Layer.Mix[i], gradient.Layer.Mix[i])
	}
}
