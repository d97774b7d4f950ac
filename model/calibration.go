package model

// A Calibration turns a model's outputs into probabilities, in LIBSVM's forms.
// Only the field for the model's task is set.
type Calibration struct {
	// Sigmoids has one for each pair of a classifier's labels.
	Sigmoids []PairSigmoid `json:"sigmoids,omitempty"`
	// Laplace is the scale of a regressor's errors, in the units of its output.
	Laplace float64 `json:"laplace,omitempty"`
	// Marks are a novelty detector's decision values at rising probabilities.
	Marks []float64 `json:"marks,omitempty"`
}

// A PairSigmoid gives a pair's first label the probability 1 / (1 + exp(A d + B))
// at the decision value d.
type PairSigmoid struct {
	A float64 `json:"a"`
	B float64 `json:"b"`
}
