package fit

import (
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/smo"
	"github.com/kernwright/kernwright/internal/learn/problem"
)

// leastMemory is what a smaller cap counts as, since even a small problem takes about so much.
const leastMemory = 80 << 20

// Check refuses a problem whose solver would pass the budget even with no cache.
func (b Budget) Check(p *problem.Problem) error {
	const megabyte = 1e6
	rows := p.Data.Len()
	if len(p.Labels) > 2 {
		groups := make([][]int, len(p.Labels))
		for row, class := range p.Class {
			groups[class] = append(groups[class], row)
		}
		rows = gram.LargestPair(groups)
	}
	need := processBytes + smo.Footprint(rows)
	have := b.WithDefaults().Memory
	if need <= max(have, leastMemory) {
		return nil
	}
	return diag.Errorf("solving for %d rows takes %.0f MB beside the data, and the cap is %.0f MB",
		rows, float64(need)/megabyte, float64(have)/megabyte).At(p.Place()).
		Advise("raise %v", diag.Memory).
		Advise("train on fewer rows")
}
