package distil

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

type family struct {
	feature model.Feature
	kernel  string
}

var families = []family{
	{feature: model.GaussianDerivative, kernel: "gaussian"},
	{feature: model.ReLU, kernel: "gaussian"},
	{feature: model.Tanh, kernel: "gaussian"},
	{feature: model.Sigmoid, kernel: "gaussian"},
	{feature: model.Fourier, kernel: "gaussian"},
	{kernel: "gaussian,rate=0.7"},
	{kernel: "gaussian,rate=0.02,depth=3"},
	{kernel: "l1,rate=0.6,depth=1"},
	{kernel: "l2,rate=0.8"},
	{kernel: "gaussian,rate=0.4,layer=0:0.5:0.5,depth=2"},
	{kernel: "poly,rate=0.3,offset=0.5,degree=2"},
	{kernel: "linear,rate=0.3,depth=1"},
	{kernel: "sigmoid,rate=0.3,offset=-0.2"},
}

func (f family) String() string { return f.feature.String() + " " + f.kernel }

// unrotatedFitter returns a fitter that takes the rows as they are.
func unrotatedFitter(s Sample, classes bool) *fitter {
	return &fitter{problem: &Problem{Classes: classes}, rotated: &rotation{train: s, heldOut: s}, host: testHost()}
}

func TestGradientsMatchDifferencesOfTheDefinition(t *testing.T) {
	for _, family := range families {
		for _, classes := range []bool{false, true} {
			t.Run(fmt.Sprint(family, " classes=", classes), func(t *testing.T) {
				start, s := randomNet(family.feature, family.kernel, 137, 51) // past one block, and one group
				checkGradient(t, start, s, classes)
			})
		}
	}
}

func TestGradientAddsUpOverManyRounds(t *testing.T) {
	start, s := randomNet(model.Section, "gaussian,rate=0.7", 4200, 3)
	checkGradient(t, start, s, false)
}

// checkGradient compares the slope along a random direction within each part of the parameters.
func checkGradient(t *testing.T, start Net, s Sample, classes bool) {
	t.Helper()
	f := unrotatedFitter(s, classes)
	moving := newMovingNet(f.host.ISA.Double, f.host.Pool, f.networkSpec(start.Units), start)
	network := moving.network
	if !moving.spec.FixedWidth {
		network.Parameters.Sharpness[0] = 0.2
		network.Load()
	}
	definition := func() float64 {
		n, _ := moving.net()
		if classes {
			return crossEntropy(n, s)
		}
		return meanSquaredError(n, s)
	}
	testkit.Near(t, "loss", network.LossAndGradient(t.Context(), s.forEngine()), definition(), 1e-10*definition())

	rng := testkit.Rand(2)
	check := func(part string, parameters, gradient []float64) {
		const h = 1e-6
		direction := normals(rng, len(parameters), 0)
		floats.Scale(1/floats.Norm(direction, 2), direction)
		before := slices.Clone(parameters)
		floats.AddScaledTo(parameters, before, h, direction)
		above := definition()
		floats.AddScaledTo(parameters, before, -h, direction)
		want := (above - definition()) / (2 * h)
		copy(parameters, before)
		testkit.Near(t, part, floats.Dot(gradient, direction), want, 1e-6+1e-4*math.Abs(want))
	}
	check("atoms", network.Parameters.Atoms, network.Gradient.Atoms)
	check("offsets", network.Parameters.Offsets, network.Gradient.Offsets)
	check("sharpness", network.Parameters.Sharpness, network.Gradient.Sharpness)
	check("weights", network.Parameters.Weights, network.Gradient.Weights)
	check("bias", network.Parameters.Bias, network.Gradient.Bias)
}

func TestMovingNetStartsAsTheSameFunction(t *testing.T) {
	for _, family := range families {
		start, s := randomNet(family.feature, family.kernel, 20, 5)
		f := unrotatedFitter(s, false)
		back, finite := newMovingNet(f.host.ISA.Double, f.host.Pool, f.networkSpec(start.Units), start).net()
		if !finite {
			t.Fatalf("%v: the net is not finite", family)
		}
		x := s.X.Row(0).Values
		wantAllNear(t, family.String(), outputsAt(back, x), outputsAt(start, x), 1e-10)
	}
}

// Float32 takes a long step in its difference quotient, but must still point the same way.
func TestSingleGradientPointsAsTheDoubleOne(t *testing.T) {
	for _, family := range families {
		start, s := randomNet(family.feature, family.kernel, 137, 51)
		f := unrotatedFitter(s, true)
		spec := f.networkSpec(start.Units)
		single := newMovingNet(f.host.ISA.Single, f.host.Pool, spec, start).network
		double := newMovingNet(f.host.ISA.Double, f.host.Pool, spec, start).network
		want := double.LossAndGradient(t.Context(), s.forEngine())
		testkit.Near(t, family.String(), single.LossAndGradient(t.Context(), s.forEngine()), want, 1e-4*want)
		rough, exact := toFloat64(single.Gradient.Atoms), double.Gradient.Atoms
		cosine := floats.Dot(rough, exact) / (floats.Norm(rough, 2) * floats.Norm(exact, 2))
		testkit.Near(t, family.String()+": cosine", cosine, 1, 1e-3)
	}
}
