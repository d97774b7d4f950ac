package report

import (
	"fmt"
	"math"

	"github.com/kernwright/kernwright/cmd/internal/chart"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/rkhs"
)

// KernelSpectra is the result of kernel spectrum.
type KernelSpectra struct {
	Kernel      kernel.Kernel `json:"kernel"`
	Frequencies []float64     `json:"frequencies"`
	Spectra     []spectrum    `json:"spectra"`
	Picture     string        `json:"picture,omitempty"`
	Domain
}

// A spectrum is that of one depth.
type spectrum struct {
	Depth        int          `json:"depth"`
	Atom         wideNumber   `json:"atom"`
	Density      []wideNumber `json:"density"`
	Log10Density []*float64   `json:"log10_density"`
}

// Add appends the spectrum of a space, with its density at each of the frequencies.
func (r *KernelSpectra) Add(s *rkhs.Space, densities []rkhs.Number) {
	added := spectrum{Depth: s.Kernel().Depth(), Atom: wideNumber(s.Atom())}
	for _, u := range densities {
		added.Density = append(added.Density, wideNumber(u))
		added.Log10Density = append(added.Log10Density, wideNumber(u).log10())
	}
	r.Spectra = append(r.Spectra, added)
}

// WriteText implements [Result].
func (r KernelSpectra) WriteText(t *Text) {
	t.Linef("kernel\t%v, %s", r.Kernel, r.inWords())
	if r.Picture != "" {
		t.Linef("picture\t%s", r.Picture)
		return
	}
	line := func(label string, cell func(spectrum) string) []string {
		cells := []string{label}
		for _, s := range r.Spectra {
			cells = append(cells, cell(s))
		}
		return cells
	}
	table := Table{Header: line("frequency", func(s spectrum) string { return fmt.Sprint("depth ", s.Depth) })}
	table.Add(line("atom at 0", func(s spectrum) string { return s.Atom.String() })...)
	for i, frequency := range r.Frequencies {
		table.Add(line(fmt.Sprintf("%.6g", frequency), func(s spectrum) string { return s.Density[i].String() })...)
	}
	t.Blank()
	t.Table(table)
}

// Chart draws a curve for each depth.
func (r KernelSpectra) Chart() chart.Chart {
	c := chart.Chart{
		Title: fmt.Sprintf("Spectrum of %v at rate %v, %s", r.Kernel.Base(), r.Kernel.Rate(), r.inWords()),
		X:     chart.Axis{Label: "frequency", Scale: chart.Exponent},
		Y:     chart.Axis{Label: "density", Scale: chart.Exponent},
	}
	if r.Kernel.Base() == kernel.Gaussian { // its tail would flatten everything else
		const fewestDecades, decadesPerDimension = 6, 2
		c.Decades = float64(fewestDecades + decadesPerDimension*r.Dim)
	}
	for _, s := range r.Spectra {
		curve := chart.Series{Name: fmt.Sprintf("depth %d, atom %v", s.Depth, s.Atom)}
		for i, frequency := range r.Frequencies {
			curve.X = append(curve.X, math.Log10(frequency))
			curve.Y = append(curve.Y, s.Density[i].Log/math.Ln10)
		}
		c.Series = append(c.Series, curve)
	}
	return c
}
