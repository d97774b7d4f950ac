package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/cmd/internal/report"
	"github.com/kernwright/kernwright/rkhs"
)

func (a *app) kernelCompare() *cobra.Command {
	var f kernelFlags
	command := &cobra.Command{
		Use:   "compare SPEC SPEC",
		Short: "Say whether each kernel's function space lies inside the other's",
		Long: `Say whether each kernel's function space lies inside the other's, and why.

The constant is the smallest c for which c times the outer kernel, less the
inner one, is still a kernel. Where nothing decides, the answer is unknown.`,
		Example: "  kernwright kernel compare gaussian,rate=1 l1,rate=1,depth=2 --dim 3",
		RunE:    work(func(context.Context, []string) error { return a.runKernelCompare(f) }),
	}
	f.add(command, 2, "SPEC", "the second SPEC")
	return command
}

func (a *app) runKernelCompare(f kernelFlags) error {
	spaces, domain, err := a.spaces(f)
	if err != nil {
		return err
	}
	first, second := spaces[0], spaces[1]
	forward, err := rkhs.Compare(first, second)
	if err != nil {
		return err
	}
	reverse, err := rkhs.Compare(second, first)
	if err != nil {
		return err
	}
	return a.show(report.KernelComparison{
		Inclusion: report.NewInclusion(first.Kernel(), second.Kernel(), forward),
		Reverse:   report.NewInclusion(second.Kernel(), first.Kernel(), reverse),
		Domain:    domain,
	})
}
