package trial

import (
	"cmp"
	"math"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/machine"
)

// withGarbage is the memory that a byte takes, with its share of what is yet to be collected.
const withGarbage = 1.125

// A Budget counts memory before it is taken. A model does not depend on the memory
// that it was made in, so a step that would not fit is refused.
type Budget struct{ limit, held float64 }

// NewBudget returns a budget of so many bytes. Zero means half of the machine's.
func NewBudget(bytes int64) *Budget {
	const processBytes = 24 << 20
	return &Budget{limit: float64(cmp.Or(bytes, machine.Memory()/2)), held: processBytes}
}

// Hold counts bytes that stay taken. Call Allow before taking them.
func (b *Budget) Hold(bytes float64) { b.held += bytes }

// Spare returns the bytes that fit beside those held.
func (b *Budget) Spare() float64 { return max(b.limit/withGarbage-b.held, 0) }

// Allow refuses a fit of so many atoms if the bytes that it takes do not fit beside those held.
// With 0 atoms, the bytes are those of a step before the fit.
func (b *Budget) Allow(bytes float64, atoms int) error {
	const mebibyte = 1 << 20
	needed := withGarbage * (b.held + bytes)
	if needed <= b.limit {
		return nil
	}
	shortage := diag.Textf("at least %.0f MiB of memory beside the data, and the limit is %.0f MiB",
		math.Ceil(needed/mebibyte), math.Floor(b.limit/mebibyte))
	if atoms == 0 {
		return diag.Errorf("these rows take %v", shortage).Advise("raise %v", diag.Memory).Advise("give fewer rows")
	}
	return diag.Errorf("fitting %s takes %v", CountAtoms(atoms), shortage).
		Advise("raise %v", diag.Memory).
		Advise("give fewer rows, or fewer %v", diag.Atoms)
}
