package problem

import (
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/learn/split"
)

// Together returns the group with which each row must be held out, by [split.Groups],
// or nil if every row is alone.
func (p *Problem) Together() []int {
	target := p.Y
	for _, class := range p.Class {
		target = append(target, float64(class))
	}
	return split.Groups(split.Sample{Data: p.Data, X: p.withoutSerials(), Target: target})
}

// WithGroups returns the same problem with the user's group for each row.
func (p *Problem) WithGroups(groups []int) *Problem {
	grouped := *p
	grouped.Data = dataops.WithGroups(p.Data, groups)
	return &grouped
}

// withoutSerials returns X, less the serials of a precomputed kernel, which tell even copies apart.
func (p *Problem) withoutSerials() *data.Matrix {
	if p.Precomputed == nil || p.X.At(0, 0) != float64(p.Precomputed.Columns[0]) {
		return p.X
	}
	height, width := p.X.Dims()
	b := rows.NewBuilder(height, width, rows.Entries(p.X), true)
	var values rows.Row
	for i := range height {
		rows.Clear(&values)
		for j, v := range p.X.Row(i).All() {
			if j > 0 {
				rows.Push(&values, j, v)
			}
		}
		b.Add(values)
	}
	return b.Matrix()
}
