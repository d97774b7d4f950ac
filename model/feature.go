package model

import "github.com/kernwright/kernwright/internal/engine/gram"

// A Feature is the function of a row x that each atom a stands for. As text it is
// kernel, gaussian-derivative, relu, tanh, sigmoid or fourier. Its method IsNeuron
// reports whether it is an activation of z = a.x + offset.
type Feature = gram.Feature

// The features.
const (
	Section            = gram.Section            // Kernel(x, a)
	GaussianDerivative = gram.GaussianDerivative // the neuron -z exp(-z^2/2)
	ReLU               = gram.ReLU               // the neuron max(z, 0)
	Tanh               = gram.Tanh               // the neuron tanh z
	Sigmoid            = gram.Sigmoid            // the neuron 1 / (1 + exp(-z))
	Fourier            = gram.Fourier            // cos(a.x) and sin(a.x), each with a weight
)
