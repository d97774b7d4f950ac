package paper

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/cplx"
	"github.com/kernwright/kernwright/quadrature/internal/greedy"
	"github.com/kernwright/kernwright/quadrature/internal/random"
)

// ukqProblem is greedy least squares on the sample.
func (f *fitter) ukqProblem() (greedyProblem, error) {
	proposal, err := f.ukqProposal()
	return greedyProblem{newSpace: f.ukqSpace, proposal: proposal}, err
}

// ukqSpace returns the space of the first rows of the sample.
func (f *fitter) ukqSpace(rows int) greedy.Space {
	shares := slices.Clone(f.sample.shares[:rows])
	floats.Scale(1/floats.Sum(shares), shares)
	var y [][]complex128
	for _, output := range f.sample.y {
		y = append(y, cplx.FromReal(output[:rows]))
	}
	design := greedy.OperatorDesign{
		Operator: f.operator(f.sample.x.Select(seq.Range(0, rows))),
		Dim:      f.sample.dim() + 1, // for sections, the index alone
		Atoms:    f.atomsAt,
	}
	return greedy.NewDataSpace(f.host, design, y, shares)
}

func (f *fitter) ukqProposal() (random.Proposal, error) {
	s := f.sample
	switch {
	case f.settings.Feature == model.Section:
		return func(rng *rand.Rand) []float64 { return []float64{float64(rng.IntN(s.size()))} }, nil
	case f.settings.Feature == model.Fourier:
		// A wave is a cosine with a random phase, so that the error that falls is that of the real part.
		frequency, err := f.frequencies()
		if err != nil {
			return nil, err
		}
		return func(rng *rand.Rand) []float64 { return append(frequency(rng), math.Pi*rng.Float64()) }, nil
	case f.settings.ProposalWidth > 0:
		return random.Normal(s.dim()+1, f.settings.ProposalWidth), nil
	}
	// Relative to the kernel, slopes range from nearly linear to as steep as the atoms can resolve.
	const flattest = 0.5
	steepest := 2 + math.Pow(float64(f.settings.Atoms), 1/float64(s.dim()))
	return func(rng *rand.Rand) []float64 {
		steepness := flattest * math.Pow(steepest/flattest, rng.Float64())
		return s.uncentred(s.neuronNearRow(rng, steepness*math.Sqrt(s.rate)))
	}, nil
}

// frequencies draws those of waves: at the proposal's width, or else from the kernel's spectrum.
func (f *fitter) frequencies() (random.Proposal, error) {
	if f.settings.ProposalWidth > 0 {
		return random.Normal(f.sample.dim(), f.settings.ProposalWidth), nil
	}
	return random.Frequencies(f.settings.Kernel, f.sample.dim())
}
