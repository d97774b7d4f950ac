package quadrature

import (
	"context"
	"math"
	"math/cmplx"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/cplx"
	"github.com/kernwright/kernwright/quadrature/internal/greedy"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
)

// A Target is a measure to be approximated, known only by its embedding. It must
// be safe for concurrent use.
type Target interface {
	// Kernel returns the kernel of the embedding.
	Kernel() Kernel
	// Embedding returns the components of t(v), the integral of K(v, .).
	Embedding(v []float64) []complex128
	// SquaredNorm returns the target's inner product with itself, or NaN if that
	// is not known. It serves only to report errors and their bounds.
	SquaredNorm() float64
}

// MeasureTarget returns a known measure as a target.
func MeasureTarget(ctx context.Context, k Kernel, mu *Measure) (Target, error) {
	norm, err := Norm(ctx, k, mu)
	if err != nil {
		return nil, err
	}
	target := mu.atoms.AsTarget(k)
	target.SquaredNorm = func() float64 { return norm * norm }
	return &builtInTarget{parts: target}, nil
}

// A builtInTarget is a [Target] that an internal package made.
type builtInTarget struct{ parts measure.Target }

// wrapTarget gives the result of an internal call its public type.
func wrapTarget(parts measure.Target, err error) (Target, error) {
	if err != nil {
		return nil, err
	}
	return &builtInTarget{parts: parts}, nil
}

func (t *builtInTarget) Kernel() Kernel { return t.parts.Kernel }

func (t *builtInTarget) Embedding(v []float64) []complex128 { return t.parts.Embedding(v) }

func (t *builtInTarget) SquaredNorm() float64 {
	if t.parts.SquaredNorm == nil {
		return math.NaN()
	}
	return t.parts.SquaredNorm()
}

// DataTarget returns the responses y at the inputs x, with a slice for each
// component, as a target under the [UnitaryKernel] of a feature. A measure's
// distance from it is the training RMSE of its network, so [Greedy] on it is greedy
// least squares: the paper's UKQ. It keeps x, which must not change afterwards.
func DataTarget[W float64 | complex128](phi Feature, x [][]float64, y ...[]W) (Target, error) {
	responses, err := measure.CheckedValues("responses", x, y)
	if err != nil {
		return nil, err
	}
	if phi == nil || len(x) == 0 {
		return nil, diag.Errorf("a target from data needs a feature and at least one input")
	}
	return &dataTarget{phi: phi, x: x, y: responses}, nil
}

type dataTarget struct {
	phi Feature
	x   [][]float64
	y   [][]complex128
}

func (t *dataTarget) Kernel() Kernel { return UnitaryKernel(t.phi, t.x) }

// Embedding returns mean_i conj(phi(x_i; v)) y_i.
func (t *dataTarget) Embedding(v []float64) []complex128 {
	term := Func(func(v, x []float64) complex128 {
		return cplx.Scale(1/float64(len(t.x)), cmplx.Conj(t.phi.Eval(x, v)))
	})
	responses := measure.Measure{Points: t.x, Weights: t.y}
	return responses.Eval(term, v)
}

func (t *dataTarget) SquaredNorm() float64 {
	var sum float64
	for _, y := range t.y {
		sum += real(cplx.Dot(y, y)) / float64(len(y))
	}
	return sum
}

// design runs on the vector routines, if they know the feature.
func (t *dataTarget) design(host gram.Host) greedy.Design {
	dim := len(t.x[0])
	operator := func(m gram.Map) gram.Operator { return host.Operator(m, gram.Points{X: measure.Matrix(t.x)}) }
	switch phi := t.phi.(type) {
	case measure.Real:
		centres := func(points [][]float64) gram.Points { return gram.Points{X: measure.Matrix(points)} }
		return greedy.OperatorDesign{Operator: operator(gram.Map{Kernel: phi.Kernel}), Dim: dim, Atoms: centres}
	case Neuron:
		if activation := model.Feature(phi); activation.IsNeuron() {
			neurons := operator(gram.Map{Feature: activation})
			return greedy.OperatorDesign{Operator: neurons, Dim: dim + 1, Atoms: measure.Neurons}
		}
	}
	return greedy.FormulaDesign{Host: host, Feature: t.phi, X: t.x}
}

// newSpace returns the fastest space for a target.
func newSpace(host gram.Host, target Target) greedy.Space {
	switch t := target.(type) {
	case *dataTarget:
		shares := slices.Repeat([]float64{1 / float64(len(t.x))}, len(t.x))
		return greedy.NewDataSpace(host, t.design(host), t.y, shares)
	case *builtInTarget:
		return greedy.NewKernelSpace(host, t.parts)
	default:
		parts := measure.Target{Kernel: t.Kernel(), Embedding: t.Embedding, SquaredNorm: t.SquaredNorm}
		return greedy.NewKernelSpace(host, parts)
	}
}
