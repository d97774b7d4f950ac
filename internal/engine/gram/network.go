package gram

import (
	"context"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/kernel"
)

const (
	// networkRows is the number of rows in a block.
	networkRows = 128
	// networkRoundRows is the number of rows whose blocks the threads share in a round.
	networkRoundRows = 16 * networkRows
	// networkUnits is the size of a group of units, whose values on a block fit the first-level cache.
	networkUnits = 48
)

// A NetworkSpec holds all of a [Network] that does not move.
type NetworkSpec struct {
	// Map gives the units' values. Its kernel's rate does not count, as Scale stands for it.
	Map Map

	Units, Outputs int
	// The network sees a dense row x as (x - Centre) * Scale.
	Centre []float64
	Scale  float64

	// Softmax makes the loss -sum_o y_o log softmax(f)_o, in place of mean_o (f_o - y_o)^2.
	Softmax bool
	// FixedWidth and FixedWeights leave the gradient in those at zero.
	FixedWidth, FixedWeights bool
}

// Parameters are views of one vector, which is a network's or its gradient.
type Parameters[T simd.Float] struct {
	All []T
	// Geometry is the atoms, the offsets and the sharpness.
	Geometry []T

	Atoms     []T // by unit, then by column
	Offsets   []T // of neurons
	Sharpness []T // one number: the log of what the units' width is divided by
	Weights   []T // by unit, then by output
	Bias      []T
}

// NewParameters returns zeros for a network.
func NewParameters[T simd.Float](spec NetworkSpec) Parameters[T] {
	atoms, weights := spec.Units*len(spec.Centre), spec.Units*spec.Outputs
	geometry := atoms + spec.Units + 1
	all := make([]T, geometry+weights+spec.Outputs)
	return Parameters[T]{
		All:       all,
		Geometry:  all[:geometry],
		Atoms:     all[:atoms],
		Offsets:   all[atoms : geometry-1],
		Sharpness: all[geometry-1 : geometry],
		Weights:   all[geometry : geometry+weights],
		Bias:      all[geometry+weights:],
	}
}

// A Network is a weighted sum of features whose atoms can move,
//
//	f_o(x) = bias_o + sum_j weight_jo phi(t_j(x)),
//
// where t_j is a distance or a dot product between x and atom j. It gives a loss on
// a sample, and the gradient of that loss. The slope of phi is a difference quotient,
// which serves every kernel and activation alike. One goroutine may use it at a time.
type Network[T simd.Float] struct {
	// After a change to the Parameters, call [Network.Load].
	Parameters Parameters[T]
	// Gradient is set by [Network.LossAndGradient].
	Gradient Parameters[T]

	spec    NetworkSpec
	columns int
	ops     *simd.Ops[T]
	pool    *par.Pool
	metric  simd.Metric
	phi     func(t []T)
	addStep []T // the polynomial t + h, where h is the step of the difference quotient

	// What Load derives from the parameters.
	factor         T   // exp(sharpness)
	sources, terms []T // for simd.Pairwise
	groupWeights   []T // each group's weights, by output and then by unit
	pulls          []T // for [Network.RowGradient]

	blocks []*networkBlock[T]
	groups []groupSums[T]
}

// NewNetwork returns a network whose parameters are zero.
func NewNetwork[T simd.Float](ops *simd.Ops[T], pool *par.Pool, spec NetworkSpec) *Network[T] {
	const doubleStep, singleStep = 1e-7, 1.0 / 128
	h := T(doubleStep)
	if _, single := any(h).(float32); single {
		h = singleStep
	}
	columns := len(spec.Centre)
	return &Network[T]{
		Parameters:   NewParameters[T](spec),
		Gradient:     NewParameters[T](spec),
		spec:         spec,
		columns:      columns,
		ops:          ops,
		pool:         pool,
		metric:       spec.metric(),
		phi:          Profile(ops, spec.Map.Feature, spec.Map.Kernel, 1/spec.Map.Kernel.Slope()),
		addStep:      []T{h, 1},
		sources:      make([]T, spec.Units*columns),
		terms:        make([]T, spec.Units),
		groupWeights: make([]T, spec.Units*spec.Outputs),
		groups:       make([]groupSums[T], (spec.Units+networkUnits-1)/networkUnits),
	}
}

// metric returns what t is.
func (spec NetworkSpec) metric() simd.Metric {
	switch base := spec.Map.base().Base(); {
	case !base.ShiftInvariant():
		return simd.Dot
	case base == kernel.L1:
		return simd.Absolute
	default:
		return simd.Squared
	}
}

// RowCost estimates the multiplications that the loss and the gradient take for one row.
func (spec NetworkSpec) RowCost() float64 {
	const (
		mapCost    = 50  // of phi and its slope
		signCost   = 30  // of a column of the L1 distance's gradient, which is scalar code
		cosineCost = 600 // likewise
	)
	columns := len(spec.Centre)
	each := columns + simd.Pad(columns+2) + 2*spec.Outputs + simd.Pad(spec.Outputs) + mapCost
	if spec.metric() == simd.Absolute {
		each += signCost * columns
	}
	if spec.Map.Feature == Fourier {
		each += cosineCost
	}
	return float64(spec.Units+networkUnits) * float64(each)
}

// Load takes in a change to the parameters.
func (n *Network[T]) Load() {
	n.loadSharpness()
	for g := range n.groups {
		n.loadGroup(g)
	}
}

// MoveUnits calls move for every unit, on all the threads, and then does as Load.
// A call may change that unit's atom and offset.
func (n *Network[T]) MoveUnits(ctx context.Context, move func(unit int)) {
	n.loadSharpness()
	_ = n.pool.For(ctx, len(n.groups), func(g int) {
		from, to := n.unitsOf(g)
		for j := from; j < to; j++ {
			move(j)
		}
		n.loadGroup(g)
	})
}

func (n *Network[T]) loadSharpness() { n.factor = T(math.Exp(float64(n.Parameters.Sharpness[0]))) }

func (n *Network[T]) loadGroup(g int) {
	from, to := n.unitsOf(g)
	outputs := n.spec.Outputs
	for j := from; j < to; j++ {
		atom, factor := n.atom(j), n.factor
		n.terms[j] = n.Parameters.Offsets[j]
		if n.metric == simd.Squared { // |x-a|^2 = |x|^2 + |a|^2 + x.(-2a)
			var squaredLength T
			for _, v := range atom {
				squaredLength += v * v
			}
			n.terms[j] = factor * factor * squaredLength
			factor *= -2
		}
		source := n.sources[j*n.columns:][:n.columns]
		for k, v := range atom {
			source[k] = factor * v
		}
		for o, w := range n.Parameters.Weights[j*outputs:][:outputs] {
			n.groupWeights[from*outputs+o*(to-from)+j-from] = w
		}
	}
}

func (n *Network[T]) atom(j int) []T { return n.Parameters.Atoms[j*n.columns:][:n.columns] }

// unitsOf returns the units of a group.
func (n *Network[T]) unitsOf(g int) (from, to int) {
	return g * networkUnits, min((g+1)*networkUnits, n.spec.Units)
}

// Loss returns the weighted mean loss on s. If ctx ends, it means nothing.
func (n *Network[T]) Loss(ctx context.Context, s Sample) float64 { return n.pass(ctx, s, false) }

// LossAndGradient is [Network.Loss], and sets the Gradient too.
func (n *Network[T]) LossAndGradient(ctx context.Context, s Sample) float64 {
	clear(n.Gradient.Bias)
	loss := n.pass(ctx, s, true)
	n.Gradient.Sharpness[0] = 0
	if !n.spec.FixedWidth {
		for g := range n.groups {
			n.Gradient.Sharpness[0] += n.groups[g].sharpness
		}
	}
	return loss
}

// pass shares the forward pass among the threads by rows, and the backward pass by units.
func (n *Network[T]) pass(ctx context.Context, s Sample, differentiate bool) (loss float64) {
	totalWeight := 0.0
	for _, row := range s.Rows {
		totalWeight += s.weight(row)
	}
	for from := 0; from < len(s.Rows); from += networkRoundRows {
		to := min(from+networkRoundRows, len(s.Rows))
		blockRows := slices.Collect(slices.Chunk(s.Rows[from:to], networkRows))
		for len(n.blocks) < len(blockRows) {
			n.blocks = append(n.blocks, n.newBlock())
		}
		blocks := n.blocks[:len(blockRows)]
		_ = n.pool.For(ctx, len(blocks), func(b int) {
			block := s
			block.Rows = blockRows[b]
			n.forward(blocks[b], block, 1/totalWeight, differentiate)
		})
		for _, b := range blocks {
			loss += b.loss
		}
		if !differentiate {
			continue
		}
		n.addBiasGradient(blocks)
		_ = n.pool.For(ctx, len(n.groups), func(g int) {
			if from == 0 {
				n.clearSums(g)
			}
			n.backward(g, blocks)
			if to == len(s.Rows) {
				n.setGradient(g)
			}
		})
	}
	return loss
}

func (s Sample) target(row int) []float64 { return s.Targets[row*s.Outputs:][:s.Outputs] }

func (s Sample) weight(row int) float64 {
	if s.Weights == nil {
		return 1
	}
	return s.Weights[row]
}
