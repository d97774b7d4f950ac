package problem

import "slices"

// Weight returns a row's own weight, without its class's.
func (p *Problem) Weight(row int) float64 {
	if p.weights == nil {
		return 1
	}
	return p.weights[row]
}

// RowWeights returns each row's weight times its class's, or nil if all are 1.
func (p *Problem) RowWeights() []float64 {
	if p.weights == nil && p.classFactors == nil && !p.Settings.Balanced {
		return nil
	}
	weights := make([]float64, p.Data.Len())
	for row := range weights {
		weights[row] = p.Weight(row)
	}
	p.ApplyClassWeights(weights)
	return weights
}

// ApplyClassWeights multiplies each row's weight by its class's, in place. It
// returns the classes' weights, or nil if all are 1. Balanced weights come from
// the given ones, so a row of weight 0 plays no part.
func (p *Problem) ApplyClassWeights(rowWeights []float64) []float64 {
	classWeights := p.classFactors
	if p.Settings.Balanced {
		classWeights = p.balance(rowWeights)
	}
	if classWeights == nil {
		return nil
	}
	for row := range rowWeights {
		rowWeights[row] *= classWeights[p.Class[row]]
	}
	return classWeights
}

// balance returns the class weights that give each class the mean of their total
// weights, times the caller's factor for it.
func (p *Problem) balance(rowWeights []float64) []float64 {
	totals := make([]float64, len(p.Labels))
	for row, w := range rowWeights {
		totals[p.Class[row]] += w
	}
	var present, mean float64
	for _, total := range totals {
		if total > 0 {
			present++
		}
	}
	for _, total := range totals {
		mean += total / present
	}

	weights := slices.Repeat([]float64{1}, len(totals))
	copy(weights, p.classFactors)
	for c, total := range totals {
		if total > 0 {
			weights[c] *= mean / total
		}
	}
	return weights
}
