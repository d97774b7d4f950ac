package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/cmd/internal/chart"
	"github.com/kernwright/kernwright/internal/format/atomicfile"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/rkhs"
)

type spectrumFlags struct {
	kernelUse
	output      string
	depths      []int
	frequencies []float64
}

func (a *app) kernelSpectrum() *cobra.Command {
	var f spectrumFlags
	command := &cobra.Command{
		Use:   "spectrum SPEC",
		Short: "Print a kernel's spectral density, or draw it by depth",
		Long: `Print a kernel's spectral density, or draw it by depth.

The density is taken along the first axis. The atom is the mass at frequency 0.
A frequency at which the density is low is costly for a function to have.`,
		Example: `  kernwright kernel spectrum l2,rate=1,depth=2 --dim 3 --frequencies 0,1,10
  kernwright kernel spectrum gaussian,rate=1 -o spectrum.svg`,
		PreRunE: func(*cobra.Command, []string) error {
			if f.output != "" && !slices.Contains(chart.Formats, extension(f.output)) {
				return fmt.Errorf("-o %s: a picture's name ends in one of .%s", f.output, strings.Join(chart.Formats, ", ."))
			}
			if f.output != "" && f.frequencies != nil && (len(f.frequencies) < 2 || f.frequencies[0] == 0 || !slices.IsSorted(f.frequencies)) {
				return errors.New("a picture has logarithmic axes, so it needs two or more --frequencies, above 0 and in rising order")
			}
			return nil
		},
		RunE: work(func(ctx context.Context, _ []string) error { return a.runSpectrum(ctx, f) }),
	}
	f.add(command, 1, "SPEC")
	command.Flags().StringVarP(&f.output, "output", "o", "", "draw to this .svg, .png or .pdf `file`")
	option(command, "frequencies", "numbers", "X,... at which to take the density (default: a range that suits the rate)", func(s string) error {
		for field := range strings.SplitSeq(s, ",") {
			x, err := strconv.ParseFloat(field, 64)
			if f.frequencies = append(f.frequencies, x); err != nil || !(x >= 0) || math.IsInf(x, 0) {
				return errors.New("want finite numbers of 0 or more, such as 0,1,10")
			}
		}
		return nil
	})
	option(command, "depths", "range", "N or LO:HI (default: the kernel's; in a picture, from 0 to that or to 3)", func(s string) error {
		first, last, isRange := strings.Cut(s, ":")
		if !isRange {
			last = first
		}
		lo, errLo := strconv.Atoi(first)
		hi, errHi := strconv.Atoi(last)
		if cmp.Or(errLo, errHi) != nil || lo < 0 || lo > hi || hi > kernel.MaxDepth {
			return fmt.Errorf("want a depth from 0 to %d, or a range such as 0:3", kernel.MaxDepth)
		}
		f.depths = []int{lo, hi}
		return nil
	}, "0:3")
	return command
}

func extension(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

func (a *app) runSpectrum(ctx context.Context, f spectrumFlags) error {
	given, notes, err := f.spaces(a)
	if err != nil {
		return err
	}
	k := given[0].Kernel()
	spaces, err := f.byDepth(k)
	if err != nil {
		return err
	}
	r := spectrumReport{Kernel: k, Frequencies: f.frequencies, Picture: f.output, domain: f.domain(notes)}
	if r.Frequencies == nil {
		r.Frequencies = f.usualFrequencies(spaces)
	}
	for _, s := range spaces {
		one := spectrum{Depth: s.Kernel().Depth(), Atom: wide{s.Atom()}}
		for _, xi := range r.Frequencies {
			u, err := s.Density(xi)
			if err != nil {
				return fmt.Errorf("at frequency %g: %w; lower the --frequencies", xi, err)
			}
			one.Density, one.Log10Density = append(one.Density, wide{u}), append(one.Log10Density, wide{u}.log10())
		}
		r.Spectra = append(r.Spectra, one)
	}
	if f.output != "" {
		if err := atomicfile.Write(ctx, f.output, func(w io.Writer) error { return chart.WritePicture(w, extension(f.output), r.chart()) }); err != nil {
			return err
		}
	}
	return a.print(r)
}

// byDepth returns the space of k at each depth that is asked for, if all have a density.
func (f spectrumFlags) byDepth(k kernel.Kernel) (spaces []*rkhs.Space, err error) {
	lo, hi := k.Depth(), k.Depth()
	if f.depths != nil {
		lo, hi = f.depths[0], f.depths[1]
	} else if f.output != "" {
		lo, hi = 0, cmp.Or(hi, 3)
	}
	for depth := lo; depth <= hi; depth++ {
		var s *rkhs.Space
		if k, err = k.WithDepth(depth); err == nil {
			s, err = rkhs.New(k, f.settings)
		}
		if err == nil {
			_, err = s.Density()
		}
		if err != nil {
			return nil, err
		}
		spaces = append(spaces, s)
	}
	return spaces, nil
}

// usualFrequencies returns whole decades, from where every density is still flat
// to where each has fallen: in fine steps for a picture, and else in round ones.
func (f spectrumFlags) usualFrequencies(spaces []*rkhs.Space) []float64 {
	first, last := spaces[0].Kernel(), spaces[len(spaces)-1].Kernel()
	lo, hi := math.Log10(first.Rate()), math.Log10(last.Rate())+math.Log10(last.Slope())
	if math.IsNaN(hi) { // the layers overflow
		hi = lo
	}
	if first.Base() == kernel.Gaussian {
		lo, hi = lo/2, (hi+math.Log10(float64(f.dim())))/2
	}
	const reach = 300
	from, to := int(max(math.Floor(min(lo, reach))-1, -reach)), int(min(math.Ceil(max(hi, -reach))+1, reach))
	frequencies, steps := []float64{0}, []float64{1, 2, 5}
	if f.output != "" {
		frequencies, steps = nil, make([]float64, 50)
		for i := range steps {
			steps[i] = math.Pow(10, float64(i)/float64(len(steps)))
		}
	}
	for decade := from; decade < to; decade++ {
		for _, step := range steps {
			frequencies = append(frequencies, step*math.Pow10(decade))
		}
	}
	return append(frequencies, math.Pow10(to))
}

type spectrumReport struct {
	Kernel      kernel.Kernel `json:"kernel"`
	Frequencies []float64     `json:"frequencies"`
	Spectra     []spectrum    `json:"spectra"`
	Picture     string        `json:"picture,omitempty"`
	domain
}

type spectrum struct {
	Depth        int        `json:"depth"`
	Atom         wide       `json:"atom"`
	Density      []wide     `json:"density"`
	Log10Density []*float64 `json:"log10_density"`
}

func (r spectrumReport) write(t *table) {
	t.row("kernel\t%v, %v", r.Kernel, r.domain)
	if r.Picture != "" {
		t.row("picture\t%s", r.Picture)
		return
	}
	line := func(label string, cell func(spectrum) string) {
		for _, s := range r.Spectra {
			label += "\t" + cell(s)
		}
		t.row("%s", label)
	}
	line("\nfrequency", func(s spectrum) string { return fmt.Sprint("depth ", s.Depth) })
	line("atom at 0", func(s spectrum) string { return s.Atom.String() })
	for i, xi := range r.Frequencies {
		line(fmt.Sprintf("%.6g", xi), func(s spectrum) string { return s.Density[i].String() })
	}
}

func (r spectrumReport) chart() chart.Chart {
	c := chart.Chart{
		Title: fmt.Sprintf("Spectrum of %v at rate %v, %v", r.Kernel.Base(), r.Kernel.Rate(), r.domain),
		X:     chart.Axis{Label: "frequency", Scale: chart.Exponent},
		Y:     chart.Axis{Label: "density", Scale: chart.Exponent},
	}
	if r.Kernel.Base() == kernel.Gaussian { // its tail would flatten everything else
		c.Decades = float64(6 + 2*r.Dim)
	}
	for _, s := range r.Spectra {
		curve := chart.Series{Name: fmt.Sprintf("depth %d, atom %v", s.Depth, s.Atom)}
		for i, xi := range r.Frequencies {
			curve.X, curve.Y = append(curve.X, math.Log10(xi)), append(curve.Y, s.Density[i].Log/math.Ln10)
		}
		c.Series = append(c.Series, curve)
	}
	return c
}
