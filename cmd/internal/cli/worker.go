package cli

import (
	"context"
	"os"
	"os/signal"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/cmd/internal/worker"
)

func (a *app) worker() *cobra.Command {
	return &cobra.Command{
		Use:    "worker",
		Short:  "Serve the Python package, through standard input and output",
		Hidden: true,
		Args:   arguments(),
		RunE: work(func(ctx context.Context, _ []string) error {
			signal.Ignore(os.Interrupt) // a terminal's Ctrl-C is for Python to act on
			return worker.Serve(ctx, a.stdin, a.stdout)
		}),
	}
}
