package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/cmd/internal/report"
)

func (a *app) kernelExplain() *cobra.Command {
	var f kernelFlags
	command := &cobra.Command{
		Use:     "explain SPEC",
		Short:   "Say what a kernel is, and what one more layer would change",
		Example: "  kernwright kernel explain gaussian,rate=0.5,depth=3",
		RunE:    work(func(context.Context, []string) error { return a.runKernelExplain(f) }),
	}
	f.add(command, 1, "SPEC")
	return command
}

func (a *app) runKernelExplain(f kernelFlags) error {
	spaces, domain, err := a.spaces(f)
	if err != nil {
		return err
	}
	result, err := report.ExplainKernel(spaces[0], domain)
	if err != nil {
		return err
	}
	return a.show(result)
}
