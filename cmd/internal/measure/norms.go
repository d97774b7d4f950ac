package measure

import (
	"context"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
)

const (
	// normBudget is the number of multiplications that take about a second.
	normBudget = 1e10
	// kernelValueCost is the cost of turning a distance into a kernel value, in multiplications.
	kernelValueCost = 10
)

// Norms are the largest over a model's outputs. A regressor's are in the target's
// units. One that is not finite, or that would take long to find, is nil.
type Norms struct {
	TotalVariation, KernelNorm *float64
}

// LargestNorms returns a model's norms.
func LargestNorms(ctx context.Context, m *model.Model, threads int) (Norms, error) {
	parts := m.Parts()
	if parts.Learned() || normsTakeLong(parts) {
		return Norms{}, nil
	}
	outputs, err := quadrature.OutputNorms(ctx, m, threads)
	if err != nil {
		return Norms{}, err
	}
	var variation, norm float64
	for _, output := range outputs {
		variation = max(variation, output.TotalVariation)
		norm = max(norm, output.KernelNorm)
	}
	unit := 1.0
	if parts.Task == model.Regress {
		unit = parts.Target.Spread
	}
	return Norms{TotalVariation: ifFinite(variation * unit), KernelNorm: ifFinite(norm * unit)}, nil
}

// normsTakeLong reports whether the model is an SVM with too many pairs of atoms.
// Models that were compressed or grown are small, and are always measured.
func normsTakeLong(parts model.Parts) bool {
	if method := parts.Training.Method; method != "" && method != "import" && method != "ridge" && method != "auto" {
		return false
	}
	atoms, _ := parts.Expansion.Atoms.Dims()
	workPerAtom := rows.Entries(parts.Expansion.Atoms) + kernelValueCost*atoms
	for _, output := range parts.Expansion.Outputs {
		workPerAtom += len(output.Weights)
	}
	return float64(atoms)*float64(workPerAtom) > normBudget
}

func ifFinite(x float64) *float64 {
	if !number.Finite(x) {
		return nil
	}
	return &x
}
