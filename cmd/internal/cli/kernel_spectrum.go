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
	"github.com/kernwright/kernwright/cmd/internal/report"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/rkhs"
)

type spectrumFlags struct {
	common      kernelFlags
	output      string
	depths      []int // the first and the last, or nil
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
		PreRunE: func(*cobra.Command, []string) error { return f.check() },
		RunE:    work(func(ctx context.Context, _ []string) error { return a.runSpectrum(ctx, f) }),
	}
	f.common.add(command, 1, "SPEC")
	command.Flags().StringVarP(&f.output, "output", "o", "", "draw to this .svg, .png or .pdf `file`")
	option(command, "frequencies", "numbers",
		"X,... at which to take the density (default: a range that suits the rate)", f.setFrequencies)
	option(command, "depths", "range",
		"N or LO:HI (default: the kernel's; in a picture, from 0 to that or to 3)", f.setDepths, "0:3")
	return command
}

func (f *spectrumFlags) setFrequencies(list string) error {
	for field := range strings.SplitSeq(list, ",") {
		x, err := strconv.ParseFloat(field, 64)
		if err != nil || x < 0 || !number.Finite(x) {
			return errors.New("want finite numbers of 0 or more, such as 0,1,10")
		}
		f.frequencies = append(f.frequencies, x)
	}
	return nil
}

func (f *spectrumFlags) setDepths(span string) error {
	first, last, isRange := strings.Cut(span, ":")
	if !isRange {
		last = first
	}
	low, errLow := strconv.Atoi(first)
	high, errHigh := strconv.Atoi(last)
	if cmp.Or(errLow, errHigh) != nil || low < 0 || low > high || high > kernel.MaxDepth {
		return fmt.Errorf("want a depth from 0 to %d, or a range such as 0:3", kernel.MaxDepth)
	}
	f.depths = []int{low, high}
	return nil
}

// check refuses a picture that cannot be drawn.
func (f *spectrumFlags) check() error {
	switch {
	case f.output == "":
		return nil
	case !slices.Contains(chart.Formats, extension(f.output)):
		return fmt.Errorf("-o %s: a picture's name ends in one of .%s", f.output, strings.Join(chart.Formats, ", ."))
	case f.frequencies == nil:
		return nil
	case len(f.frequencies) < 2 || f.frequencies[0] == 0 || !slices.IsSorted(f.frequencies):
		return errors.New("a picture has logarithmic axes, " +
			"so it needs two or more --frequencies, above 0 and in rising order")
	}
	return nil
}

func extension(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

func (a *app) runSpectrum(ctx context.Context, f spectrumFlags) error {
	given, domain, err := a.spaces(f.common)
	if err != nil {
		return err
	}
	k := given[0].Kernel()
	spaces, err := f.spacesByDepth(k)
	if err != nil {
		return err
	}
	result := report.KernelSpectra{Kernel: k, Frequencies: f.frequencies, Picture: f.output, Domain: domain}
	if result.Frequencies == nil {
		result.Frequencies = f.defaultFrequencies(spaces)
	}
	for _, s := range spaces {
		densities := make([]rkhs.Number, len(result.Frequencies))
		for i, frequency := range result.Frequencies {
			densities[i], err = s.Density(frequency)
			if err != nil {
				return fmt.Errorf("at frequency %g: %w; lower the --frequencies", frequency, err)
			}
		}
		result.Add(s, densities)
	}
	if f.output != "" {
		draw := func(w io.Writer) error { return chart.WritePicture(w, extension(f.output), result.Chart()) }
		if err := a.write(ctx, f.output, draw); err != nil {
			return err
		}
	}
	return a.show(result)
}

// spacesByDepth returns the space of k at each depth that is asked for, if all have a density.
func (f *spectrumFlags) spacesByDepth(k kernel.Kernel) ([]*rkhs.Space, error) {
	const deepestDrawn = 3
	low, high := k.Depth(), k.Depth()
	if f.depths != nil {
		low, high = f.depths[0], f.depths[1]
	} else if f.output != "" {
		low, high = 0, cmp.Or(high, deepestDrawn)
	}
	var spaces []*rkhs.Space
	for depth := low; depth <= high; depth++ {
		layered, err := k.WithDepth(depth)
		if err != nil {
			return nil, err
		}
		s, err := rkhs.New(layered, f.common.settings)
		if err != nil {
			return nil, err
		}
		if _, err := s.Density(); err != nil {
			return nil, err
		}
		spaces = append(spaces, s)
	}
	return spaces, nil
}

// defaultFrequencies returns whole decades, from where every density is still flat
// to where each has fallen: in fine steps for a picture, and else in round ones.
func (f *spectrumFlags) defaultFrequencies(spaces []*rkhs.Space) []float64 {
	const drawnPerDecade = 50
	frequencies := []float64{0}
	steps := []float64{1, 2, 5}
	if f.output != "" {
		frequencies = nil
		steps = make([]float64, drawnPerDecade)
		for i := range steps {
			steps[i] = math.Pow(10, float64(i)/drawnPerDecade)
		}
	}
	from, _ := spaces[0].DecadesOfFall()
	_, to := spaces[len(spaces)-1].DecadesOfFall()
	for decade := from; decade < to; decade++ {
		for _, step := range steps {
			frequencies = append(frequencies, step*math.Pow10(decade))
		}
	}
	return append(frequencies, math.Pow10(to))
}
