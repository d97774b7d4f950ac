package report

import (
	"fmt"
	"math"

	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/rkhs"
)

// A Domain is what every answer about a function space depends on, beside its kernel.
type Domain struct {
	Dim   int    `json:"dim"`
	Raw   bool   `json:"raw"`
	Notes []Note `json:"notes,omitempty"`
}

func (d Domain) inWords() string {
	if d.Raw {
		return fmt.Sprintf("on R^%d, not normalised", d.Dim)
	}
	return fmt.Sprintf("on R^%d", d.Dim)
}

// A wideNumber may lie outside the range of a float64, and is then null in JSON.
type wideNumber rkhs.Number

func (w wideNumber) String() string { return rkhs.Number(w).String() }

func (w wideNumber) MarshalJSON() ([]byte, error) {
	const smallestNormal = 0x1p-1022
	x := rkhs.Number(w).Float64()
	underflows := x < smallestNormal && !math.IsInf(w.Log, -1)
	if underflows || math.IsInf(x, 1) {
		return []byte("null"), nil
	}
	return []byte(Number(x)), nil
}

// log10 returns the logarithm to base 10, or nil if that is not finite.
func (w wideNumber) log10() *float64 {
	if math.IsInf(w.Log, 0) {
		return nil
	}
	return new(w.Log / math.Ln10)
}

// KernelMatrix is the result of kernel matrix.
type KernelMatrix struct {
	Kernel   kernel.Kernel `json:"kernel"`
	Raw      bool          `json:"raw"`
	Rows     int           `json:"rows"`
	Columns  int           `json:"columns"`
	Features int           `json:"features"`
	Scaling  string        `json:"scaling"`
	Format   string        `json:"format"`
	Matrix   string        `json:"matrix"`
	Notes    []Note        `json:"notes,omitempty"`
}

// WriteText implements [Result].
func (r KernelMatrix) WriteText(t *Text) {
	t.Linef("kernel\t%v", r.Kernel)
	t.Linef("features\t%d, %s", r.Features, r.Scaling)
	t.Linef("matrix\t%s: %d by %d, as %s", r.Matrix, r.Rows, r.Columns, r.Format)
}
