package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/cmd/internal/measure"
	"github.com/kernwright/kernwright/cmd/internal/report"
)

func (a *app) inspect() *cobra.Command {
	f := modelFlags{takesNoRows: true}
	command := &cobra.Command{
		Use:   "inspect MODEL",
		Short: "Describe a model",
		Args:  arguments("MODEL"),
		RunE:  work(func(ctx context.Context, args []string) error { return a.runInspect(ctx, args[0], f) }),
	}
	f.add(command)
	return command
}

func (a *app) runInspect(ctx context.Context, path string, f modelFlags) error {
	m, err := f.load(path)
	if err != nil {
		return err
	}
	norms, err := measure.LargestNorms(ctx, m, int(a.threads))
	if err != nil {
		return err
	}
	return a.show(report.Inspect{
		Summary:        report.Summarise(m),
		TotalVariation: norms.TotalVariation,
		KernelNorm:     norms.KernelNorm,
		Inputs:         m.Parts().Encoding.Inputs(),
	})
}
