package report

import "github.com/kernwright/kernwright/kernel"

// MMD is the result of the mmd command.
type MMD struct {
	MMD          float64       `json:"mmd"`
	PValue       float64       `json:"p_value,omitempty"`
	Permutations int           `json:"permutations,omitempty"`
	Rows         [2]int        `json:"rows"`
	Kernel       kernel.Kernel `json:"kernel"`
	Seconds      Seconds       `json:"seconds"`
	Notes        []Note        `json:"notes,omitempty"`
}

// WriteText implements [Result].
func (r MMD) WriteText(t *Text) {
	t.Linef("rows\t%d and %d", r.Rows[0], r.Rows[1])
	t.Linef("kernel\t%v", r.Kernel)
	t.Linef("mmd\t%.6g", r.MMD)
	if r.Permutations > 0 {
		t.Linef("p-value\t%.3g, from %d permutations", r.PValue, r.Permutations)
	}
	t.Linef("time\t%.2f s to read, %.2f s to compare", r.Seconds.Read, r.Seconds.Fit)
}
