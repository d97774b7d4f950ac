package report

import "github.com/kernwright/kernwright/data"

// Inspect is the result of the inspect command.
type Inspect struct {
	Summary
	// The norms are the largest over the outputs, and nil if they were not measured.
	TotalVariation *float64     `json:"total_variation,omitempty"`
	KernelNorm     *float64     `json:"kernel_norm,omitempty"`
	Inputs         []data.Input `json:"inputs,omitempty"`
}

// WriteText implements [Result].
func (r Inspect) WriteText(t *Text) {
	r.writeSummary(t)
	whose := ""
	if len(r.Labels) > 2 {
		whose = " (the largest of the outputs)"
	}
	if r.TotalVariation != nil {
		t.Linef("total variation\t%.6g%s", *r.TotalVariation, whose)
	}
	if r.KernelNorm != nil {
		t.Linef("kernel norm\t%.6g%s", *r.KernelNorm, whose)
	}
	r.writeDifference(t)
	if len(r.Scales) > 0 {
		t.Blank()
		t.Table(scaleTable(r.Scales, len(r.Scales)))
	}
	if len(r.Inputs) > 0 {
		t.Blank()
		t.Linef("column\tread as")
	}
	for _, input := range r.Inputs {
		switch {
		case !input.Used():
			t.Linef("%s\tnot used", input.Name)
		case input.Categories != nil:
			t.Linef("%s\tone of %s", input.Name, Few(input.Categories))
		default:
			t.Linef("%s\ta %s", input.Name, input.Kind)
		}
	}
}
