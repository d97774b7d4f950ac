package grow

import (
	"math"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/random"
)

// candidates returns so many units for forward selection. Sections sit on the training
// rows of x. A neuron or a wave gets a random slope, and passes through a random one of them.
func (g *grower) candidates(x *data.Matrix, train []int, count int) (distil.Units, error) {
	u := distil.Units{Feature: g.settings.Feature, Kernel: g.kernel}
	if u.Feature == model.Section {
		u.Atoms = x.Select(train[:min(count, len(train))])
		return u, nil
	}
	if x.Sparse() {
		return distil.Units{}, diag.Errorf(
			"a %v atom has a number for every column, which does not suit sparse rows", u.Feature).
			At(g.problem.Place()).
			Advise("use %v", diag.Feature.To(model.Section.String()))
	}

	_, columns := x.Dims()
	randomRow := func() data.Row { return x.Row(train[g.rng.IntN(len(train))]) }
	drawSlope := random.Normal(columns, slopeWidth(randomRow))
	var err error
	if u.Feature == model.Fourier {
		drawSlope, err = random.Frequencies(g.kernel, columns)
		if err != nil {
			return distil.Units{}, err
		}
	}
	slopes := make([]float64, 0, count*columns)
	u.Offsets = make([]float64, count)
	for j := range count {
		slope := drawSlope(g.rng)
		slopes = append(slopes, slope...)
		for k, v := range randomRow().Values {
			u.Offsets[j] -= slope[k] * v
		}
	}
	u.Atoms, err = data.NewDense(count, columns, slopes)
	return u, err
}

// slopeWidth returns the standard deviation of slopes under which a neuron's
// argument differs by about 2 between two random rows.
func slopeWidth(randomRow func() data.Row) float64 {
	const pairs = 500
	meanSquare := 0.0
	for range pairs {
		meanSquare += gram.Distance(randomRow(), randomRow(), false) / pairs
	}
	if meanSquare == 0 {
		return 1
	}
	return 2 / math.Sqrt(meanSquare)
}
