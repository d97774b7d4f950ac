package onnx

import (
	"math"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// expansion returns the outputs of e, which must have some, at the encoded rows x.
func (b *builder) expansion(x value, e *model.Expansion) value {
	atoms, width := e.Atoms.Dims()
	var (
		weights, sines []data.Row
		biases         []float64
	)
	for _, o := range e.Outputs {
		weights, sines = append(weights, data.Row{Index: o.Atoms, Values: o.Weights}), append(sines, data.Row{Index: o.Atoms, Values: o.Sines})
		biases = append(biases, o.Bias)
	}
	var sums value
	switch {
	case atoms == 0:
		sums = b.zeros(x, len(biases))
	case e.Feature == model.Section:
		sums = b.product(b.kernel(x, e.Kernel, e.Atoms), atoms, weights)
	case e.Feature == model.Fourier:
		phases := b.product(x, width, rowsOf(e.Atoms))
		cosines := b.op("Sin", b.plus(phases, math.Pi/2)) // older runtimes have no Cos in float64
		sums = b.op("Add", b.product(cosines, atoms, weights), b.product(b.op("Sin", phases), atoms, sines))
	default:
		sums = b.product(b.activation(b.plus(b.product(x, width, rowsOf(e.Atoms)), e.Offsets...), e.Feature), atoms, weights)
	}
	return b.plus(sums, biases...)
}

func (b *builder) activation(z value, f model.Feature) value {
	if f == model.GaussianDerivative {
		return b.op("Mul", b.op("Neg", z), b.op("Exp", b.times(b.op("Mul", z, z), -0.5)))
	}
	return b.op(map[model.Feature]string{model.ReLU: "Relu", model.Tanh: "Tanh", model.Sigmoid: "Sigmoid"}[f], z)
}

// kernel returns k between each row and each atom, by the formulas of [kernel.Kernel.At].
func (b *builder) kernel(x value, k kernel.Kernel, atoms *data.Matrix) value {
	exponential := k.Layer() == nil && k.Depth() > 0
	if k.Base().ShiftInvariant() {
		log := b.times(b.distance(x, k, atoms), -k.Rate())
		if exponential {
			return b.tower(log, 0, k.Depth())
		}
		return b.polynomials(b.op("Exp", log), k)
	}
	_, width := atoms.Dims()
	v := b.plus(b.times(b.product(x, width, rowsOf(atoms)), k.Rate()), k.Offset())
	switch k.Base() {
	case kernel.Poly:
		v = b.unless(1, "Pow", v, float64(k.Degree()))
	case kernel.Sigmoid:
		v = b.op("Tanh", v)
	}
	if exponential {
		return b.tower(b.minus(v, 1), 1, k.Depth())
	}
	return b.polynomials(v, k)
}

// distance returns what a shift-invariant kernel multiplies by its rate.
func (b *builder) distance(x value, k kernel.Kernel, atoms *data.Matrix) value {
	const accuracy = 1e-10 // of the kernel's values
	n := norm{squared: k.Base() != kernel.L1, slack: accuracy / (k.Rate() * k.Slope())}
	_, width := atoms.Dims()
	if k.Base() != kernel.L2 {
		return b.distances(x, width, rowsOf(atoms), n)
	}
	// A root near 0 magnifies rounding, but to avoid that altogether would make sparse atoms dense.
	if n.slack *= n.slack; atoms.Sparse() {
		n.slack *= 1e7
	}
	return b.op("Sqrt", b.distances(x, width, rowsOf(atoms), n))
}

// tower takes the logarithm of one exponential layer's value, and returns a later layer's value.
func (b *builder) tower(log value, from, to int) value {
	c := 1.0
	for layer := range to {
		if layer >= from {
			// ONNX has no expm1, and exp(t) - 1 would lose half the digits at depth 4.
			expm1 := b.op("Mul", b.op("Tanh", b.times(log, 0.5)), b.plus(b.op("Exp", log), 1))
			log = b.times(expm1, c)
		}
		c = math.Exp(c)
	}
	return b.op("Exp", log)
}

// polynomials applies k's polynomial layers by Horner's rule.
func (b *builder) polynomials(v value, k kernel.Kernel) value {
	coefficients := k.Layer()
	for range k.Depth() {
		last := len(coefficients) - 1
		p := b.times(v, coefficients[last])
		for i := last - 1; i > 0; i-- {
			p = b.op("Mul", b.plus(p, coefficients[i]), v)
		}
		v = b.plus(p, coefficients[0])
	}
	return v
}
