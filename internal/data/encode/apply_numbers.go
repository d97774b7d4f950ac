package encode

import (
	"github.com/kernwright/kernwright/internal/data/table"
	"github.com/kernwright/kernwright/internal/number"
)

// numberInputs are those of an encoding that only scales numbers, as for embeddings.
// They encode a row without gaps or faults several times faster than the rules do.
type numberInputs struct {
	columns  []int // in the store
	scalers  []Scaler
	features []float64
}

// numberInputs returns nil if any input needs more than a scaler.
func (e *Encoding) numberInputs(inputs []*table.Column) *numberInputs {
	if e.rules.Array != nil || e.missing != nil || e.features == 0 {
		return nil
	}
	n := new(numberInputs)
	for j, rule := range e.inputs {
		switch {
		case rule.Role == unusedRole:
		case rule.takesNumbersAsTheyAre() && rule.Gap == 0:
			n.columns = append(n.columns, inputs[j].Index)
			n.scalers = append(n.scalers, rule.Scaler)
		default:
			return nil
		}
	}
	return n
}

// encode returns a row's features, which are valid until the next call. It leaves any other row to the rules.
func (n *numberInputs) encode(row table.Row) (features []float64, ok bool) {
	features = row.AppendNumbers(n.features[:0], n.columns)
	n.features = features
	for j, x := range features {
		features[j] = n.scalers[j].Apply(x) + 0 // which turns -0 into 0, as the rules do
	}
	return features, number.AllFinite(features...)
}
