package model

import "slices"

// PackedOutputs are the outputs of an expansion in a few arrays. An [Output] takes 80 bytes
// beside its weights, and a thousand classes have half a million.
type PackedOutputs struct {
	Biases []float64
	// Output o has the elements Start[o] up to Start[o+1] of Atoms, Weights and any Sines.
	Start          []int
	Atoms          []int32
	Weights, Sines []float64
}

// fits reports whether the arrays fit together.
func (p *PackedOutputs) fits() bool {
	n := len(p.Weights)
	spansWeights := len(p.Start) == len(p.Biases)+1 && p.Start[0] == 0 && p.Start[len(p.Biases)] == n
	return spansWeights && slices.IsSorted(p.Start) && len(p.Atoms) == n && (len(p.Sines) == 0 || len(p.Sines) == n)
}

// outputCount returns the number of e's outputs, in whichever form it has them.
func (e *Expansion) outputCount() int {
	if e.Packed != nil {
		return len(e.Packed.Biases)
	}
	return len(e.Outputs)
}

// output returns one of them, which shares e's memory.
func (e *Expansion) output(o int) Output {
	p := e.Packed
	if p == nil {
		return e.Outputs[o]
	}
	from, to := p.Start[o], p.Start[o+1]
	output := Output{Bias: p.Biases[o], Atoms: p.Atoms[from:to:to], Weights: p.Weights[from:to:to]}
	if len(p.Sines) > 0 {
		output.Sines = p.Sines[from:to:to]
	}
	return output
}

// unpacked returns e with its outputs in a list of its own, whose weights it shares with e.
func (e *Expansion) unpacked() Expansion {
	listed := *e
	listed.Packed = nil
	listed.Outputs = make([]Output, e.outputCount())
	for o := range listed.Outputs {
		listed.Outputs[o] = e.output(o)
	}
	return listed
}

// packed returns e's outputs packed.
func (e *Expansion) packed() *PackedOutputs {
	if e.Packed != nil {
		return e.Packed
	}
	p := &PackedOutputs{Start: []int{0}}
	for _, output := range e.Outputs {
		p.Biases = append(p.Biases, output.Bias)
		p.Atoms = append(p.Atoms, output.Atoms...)
		p.Weights = append(p.Weights, output.Weights...)
		p.Sines = append(p.Sines, output.Sines...)
		p.Start = append(p.Start, len(p.Weights))
	}
	return p
}
