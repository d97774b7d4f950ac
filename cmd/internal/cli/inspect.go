package cli

import (
	"context"
	"math"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
)

func (a *app) inspect() *cobra.Command {
	var file modelFile
	command := &cobra.Command{
		Use:   "inspect MODEL",
		Short: "Describe a model",
		Args:  arguments("MODEL"),
		RunE: work(func(ctx context.Context, args []string) error {
			m, err := file.load(args[0])
			if err != nil {
				return err
			}
			r := inspectReport{summary: summarise(m), Inputs: m.Parts().Encoding.Inputs()}
			if err := r.measure(ctx, m, int(a.threads)); err != nil {
				return err
			}
			return a.print(r)
		}),
	}
	file.add(command)
	return command
}

type inspectReport struct {
	summary
	// The sizes are the largest over the outputs, and a regressor's are in the target's units.
	TotalVariation *float64     `json:"total_variation,omitempty"`
	KernelNorm     *float64     `json:"kernel_norm,omitempty"`
	Inputs         []data.Input `json:"inputs,omitempty"`
}

// measure sets the sizes, unless the norm would take more than about a second.
func (r *inspectReport) measure(ctx context.Context, m *model.Model, threads int) error {
	e, entries, weights := m.Parts().Expansion, 0, 0
	for j := range r.Atoms {
		entries += len(e.Atoms.Row(j).Values)
	}
	for _, output := range e.Outputs {
		weights += len(output.Weights)
	}
	if r.Method == "" || r.Method == "import" {
		if float64(r.Atoms)*float64(entries+weights+10*r.Atoms) > 1e10 {
			return nil
		}
	}
	sizes, err := quadrature.OutputNorms(ctx, m, threads)
	var variation, norm float64
	for _, size := range sizes {
		variation, norm = max(variation, size.TotalVariation), max(norm, size.KernelNorm)
	}
	inUnits := func(size float64) *float64 {
		if r.Task == model.Regress {
			size *= m.Parts().Target.Spread
		}
		if math.IsNaN(size) || math.IsInf(size, 0) {
			return nil
		}
		return &size
	}
	r.TotalVariation, r.KernelNorm = inUnits(variation), inUnits(norm)
	return err
}

func (r inspectReport) write(t *table) {
	r.summary.write(t)
	whose := ""
	if len(r.Labels) > 2 {
		whose = " (the largest of the outputs)"
	}
	if r.TotalVariation != nil {
		t.row("total variation\t%.6g%s", *r.TotalVariation, whose)
	}
	if r.KernelNorm != nil {
		t.row("kernel norm\t%.6g%s", *r.KernelNorm, whose)
	}
	if r.Certificate != nil {
		t.row("")
	}
	writeCertificate(t, r.Certificate)
	if len(r.Inputs) > 0 {
		t.row("\ncolumn\tread as")
	}
	for _, input := range r.Inputs {
		switch {
		case !input.Used():
			t.row("%s\tnot used", input.Name)
		case input.Categories != nil:
			t.row("%s\tone of %s", input.Name, few(input.Categories))
		default:
			t.row("%s\ta %s", input.Name, input.Kind)
		}
	}
}
