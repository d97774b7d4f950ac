package report

// Train is the result of the train command.
type Train struct {
	Summary
	Model   string  `json:"model"`
	Status  string  `json:"status"`
	Steps   int     `json:"steps"`
	ISA     string  `json:"isa"`
	Seconds Seconds `json:"seconds"`
	Notes   []Note  `json:"notes,omitempty"`
}

// WriteText implements [Result].
func (r Train) WriteText(t *Text) {
	r.writeSummary(t)
	t.Linef("time\t%.2f s to read, %.2f s to fit on the %s path", r.Seconds.Read, r.Seconds.Fit, r.ISA)
	t.Linef("model\t%s", r.Model)
}
