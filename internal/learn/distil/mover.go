package distil

import (
	"math"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// group is the number of units handled together, whose values fit the first-level cache.
const group = 48

// parameters are views of one vector, which is a net or a gradient.
type parameters[T simd.Float] struct {
	all                           []T
	atoms, offsets, weights, bias []T
	sharpness                     []T // one number: the log of what the width is divided by
}

func newParameters[T simd.Float](units, columns, outputs int) (p parameters[T]) {
	p.all = make([]T, units*(columns+1+outputs)+outputs+1)
	rest := p.all
	take := func(n int) (part []T) {
		part, rest = rest[:n], rest[n:]
		return part
	}
	p.atoms, p.offsets, p.sharpness, p.weights, p.bias = take(units*columns), take(units), take(1), take(units*outputs), take(outputs)
	return p
}

// geometry is the part of the vector that places the units.
func (p parameters[T]) geometry() []T { return p.all[:len(p.atoms)+len(p.offsets)+1] }

// A mover evaluates a net and the gradient of its loss, in coordinates
// (x - centre) * scale in which a unit's width is about 1. Each unit is a profile
// of t, a distance or a dot product, and its slope is a difference quotient in t,
// which serves every kernel and activation alike.
type mover[T simd.Float] struct {
	ops     *simd.Ops[T]
	threads *par.Pool
	start   Units
	classes bool
	weighs  bool // whether the gradient covers the weights

	units, columns, outputs int
	centre                  []float64
	scale                   float64
	radial, l1, keepWidth   bool
	profile                 func(t []T)
	nudge                   []T // the polynomial t + h

	net, gradient parameters[T]

	// What load derives from net.
	factor         T   // exp(sharpness)
	sources, terms []T // for simd.Pairwise
	turned         []T // each group's weights, by output and then by atom

	blocks []block[T]
	sums   []sums[T] // for each group
}

// newMover starts from a net.
func newMover[T simd.Float](f *fitter, ops *simd.Ops[T], n Net) *mover[T] {
	h := T(1e-7) // the step of the difference quotient
	if _, single := any(h).(float32); single {
		h = 1.0 / 128
	}
	m := &mover[T]{ops: ops, threads: f.threads, start: n.Units, classes: f.Classes, outputs: f.Train.Outputs, nudge: []T{h, 1}}
	m.units, m.columns = n.Atoms.Dims()
	m.radial, m.keepWidth = n.radial(), f.KeepWidth || !n.radial()
	m.l1 = n.l1()
	m.profile = gram.Profile(ops, gram.Activation(n.Feature), n.Kernel, 1/n.Kernel.Slope())

	var spread float64
	m.centre, spread = centreOf(f.Train.first(2000))
	switch m.scale = n.Kernel.Rate() * n.Kernel.Slope(); {
	case n.Feature != model.Section:
		m.scale = 1 / spread
	case !m.radial: // which has no offset to take up a shift
		clear(m.centre)
		fallthrough
	case n.Kernel.Base() == kernel.Gaussian:
		m.scale = math.Sqrt(m.scale)
	}

	m.net, m.gradient = newParameters[T](m.units, m.columns, m.outputs), newParameters[T](m.units, m.columns, m.outputs)
	for j := range m.units {
		atom := n.Atoms.Row(j).Values
		for k, v := range atom {
			if n.Feature == model.Section {
				m.atom(j)[k] = T((v - m.centre[k]) * m.scale)
			} else {
				m.atom(j)[k] = T(v / m.scale)
			}
		}
		if n.Feature != model.Section {
			m.net.offsets[j] = T(n.Offsets[j] + dot(atom, m.centre))
		}
	}
	convert(m.net.weights, n.Weights)
	convert(m.net.bias, n.Bias)
	m.sources, m.terms, m.turned = make([]T, m.units*m.columns), make([]T, m.units), make([]T, m.units*m.outputs)
	m.sums = make([]sums[T], (m.units+group-1)/group)
	return m
}

// centreOf returns the rows' mean, and the root mean square of a coordinate about it.
func centreOf(s Sample) (centre []float64, spread float64) {
	_, columns := s.X.Dims()
	centre = make([]float64, columns)
	for _, row := range s.Rows {
		for k, v := range s.X.Row(row).Values {
			centre[k] += v / float64(len(s.Rows))
		}
	}
	for _, row := range s.Rows {
		spread += gram.Distance(s.X.Row(row), data.Row{Values: centre}, false) / float64(len(s.Rows)*columns)
	}
	if spread == 0 {
		return centre, 1
	}
	return centre, math.Sqrt(spread)
}

func convert[To, From simd.Float](dst []To, src []From) {
	for i, v := range src {
		dst[i] = To(v)
	}
}

func (m *mover[T]) atom(j int) []T { return m.net.atoms[j*m.columns:][:m.columns] }

// span returns the units of a group.
func (m *mover[T]) span(g int) (from, to int) { return g * group, min((g+1)*group, m.units) }

// result returns the net in the user's coordinates, unless it is not finite.
func (m *mover[T]) result() (n Net, ok bool) {
	n = Net{m.start, make([]float64, len(m.net.weights)), make([]float64, m.outputs)}
	convert(n.Weights, m.net.weights)
	convert(n.Bias, m.net.bias)
	values := make([]float64, len(m.net.atoms))
	convert(values, m.net.atoms)
	n.Offsets = slices.Clone(n.Offsets)
	for j := range m.units {
		atom := values[j*m.columns:][:m.columns]
		if n.Feature != model.Section {
			n.Offsets[j] = float64(m.net.offsets[j]) - dot(scaled(atom, m.scale), m.centre)
			continue
		}
		for k, v := range atom {
			atom[k] = v/m.scale + m.centre[k]
		}
	}
	var err error
	if n.Atoms, err = data.NewDense(m.units, m.columns, values); err == nil && !m.keepWidth {
		n.Units = n.sharpened(math.Exp(float64(m.net.sharpness[0])))
	}
	return n, err == nil
}

// load derives what the passes need from the net's group g. Its sharpness comes
// first, through setFactor.
func (m *mover[T]) load(g int) {
	from, to := m.span(g)
	for j := from; j < to; j++ {
		atom, source, factor := m.atom(j), m.sources[j*m.columns:][:m.columns], m.factor
		if m.terms[j] = m.net.offsets[j]; m.radial && !m.l1 { // |x-a|^2 = |x|^2 + |a|^2 + x.(-2a)
			m.terms[j], factor = factor*factor*dot(atom, atom), -2*factor
		}
		for k, v := range atom {
			source[k] = factor * v
		}
		for o, w := range m.net.weights[j*m.outputs:][:m.outputs] {
			m.turned[from*m.outputs+o*(to-from)+j-from] = w
		}
	}
}

func (m *mover[T]) setFactor() { m.factor = T(math.Exp(float64(m.net.sharpness[0]))) }

// loadAll is load for every group.
func (m *mover[T]) loadAll() {
	m.setFactor()
	for g := range m.sums {
		m.load(g)
	}
}

// rowCost estimates the multiplications that a mover spends on one row, forward and back.
func rowCost(u Units, outputs int) float64 {
	units, columns := u.Atoms.Dims()
	each := columns + simd.Pad(columns+2) + 2*outputs + simd.Pad(outputs) + 50
	if u.l1() {
		each += 30 * columns // scalar code
	}
	if u.Feature == model.Fourier {
		each += 600
	}
	return float64(units+group) * float64(each)
}
