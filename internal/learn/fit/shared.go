package fit

import (
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/learn/problem"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
)

// Shared holds the distances that the sessions on one problem and one base have in common.
type Shared struct {
	Distances *gram.Distances

	// validation lists any validation rows, which are numbered on from the problem's.
	validation []int
	// groups has the problem's, and then the validation rows as one that is in no dual.
	groups [][]int
}

// Share returns what sessions on p and on k's base can share, or nil if that would not pay.
// The validation rows, which may be nil, are encoded rows for [Session.PredictValidation].
func Share(p *problem.Problem, k kernel.Kernel, validation *data.Matrix) *Shared {
	isa, err := simd.Current()
	if err != nil || p.Precomputed != nil || !gram.WorthSharing(p.X) { // Open reports the error
		return nil
	}
	s := &Shared{groups: p.Groups}
	x := p.X
	if validation != nil && canJoin(p, k, validation) {
		n, columns := p.X.Dims()
		more, _ := validation.Dims()
		x = rows.Stack(columns, false, p.X, validation)
		s.validation = seq.Range(n, n+more)
		s.groups = append(slices.Clip(p.Groups), s.validation)
	}
	s.Distances = gram.NewDistances(isa, k, x, slices.Concat(s.groups...))
	if s.Distances == nil {
		return nil
	}
	return s
}

// canJoin reports whether validation rows can lie in one dense matrix with p's.
// Only a distance kernel is sure not to overflow on them.
func canJoin(p *problem.Problem, k kernel.Kernel, validation *data.Matrix) bool {
	_, columns := p.X.Dims()
	_, validationColumns := validation.Dims()
	bothDense := !p.X.Sparse() && !validation.Sparse()
	return bothDense && validationColumns == columns && k.Base().ShiftInvariant()
}
