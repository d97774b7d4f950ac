package model

import (
	"github.com/kernwright/kernwright/internal/enum"
)

// A Feature is the function of a row x that each atom a stands for.
type Feature int

// The features. For a neuron, z = a.x + offset.
const (
	Section            Feature = iota // Kernel(x, a)
	GaussianDerivative                // the neuron -z exp(-z^2/2)
	ReLU                              // the neuron max(z, 0)
	Tanh                              // the neuron tanh z
	Sigmoid                           // the neuron 1 / (1 + exp(-z))
	Fourier                           // cos(a.x) and sin(a.x), each with a weight
)

var featureNames = enum.Names[Feature]{
	Section: "kernel", GaussianDerivative: "gaussian-derivative", ReLU: "relu", Tanh: "tanh", Sigmoid: "sigmoid", Fourier: "fourier",
}

// String returns kernel, gaussian-derivative, relu, tanh, sigmoid or fourier.
func (f Feature) String() string { return featureNames.Of(f) }

// MarshalText implements [encoding.TextMarshaler].
func (f Feature) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (f *Feature) UnmarshalText(text []byte) error { return featureNames.Read(f, text, "feature") }

// IsNeuron reports whether the feature is an activation of a.x + offset.
func (f Feature) IsNeuron() bool { return f > Section && f < Fourier }
