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

// Ridge is the result of the train command for kernel ridge.
type Ridge struct {
	Summary
	Model      string  `json:"model"`
	Direct     bool    `json:"direct"`
	Iterations int     `json:"iterations"`
	Seconds    Seconds `json:"seconds"`
	Notes      []Note  `json:"notes,omitempty"`
}

// WriteText implements [Result].
func (r Ridge) WriteText(t *Text) {
	r.writeSummary(t)
	preconditioner := "a Nyström approximation"
	if r.Direct {
		preconditioner = "a Cholesky factor"
	}
	t.Linef("iterations\t%d, from %s", r.Iterations, preconditioner)
	t.Linef("time\t%.2f s to read, %.2f s to fit", r.Seconds.Read, r.Seconds.Fit)
	t.Linef("model\t%s", r.Model)
}
