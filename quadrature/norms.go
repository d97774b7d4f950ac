package quadrature

import (
	"context"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/norms"
)

// Norms are those of one output of an expansion, without its bias, as a measure.
type Norms struct {
	// TotalVariation is the sum of the weights' sizes, after equal atoms merge.
	TotalVariation float64
	// KernelNorm is the measure's [Norm]. For sections it is under their kernel, and
	// so the function's own norm in that kernel's space; it is NaN for a sigmoid or
	// precomputed kernel. For neurons and waves it is under exp(-|v-v'|^2 / 2), which
	// for waves is the function's root mean square on standard normal inputs.
	KernelNorm float64
}

// OutputNorms returns the norms of each output of a model's expansion. Zero
// threads means every core.
func OutputNorms(ctx context.Context, m *model.Model, threads int) ([]Norms, error) {
	if m == nil {
		return nil, diag.Errorf("the model is nil")
	}
	parts := m.Parts()
	if len(parts.Blend) > 0 {
		return nil, diag.Errorf("a blend lies in no one kernel's space")
	}
	found, err := norms.Of(ctx, parts.Expansion, threads)
	if err != nil {
		return nil, err
	}
	outputs := make([]Norms, len(found))
	for o, n := range found {
		outputs[o] = Norms(n)
	}
	return outputs, nil
}
