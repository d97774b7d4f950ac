package report

import (
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/rkhs"
)

// KernelComparison is the result of kernel compare. The embedded fields are JSON keys of its own.
type KernelComparison struct {
	Inclusion
	Reverse Inclusion `json:"reverse"`
	Domain
}

// WriteText implements [Result].
func (r KernelComparison) WriteText(t *Text) {
	r.writeAnswer(t, r.Domain)
	t.Blank()
	r.Reverse.writeAnswer(t, r.Domain)
}

// An Inclusion says whether the first kernel's space lies inside the second's.
type Inclusion struct {
	First         kernel.Kernel `json:"first"`
	Second        kernel.Kernel `json:"second"`
	Included      *bool         `json:"included"`
	Constant      wideNumber    `json:"constant"`
	Log10Constant *float64      `json:"log10_constant"`
	Sharp         bool          `json:"sharp"`
	AtLeast       wideNumber    `json:"at_least"`
	Log10AtLeast  *float64      `json:"log10_at_least"`
	Reason        string        `json:"reason"`

	answer rkhs.Answer
}

// NewInclusion shows what [rkhs.Compare] found for two kernels.
func NewInclusion(first, second kernel.Kernel, found rkhs.Inclusion) Inclusion {
	r := Inclusion{
		First:         first,
		Second:        second,
		Constant:      wideNumber(found.Constant),
		Log10Constant: wideNumber(found.Constant).log10(),
		Sharp:         found.Sharp(),
		AtLeast:       wideNumber(found.AtLeast),
		Log10AtLeast:  wideNumber(found.AtLeast).log10(),
		Reason:        found.Reason,
		answer:        found.Included,
	}
	if found.Included != rkhs.Unknown {
		r.Included = new(found.Included == rkhs.Yes)
	}
	return r
}

func (r Inclusion) writeAnswer(t *Text, domain Domain) {
	t.Linef("Is the space of %v inside that of %v, %s?", r.First, r.Second, domain.inWords())
	t.Linef("answer\t%v", r.answer)
	bounded := r.Log10Constant != nil
	switch {
	case r.Sharp, bounded && r.AtLeast.String() == r.Constant.String():
		t.Linef("constant\t%v", r.Constant)
	case bounded:
		t.Linef("constant\tbetween %v and %v", r.AtLeast, r.Constant)
	case r.Log10AtLeast != nil:
		t.Linef("constant\tat least %v", r.AtLeast)
	}
	t.Linef("why\t%s", r.Reason)
}
