package report

import (
	"fmt"
	"io"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/quadrature"
)

// Thin is the result of the thin command.
type Thin struct {
	Rows          int           `json:"rows"`
	Points        int           `json:"points"`
	MMD           float64       `json:"mmd"`
	StandardError float64       `json:"mmd_standard_error"`
	RandomMMD     float64       `json:"random_mmd"`
	Kernel        kernel.Kernel `json:"kernel"`
	Output        string        `json:"output"`
	Seconds       Seconds       `json:"seconds"`
	Notes         []Note        `json:"notes,omitempty"`
}

// NewThin returns the result of thinning d, without its file, seconds or notes.
func NewThin(d *data.Dataset, c quadrature.Coreset) Thin {
	return Thin{
		Rows:          d.Len(),
		Points:        len(c.Rows),
		MMD:           c.MMD,
		StandardError: c.StandardError,
		RandomMMD:     c.RandomMMD,
		Kernel:        c.Kernel,
	}
}

// WriteText implements [Result].
func (r Thin) WriteText(t *Text) {
	t.Linef("rows\t%d of %d", r.Points, r.Rows)
	t.Linef("kernel\t%v", r.Kernel)
	t.Linef("mmd\t%s, where as many random rows have about %.3g", r.distance(), r.RandomMMD)
	t.Linef("time\t%.2f s to read, %.2f s to thin", r.Seconds.Read, r.Seconds.Fit)
	t.Linef("output\t%s", r.Output)
}

func (r Thin) distance() string {
	if r.StandardError == 0 {
		return fmt.Sprintf("%.4g", r.MMD)
	}
	return fmt.Sprintf("%.3g ± %.1g", r.MMD, r.StandardError)
}

// WriteWeighted writes records as CSV, each followed by its weight. The header
// names the column of weights too.
func WriteWeighted(w io.Writer, header []string, records []Record, weights []float64) error {
	text := Record{Cells: header}.appendTo(nil)
	for i, record := range records {
		record.Cells = append(slices.Clip(record.Cells), Number(weights[i]))
		text = record.appendTo(text)
	}
	_, err := w.Write(text)
	return err
}
