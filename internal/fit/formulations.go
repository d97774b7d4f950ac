package fit

import (
	"slices"

	"github.com/kernwright/kernwright/internal/smo"
	"github.com/kernwright/kernwright/model"
)

// A dual is one output's problem, on the rows of one group or of two in order.
type dual []int

// duals returns one for each pair of classes, or else one for all the rows.
func (p *Problem) duals() []dual {
	if p.Task != model.Classify {
		return []dual{{0}}
	}
	var duals []dual
	for first := range p.Labels {
		for second := first + 1; second < len(p.Labels); second++ {
			duals = append(duals, dual{first, second})
		}
	}
	return duals
}

func (p *Problem) rows(d dual) []int {
	if len(d) == 1 {
		return p.groups[d[0]]
	}
	return slices.Concat(p.groups[d[0]], p.groups[d[1]])
}

// pose returns a dual's problem, given the cost of each of its rows.
func (t *terms) pose(d dual, cost []float64) *smo.Problem {
	n := len(cost)
	p := &smo.Problem{Y: make([]float64, n), Lower: make([]float64, n), Upper: make([]float64, n), Epsilon: t.epsilon, Tolerance: t.Tolerance}
	first := t.groups[d[0]]
	for i, c := range cost {
		switch {
		case c == 0:
		case t.Task == model.Regress:
			p.Y[i], p.Lower[i], p.Upper[i] = t.scaler.Apply(t.Y[first[i]]), -c, c
		case i < len(first):
			p.Y[i], p.Upper[i] = 1, c
		default:
			p.Y[i], p.Lower[i] = -1, -c
		}
	}
	return p
}
