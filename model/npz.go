package model

import (
	"archive/zip"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/format/npy"
	"github.com/kernwright/kernwright/internal/pairs"
	"github.com/kernwright/kernwright/kernel"
)

// The arrays of a model in NumPy's .npz format are described in docs/interchange.md.
var npzArrays = []string{
	"task", "kernel", "activation", "labels", "prob_a", "prob_b", "class_weights",
	"columns", "first_index", "center", "spread", "target_center", "target_spread",
	"atoms", "atoms_data", "atoms_indices", "atoms_indptr", "features", "offsets",
	"weights", "weights_data", "weights_indices", "weights_indptr", "bias",
}

var npzActivations = map[string]Feature{"relu": ReLU, "tanh": Tanh, "sigmoid": Sigmoid, "logistic": Sigmoid}

// isNPZ reports whether an archive holds only arrays.
func isNPZ(z *zip.Reader) bool {
	isOther := func(f *zip.File) bool { return !strings.HasSuffix(f.Name, ".npy") }
	return len(z.File) > 0 && !slices.ContainsFunc(z.File, isOther)
}

func loadNPZ(arrays *npy.Archive) (*Model, error) {
	for _, name := range arrays.Names() {
		// A misspelt scaler must not pass for an absent one.
		if !slices.Contains(npzArrays, name) {
			return nil, fmt.Errorf("a model has no array %.40q", name)
		}
	}
	r := &arrayReader{arrays: arrays}
	p := Parts{Training: Training{Method: importMethod}}
	task := r.word("task")
	r.blame("task", p.Task.UnmarshalText([]byte(task)))
	p.Expansion.Atoms = r.matrix("atoms", r.whole("features", 0))
	if r.err != nil {
		return nil, r.err
	}

	atoms, features := p.Expansion.Atoms.Dims()
	readNPZFeature(r, &p.Expansion)
	p.Expansion.Outputs = readNPZOutputs(r, atoms)
	p.Encoding = readNPZEncoding(r, features)
	switch p.Task {
	case Classify:
		readNPZClasses(r, &p)
	case Regress:
		p.Target = data.Scaler{Center: r.scalar("target_center", 0), Spread: r.scalar("target_spread", 1)}
	}
	if r.err != nil {
		return nil, r.err
	}
	return New(p)
}

// readNPZFeature gives e its kernel, or its activation and offsets.
func readNPZFeature(r *arrayReader, e *Expansion) {
	switch {
	case r.arrays.Has("kernel") == r.arrays.Has("activation"):
		r.blame("kernel", errors.New("a model has either this or an activation"))
	case r.arrays.Has("kernel"):
		k, err := kernel.Parse(r.word("kernel"))
		r.blame("kernel", err)
		e.Kernel = k
	default:
		name := r.word("activation")
		feature, known := npzActivations[strings.ToLower(name)]
		if !known {
			r.blame("activation", fmt.Errorf("%.40q is not relu, tanh or sigmoid", name))
		}
		atoms, _ := e.Atoms.Dims()
		e.Feature = feature
		e.Offsets = r.vector("offsets", atoms)
	}
}

func readNPZOutputs(r *arrayReader, atoms int) []Output {
	weights := r.matrix("weights", atoms)
	if r.err != nil {
		return nil
	}
	var outputs []Output
	count, _ := weights.Dims()
	for o, bias := range r.vector("bias", count) {
		output := Output{Bias: bias}
		for atom, weight := range weights.Row(o).All() {
			if weight != 0 {
				output.add(atom, weight)
			}
		}
		outputs = append(outputs, output)
	}
	return outputs
}

func readNPZEncoding(r *arrayReader, features int) *data.Encoding {
	scalers := readNPZScalers(r, features)
	if !r.arrays.Has("columns") {
		layout := data.ArrayLayout{Width: features, FirstIndex: r.whole("first_index", 1), Scalers: scalers}
		encoding, err := data.NewArrayEncoding(layout)
		r.blame("center, spread and first_index", err)
		return encoding
	}

	names := r.words("columns")
	if len(names) != features {
		r.blame("columns", fmt.Errorf("%d names for %d features", len(names), features))
		return nil
	}
	inputs := make([]data.Input, features)
	for j, name := range names {
		inputs[j] = data.Input{Name: name, Kind: "number", Scaler: data.Scaler{Spread: 1}, Fill: math.NaN()}
		if scalers != nil {
			inputs[j].Scaler = scalers[j]
		}
	}
	encoding, err := data.NewTableEncoding(inputs)
	r.blame("columns", err)
	return encoding
}

// readNPZScalers returns one for each feature, or nil.
func readNPZScalers(r *arrayReader, features int) []data.Scaler {
	if !r.arrays.Has("center") && !r.arrays.Has("spread") {
		return nil
	}
	centers := r.vector("center", features)
	spreads := r.vector("spread", features)
	if r.err != nil {
		return nil
	}
	scalers := make([]data.Scaler, features)
	for j := range scalers {
		scalers[j] = data.Scaler{Center: centers[j], Spread: spreads[j]}
	}
	return scalers
}

// readNPZClasses gives a classifier its labels and its calibration.
func readNPZClasses(r *arrayReader, p *Parts) {
	p.Labels = r.words("labels")
	if len(p.Labels) == 2 {
		p.Positive = p.Labels[1]
	}
	switch {
	case p.Expansion.Feature != Section:
		r.blame("labels", p.adoptLogits())
	case r.arrays.Has("prob_a") || r.arrays.Has("prob_b"):
		outputs := len(p.Expansion.Outputs)
		a, b := r.vector("prob_a", outputs), r.vector("prob_b", outputs)
		// Some libraries fill both with zeros, and keep their calibration elsewhere.
		if slices.ContainsFunc(slices.Concat(a, b), func(x float64) bool { return x != 0 }) {
			p.Calibration = sigmoidsOf(a, b)
		}
	}
	if r.arrays.Has("class_weights") {
		p.DecisionRule = &DecisionRule{ClassWeights: r.vector("class_weights", len(p.Labels))}
	}
}

// adoptLogits takes a network's outputs, which are the logits of a softmax, to the form of [Parts].
func (p *Parts) adoptLogits() error {
	k := len(p.Labels)
	logits := p.Expansion.Outputs
	if k == 2 && len(logits) == 1 { // it is the second label's, and the first's is 0
		logits = []Output{{}, logits[0]}
	}
	if len(logits) != k || k < 2 {
		return fmt.Errorf("%d labels for %d outputs", k, len(logits))
	}
	if k == 2 {
		p.Expansion.Outputs = pairOutputs(logits)
	} else {
		p.PerClass = true
	}
	// Under a softmax, the odds of two labels are the exponential of their difference.
	p.Calibration = &Calibration{Sigmoids: slices.Repeat([]PairSigmoid{{A: -1}}, pairs.Count(k))}
	return nil
}
