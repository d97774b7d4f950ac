package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

func (a *app) inspect() *cobra.Command {
	return &cobra.Command{
		Use:   "inspect MODEL",
		Short: "Describe a model",
		Args:  arguments("MODEL"),
		RunE: work(func(_ context.Context, args []string) error {
			m, err := model.LoadFile(args[0])
			if err != nil {
				return err
			}
			return a.print(inspectReport{summarise(m), m.Parts().Encoding.Inputs()})
		}),
	}
}

// A summary is what train and inspect both say of a model.
type summary struct {
	Task     model.Task    `json:"task"`
	Labels   []string      `json:"labels,omitempty"`
	Positive string        `json:"positive,omitempty"`
	Features int           `json:"features"`
	Scaling  string        `json:"scaling"`
	Kernel   kernel.Kernel `json:"kernel"`
	Atoms    int           `json:"atoms"`
	model.Training
}

func summarise(m *model.Model) summary {
	p := m.Parts()
	atoms, features := p.Expansion.Atoms.Dims()
	return summary{p.Task, p.Labels, p.Positive, features, p.Encoding.String(), p.Expansion.Kernel, atoms, p.Training}
}

func (s summary) write(t *table) {
	cost := fmt.Sprintf("%g", s.Cost)
	if s.Task == model.Regress {
		t.row("task\tregress")
		cost += fmt.Sprintf(", epsilon %.6g", s.Epsilon)
	} else {
		t.row("task\tclassify: %s", few(s.Labels))
	}
	if s.Positive != "" {
		t.row("positive\t%s", s.Positive)
	}
	if s.ClassWeights != nil {
		cost += fmt.Sprintf(", times %.4g by class", s.ClassWeights)
	}
	t.row("data\t%d rows, %d features, %s", s.Rows, s.Features, s.Scaling)
	t.row("kernel\t%v (the rate applies to the features after scaling)", s.Kernel)
	t.row("cost\t%s", cost)
	t.row("atoms\t%d", s.Atoms)
	converged := "yes"
	if !s.Converged {
		converged = "no"
	}
	t.row("converged\t%s: KKT gap %.3g at tolerance %g, objective %.8g", converged, s.KKTGap, s.Tolerance, s.Objective)
}

// few lists the first few words.
func few(words []string) string {
	const most = 12
	if len(words) > most {
		words = append(slices.Clone(words[:most]), fmt.Sprintf("... (%d in all)", len(words)))
	}
	return strings.Join(words, ", ")
}

type inspectReport struct {
	summary
	Inputs []data.Input `json:"inputs,omitempty"`
}

func (r inspectReport) write(t *table) {
	r.summary.write(t)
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
