package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/rkhs"
)

func (a *app) kernel() *cobra.Command {
	command := &cobra.Command{
		Use:   "kernel",
		Short: "Explain, compare and export kernels",
		Long: `Explain, compare and export kernels.

A SPEC is NAME[,key=value...], as in gaussian,rate=0.5,depth=3.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("choose explain, compare, spectrum or matrix")
		},
	}
	command.AddCommand(a.kernelExplain(), a.kernelCompare(), a.kernelSpectrum(), a.kernelMatrix())
	return command
}

// kernelUse holds the kernels and the flags that every kernel command has.
type kernelUse struct {
	kernels  []kernel.Kernel
	settings rkhs.Settings
}

// add gives a command its flags and its named arguments, of which the first few
// are kernels. They are read early, so that a bad one is an error of usage.
func (u *kernelUse) add(command *cobra.Command, specs int, names ...string) {
	command.Args = cobra.MatchAll(arguments(names...), func(_ *cobra.Command, args []string) error {
		u.kernels = make([]kernel.Kernel, specs)
		for i := range u.kernels {
			if err := u.kernels[i].UnmarshalText([]byte(args[i])); err != nil {
				return err
			}
		}
		return nil
	})
	command.Flags().BoolVar(&u.settings.Raw, "raw", false, "take the paper's tower of exponentials, not divided by its value at 1")
	option(command, "dim", "count", "the number of features (default 1, or the data's)", func(s string) (err error) {
		if u.settings.Dim, err = strconv.Atoi(s); err != nil || u.settings.Dim < 1 {
			return errors.New("want a whole number above 0")
		}
		return nil
	})
}

func (u *kernelUse) dim() int { return max(u.settings.Dim, 1) }

// spaces returns the kernels' spaces, and shows and returns a note for each rate that it assumes.
func (u *kernelUse) spaces(a *app) (spaces []*rkhs.Space, notes []string, err error) {
	for _, k := range u.kernels {
		s, err := rkhs.New(k, u.settings)
		if err != nil {
			return nil, nil, err
		}
		if spaces = append(spaces, s); k.Rate() == 0 {
			notes = append(notes, fmt.Sprintf("%v has no rate, and there is no data to choose one, so it is taken at rate 1", k))
		}
	}
	a.notes(notes)
	return spaces, notes, nil
}

// A domain is what every answer about a space depends on, beside its kernel.
type domain struct {
	Dim   int      `json:"dim"`
	Raw   bool     `json:"raw"`
	Notes []string `json:"notes,omitempty"`
}

func (u *kernelUse) domain(notes []string) domain { return domain{u.dim(), u.settings.Raw, notes} }

func (d domain) String() string {
	if d.Raw {
		return fmt.Sprintf("on R^%d, not normalised", d.Dim)
	}
	return fmt.Sprintf("on R^%d", d.Dim)
}

// A wide number is written to JSON as null if float64 cannot hold it.
type wide struct{ rkhs.Number }

func (w wide) MarshalJSON() ([]byte, error) {
	x := w.Float64()
	if math.IsInf(x, 1) || x < 0x1p-1022 && !math.IsInf(w.Log, -1) {
		return []byte("null"), nil
	}
	return []byte(formatNumber(x)), nil
}

// log10 returns the logarithm to base 10, or nil if that is not finite.
func (w wide) log10() *float64 {
	if math.IsInf(w.Log, 0) {
		return nil
	}
	return new(w.Log / math.Ln10)
}
