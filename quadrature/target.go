package quadrature

import (
	"context"
	"errors"
	"math"
	"math/cmplx"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/model"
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
	return &measureTarget{k, mu, norm * norm}, nil
}

type measureTarget struct {
	kernel      Kernel
	measure     *Measure
	squaredNorm float64
}

func (t *measureTarget) Kernel() Kernel                     { return t.kernel }
func (t *measureTarget) Embedding(v []float64) []complex128 { return t.measure.Eval(t.kernel, v) }
func (t *measureTarget) SquaredNorm() float64               { return t.squaredNorm }

// DataTarget returns the responses y at the inputs x, with a slice for each
// component, as a target under the [UnitaryKernel] of a feature. A measure's
// distance from it is the training RMSE of its network, so [Greedy] on it is greedy
// least squares: the paper's UKQ. It keeps x, which must not change afterwards.
func DataTarget[W float64 | complex128](phi Feature, x [][]float64, y ...[]W) (Target, error) {
	responses, err := checkedColumns("responses", x, y)
	if err != nil {
		return nil, err
	}
	if phi == nil || len(x) == 0 {
		return nil, errors.New("a target from data needs a feature and at least one input")
	}
	return &dataTarget{phi, x, responses}, nil
}

type dataTarget struct {
	phi Feature
	x   [][]float64
	y   [][]complex128
}

func (t *dataTarget) Kernel() Kernel { return UnitaryKernel(t.phi, t.x) }

func (t *dataTarget) Embedding(v []float64) []complex128 {
	conjugate := Func(func(v, x []float64) complex128 { return times(1/float64(len(t.x)), cmplx.Conj(t.phi.Eval(x, v))) })
	return (&Measure{t.x, t.y}).Eval(conjugate, v)
}

func (t *dataTarget) SquaredNorm() (sum float64) {
	for _, y := range t.y {
		sum += real(inner(y, y)) / float64(len(y))
	}
	return sum
}

// A space holds a target and the atoms chosen so far, and computes their
// embeddings at many points at once.
type space interface {
	squaredNorm() float64
	// survey returns K(v, v) and t(v) at the points, if asked for both, and the
	// embedding of each mix of the atoms.
	survey(ctx context.Context, points [][]float64, both bool, mixes []mix) (survey, error)
	// against returns K(v, atom) for every atom, and then K(v, v).
	against(ctx context.Context, v []float64) ([]complex128, error)
	// keep makes the last such v an atom.
	keep()
}

// A mix is weights on the atoms from first on.
type mix struct {
	first   int
	weights []complex128
}

type survey struct {
	diagonal      []float64
	target, mixes []vector
}

// newSpace returns the fastest space for a target with points of the given length.
func (p processor) newSpace(target Target, dim int) space {
	t, ok := target.(*dataTarget)
	if !ok {
		return &kernelSpace{processor: p, target: target, norm: target.SquaredNorm()}
	}
	var d design = &formulaDesign{p, t.phi, t.x}
	switch phi := t.phi.(type) {
	case realKernel:
		if dim == len(t.x[0]) {
			d = sweptDesign{p.sections(phi.Kernel, denseRows(t.x)), func(points [][]float64) atomSet { return atomSet{x: denseRows(points)} }}
		}
	case Neuron:
		if dim == len(t.x[0])+1 && model.Feature(phi).IsNeuron() {
			d = sweptDesign{p.neurons(gram.Activation(phi), denseRows(t.x)), neuronsAt}
		}
	}
	return p.newDataSpace(d, t.y, slices.Repeat([]float64{1 / float64(len(t.x))}, len(t.x)))
}

// A kernelSpace works from the kernel's values.
type kernelSpace struct {
	processor
	target Target
	norm   float64 // squared
	atoms  [][]float64
	last   []float64
}

func (s *kernelSpace) squaredNorm() float64 { return s.norm }

func (s *kernelSpace) keep() { s.atoms = append(s.atoms, s.last) }

func (s *kernelSpace) against(ctx context.Context, v []float64) ([]complex128, error) {
	k, row := s.target.Kernel(), make([]complex128, len(s.atoms)+1)
	s.last = v
	for l, atom := range append(s.atoms, v) {
		if row[l] = k.Eval(v, atom); cmplx.IsNaN(row[l]) || cmplx.IsInf(row[l]) {
			return nil, errNotFinite
		}
	}
	return row, ctx.Err()
}

func (s *kernelSpace) survey(ctx context.Context, points [][]float64, both bool, mixes []mix) (found survey, err error) {
	k := s.target.Kernel()
	// Mixes of the same atoms share the kernel's values.
	for from, to := 0, 0; from < len(mixes); from = to {
		mu := &Measure{points: s.atoms[mixes[from].first:][:len(mixes[from].weights)]}
		for ; to < len(mixes) && mixes[to].first == mixes[from].first; to++ {
			mu.weights = append(mu.weights, mixes[to].weights)
		}
		embedded, err := s.embed(ctx, k, mu, points)
		if found.mixes = append(found.mixes, embedded...); err != nil {
			return found, err
		}
	}
	if !both {
		return found, nil
	}
	diagonal, err := s.tabulate(ctx, 1, points, func(v []float64) []complex128 { return []complex128{k.Eval(v, v)} })
	if err != nil {
		return found, err
	}
	if found.diagonal = diagonal[0].re; slices.Min(found.diagonal) < -1e-12*math.Abs(slices.Max(found.diagonal)) {
		return found, errors.New("the kernel is negative on its diagonal, so it is not positive semidefinite")
	}
	if t, known := s.target.(*measureTarget); known {
		found.target, err = s.embed(ctx, k, t.measure, points)
	} else {
		found.target, err = s.tabulate(ctx, max(len(s.target.Embedding(points[0])), 1), points, s.target.Embedding)
	}
	return found, err
}
