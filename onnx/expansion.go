package onnx

import (
	"math"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// expansion returns the outputs of e, which must have some, at the encoded rows x.
func (b *builder) expansion(x value, e *model.Expansion) value {
	var weights, sineWeights []data.Row
	var biases []float64
	for _, o := range e.Outputs {
		weights = append(weights, data.Row{Index: o.Atoms, Values: o.Weights})
		sineWeights = append(sineWeights, data.Row{Index: o.Atoms, Values: o.Sines})
		biases = append(biases, o.Bias)
	}
	atoms, _ := e.Atoms.Dims()
	var sums value
	switch {
	case atoms == 0:
		sums = b.zeros(x, len(biases))
	case e.Feature == model.Section:
		sums = b.product(b.kernel(x, e.Kernel, e.Atoms), atoms, weights)
	case e.Feature == model.Fourier:
		phases := b.dots(x, e.Atoms)
		cosines := b.op("Sin", b.plus(phases, math.Pi/2)) // older runtimes have no Cos in float64
		cosineSums := b.product(cosines, atoms, weights)
		sineSums := b.product(b.op("Sin", phases), atoms, sineWeights)
		sums = b.op("Add", cosineSums, sineSums)
	default:
		z := b.plus(b.dots(x, e.Atoms), e.Offsets...)
		sums = b.product(b.activation(z, e.Feature), atoms, weights)
	}
	return b.plus(sums, biases...)
}

// dots returns the dot product of each row of x with each atom.
func (b *builder) dots(x value, atoms *data.Matrix) value {
	_, width := atoms.Dims()
	return b.product(x, width, rows.Views(atoms))
}

// activation applies one of the neurons.
func (b *builder) activation(z value, f model.Feature) value {
	switch f {
	case model.ReLU:
		return b.op("Relu", z)
	case model.Tanh:
		return b.op("Tanh", z)
	case model.Sigmoid:
		return b.op("Sigmoid", z)
	default: // the Gaussian's derivative
		negated := b.op("Neg", z)
		gaussian := b.op("Exp", b.times(b.op("Mul", z, z), -0.5))
		return b.op("Mul", negated, gaussian)
	}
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

	base := b.plus(b.times(b.dots(x, atoms), k.Rate()), k.Offset())
	switch k.Base() {
	case kernel.Poly:
		base = b.power(base, float64(k.Degree()))
	case kernel.Sigmoid:
		base = b.op("Tanh", base)
	}
	if exponential {
		// The base may be negative, so the logarithms start at the first layer, exp(base - 1).
		return b.tower(b.minus(base, 1), 1, k.Depth())
	}
	return b.polynomials(base, k)
}

// distance returns what a shift-invariant kernel multiplies by its rate.
func (b *builder) distance(x value, k kernel.Kernel, atoms *data.Matrix) value {
	const (
		accuracy = 1e-10 // of the kernel's values
		// A root near 0 magnifies rounding, but to avoid that altogether would make sparse atoms dense.
		sparseRootSlack = 1e7
	)
	n := norm{squared: k.Base() != kernel.L1, slack: accuracy / (k.Rate() * k.Slope())}
	if k.Base() != kernel.L2 {
		return b.distances(x, atoms, n)
	}
	n.slack *= n.slack
	if atoms.Sparse() {
		n.slack *= sparseRootSlack
	}
	return b.op("Sqrt", b.distances(x, atoms, n))
}

// tower takes the logarithm of the value after some exponential layers, and returns the value after
// more. Layer n maps N to exp(c_n (N - 1)), where c_0 = 1 and c_{n+1} = exp(c_n).
func (b *builder) tower(log value, from, to int) value {
	c := 1.0
	for layer := range to {
		if layer >= from {
			log = b.times(b.expm1(log), c)
		}
		c = math.Exp(c)
	}
	return b.op("Exp", log)
}

// expm1 returns exp(t) - 1 as tanh(t/2) (exp(t) + 1). ONNX has no such operator, and
// the subtraction would lose half the digits at depth 4.
func (b *builder) expm1(t value) value {
	tanh := b.op("Tanh", b.times(t, 0.5))
	return b.op("Mul", tanh, b.plus(b.op("Exp", t), 1))
}

// polynomials applies k's polynomial layers by Horner's rule.
func (b *builder) polynomials(v value, k kernel.Kernel) value {
	coefficients := k.Layer()
	last := len(coefficients) - 1
	for range k.Depth() {
		p := b.times(v, coefficients[last])
		for i := last - 1; i > 0; i-- {
			p = b.op("Mul", b.plus(p, coefficients[i]), v)
		}
		v = b.plus(p, coefficients[0])
	}
	return v
}
