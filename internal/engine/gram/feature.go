package gram

import (
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/enum"
	"github.com/kernwright/kernwright/kernel"
)

// A Feature is the function of a row x that an atom a stands for.
type Feature int

// The features. For a neuron or a wave, z = a.x + offset.
const (
	Section            Feature = iota // Kernel(x, a)
	GaussianDerivative                // the neuron -z exp(-z^2/2)
	ReLU                              // the neuron max(z, 0)
	Tanh                              // the neuron tanh z
	Sigmoid                           // the neuron 1 / (1 + exp(-z))
	Fourier                           // the wave cos z; a model weighs sin z beside it
)

var featureNames = enum.Names[Feature]{
	Section:            "kernel",
	GaussianDerivative: "gaussian-derivative",
	ReLU:               "relu",
	Tanh:               "tanh",
	Sigmoid:            "sigmoid",
	Fourier:            "fourier",
}

// String returns kernel, gaussian-derivative, relu, tanh, sigmoid or fourier.
func (f Feature) String() string { return featureNames.Of(f) }

// MarshalText implements [encoding.TextMarshaler].
func (f Feature) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (f *Feature) UnmarshalText(text []byte) error { return featureNames.Read(f, text, "feature") }

// IsNeuron reports whether the feature is an activation of a.x + offset.
func (f Feature) IsNeuron() bool { return f >= GaussianDerivative && f <= Sigmoid }

// A Map gives the value of a pair of rows. It is plain data, so that any device can take it.
type Map struct {
	Feature Feature
	// Kernel has its rate set. Only a [Section] uses it.
	Kernel kernel.Kernel
	// Raw leaves the pair's distance or dot product as it is, in place of the feature's value.
	Raw bool
}

// The kernels that stand for a dot product and a squared distance. Neither spec can fail to parse.
var (
	product, _  = kernel.Parse("linear,rate=1")
	gaussian, _ = kernel.Parse("gaussian,rate=1")
)

// SquaredDistance is the map |x - a|^2.
var SquaredDistance = Map{Kernel: gaussian, Raw: true}

// base returns the kernel whose distance or dot product the map starts from.
func (m Map) base() kernel.Kernel {
	if m.Feature == Section {
		return m.Kernel
	}
	return product
}

// isKernel reports whether the map's values are those of its kernel.
func (m Map) isKernel() bool { return m.Feature == Section && !m.Raw }

// HasWeights reports whether a sum of the map's values for the rows x is a product with one
// vector of weights, as under a linear kernel, and whether that vector is cheap to hold beside them.
func HasWeights(m Map, x *rows.Matrix) bool {
	const fewColumns = 1 << 20
	_, columns := x.Dims()
	isLinear := m.isKernel() && m.Kernel.Base() == kernel.Linear && m.Kernel.Depth() == 0
	return isLinear && columns <= max(rows.Entries(x), fewColumns)
}

// Points are the rows on one side of a kernel matrix.
type Points struct {
	X *rows.Matrix
	// Offsets, unless it is empty, has a number for each row to add to its dot products.
	// Only neurons and waves have them.
	Offsets []float64
}

// Len returns the number of points.
func (p Points) Len() int {
	n, _ := p.X.Dims()
	return n
}

// offsets returns those of the points from up to to, if they have any.
func (p Points) offsets(from, to int) []float64 {
	if len(p.Offsets) == 0 {
		return nil
	}
	return p.Offsets[from:to]
}
