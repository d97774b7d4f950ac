package model

import (
	"archive/zip"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/kernel"
)

// The arrays of a model in NumPy's .npz format are described in docs/interchange.md.
var npzArrays = []string{
	"task", "kernel", "activation", "labels", "prob_a", "prob_b", "columns", "first_index", "center", "spread", "target_center", "target_spread",
	"atoms", "atoms_data", "atoms_indices", "atoms_indptr", "features", "offsets",
	"weights", "weights_data", "weights_indices", "weights_indptr", "bias",
}

// isNPZ reports whether an archive holds only arrays.
func isNPZ(z *zip.Reader) bool {
	return len(z.File) > 0 && !slices.ContainsFunc(z.File, func(f *zip.File) bool { return !strings.HasSuffix(f.Name, ".npy") })
}

func loadNPZ(a npzReader) (*Model, error) {
	for _, f := range a.zip.File {
		// A misspelt scaler must not pass for an absent one.
		if name := strings.TrimSuffix(f.Name, ".npy"); !slices.Contains(npzArrays, name) {
			return nil, fmt.Errorf("a model has no array %.40q", name)
		}
	}
	p := Parts{Training: Training{Method: imported}}
	a.blame("task", p.Task.UnmarshalText([]byte(a.word("task"))))
	a.expansion(&p.Expansion)
	if a.err != nil {
		return nil, a.err
	}
	_, features := p.Expansion.Atoms.Dims()
	p.Encoding = a.encoding(features)
	switch p.Task {
	case Classify:
		a.classes(&p)
	case Regress:
		p.Target = data.Scaler{Center: a.scalar("target_center", 0), Spread: a.scalar("target_spread", 1)}
	}
	if a.err != nil {
		return nil, a.err
	}
	return New(p)
}

var activations = map[string]Feature{"relu": ReLU, "tanh": Tanh, "sigmoid": Sigmoid, "logistic": Sigmoid}

func (a npzReader) expansion(e *Expansion) {
	e.Atoms = a.matrix("atoms", a.whole("features", 0))
	if a.err != nil {
		return
	}
	atoms, _ := e.Atoms.Dims()
	switch {
	case a.has("kernel") == a.has("activation"):
		a.blame("kernel", errors.New("a model has either this or an activation"))
	case a.has("kernel"):
		var err error
		e.Kernel, err = kernel.Parse(a.word("kernel"))
		a.blame("kernel", err)
	default:
		name := a.word("activation")
		if e.Feature, e.Offsets = activations[strings.ToLower(name)], a.vector("offsets", atoms); e.Feature == Section {
			a.blame("activation", fmt.Errorf("%.40q is not relu, tanh or sigmoid", name))
		}
	}
	weights := a.matrix("weights", atoms)
	if a.err != nil {
		return
	}
	outputs, _ := weights.Dims()
	for o, bias := range a.vector("bias", outputs) {
		output := Output{Bias: bias}
		for atom, w := range weights.Row(o).All() {
			if w != 0 {
				output.Atoms, output.Weights = append(output.Atoms, int32(atom)), append(output.Weights, w)
			}
		}
		e.Outputs = append(e.Outputs, output)
	}
}

func (a npzReader) encoding(features int) *data.Encoding {
	var scalers []data.Scaler
	if a.has("center") || a.has("spread") {
		center, spread := a.vector("center", features), a.vector("spread", features)
		for j := range min(len(center), len(spread)) {
			scalers = append(scalers, data.Scaler{Center: center[j], Spread: spread[j]})
		}
	}
	if !a.has("columns") {
		e, err := data.NewArrayEncoding(data.ArrayLayout{Width: features, FirstIndex: a.whole("first_index", 1), Scalers: scalers})
		a.blame("center, spread and first_index", err)
		return e
	}
	var inputs []data.Input
	for j, name := range a.words("columns") {
		inputs = append(inputs, data.Input{Name: name, Kind: "number", Scaler: data.Scaler{Spread: 1}, Fill: math.NaN()})
		if j < len(scalers) {
			inputs[j].Scaler = scalers[j]
		}
	}
	if len(inputs) != features {
		a.blame("columns", fmt.Errorf("%d names for %d features", len(inputs), features))
	}
	e, err := data.NewTableEncoding(inputs)
	a.blame("columns", err)
	return e
}

// classes reads the labels, and brings a network's outputs to the form of [Parts].
func (a npzReader) classes(p *Parts) {
	p.Labels = a.words("labels")
	k, e := len(p.Labels), &p.Expansion
	if k == 2 {
		p.Positive = p.Labels[1]
	}
	if e.Feature == Section {
		if pairs := len(e.Outputs); a.has("prob_a") || a.has("prob_b") {
			p.Calibration = sigmoidsOf(a.vector("prob_a", pairs), a.vector("prob_b", pairs))
		}
		return
	}
	if k == 2 && len(e.Outputs) == 1 { // the second label's logit
		e.Outputs = []Output{{}, e.Outputs[0]}
	}
	if len(e.Outputs) != k || k < 2 {
		a.blame("labels", fmt.Errorf("%d labels for %d outputs", k, len(e.Outputs)))
		return
	}
	if p.PerClass = k > 2; k == 2 {
		e.Outputs = pairOutputs(e.Outputs)
	}
	// Under a softmax, the odds of two labels are the exponential of their difference.
	p.Calibration = &Calibration{Sigmoids: slices.Repeat([]PairSigmoid{{A: -1}}, k*(k-1)/2)}
}
