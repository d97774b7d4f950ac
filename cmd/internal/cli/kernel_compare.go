package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/rkhs"
)

func (a *app) kernelCompare() *cobra.Command {
	var u kernelUse
	command := &cobra.Command{
		Use:   "compare SPEC SPEC",
		Short: "Say whether each kernel's function space lies inside the other's",
		Long: `Say whether each kernel's function space lies inside the other's, and why.

The constant is the smallest c for which c times the outer kernel, less the
inner one, is still a kernel. Where nothing decides, the answer is unknown.`,
		Example: "  kernwright kernel compare gaussian,rate=1 l1,rate=1,depth=2 --dim 3",
		RunE: work(func(context.Context, []string) error {
			spaces, notes, err := u.spaces(a)
			if err != nil {
				return err
			}
			r := compareReport{domain: u.domain(notes)}
			if r.inclusion, err = include(spaces[0], spaces[1]); err != nil {
				return err
			}
			if r.Reverse, err = include(spaces[1], spaces[0]); err != nil {
				return err
			}
			return a.print(r)
		}),
	}
	u.add(command, 2, "SPEC", "the second SPEC")
	return command
}

type compareReport struct {
	inclusion
	Reverse inclusion `json:"reverse"`
	domain
}

func (r compareReport) write(t *table) {
	r.describe(t, r.domain)
	t.row("")
	r.Reverse.describe(t, r.domain)
}

// An inclusion answers one way round.
type inclusion struct {
	First         kernel.Kernel `json:"first"`
	Second        kernel.Kernel `json:"second"`
	Included      *bool         `json:"included"`
	Constant      wide          `json:"constant"`
	Log10Constant *float64      `json:"log10_constant"`
	Sharp         bool          `json:"sharp"`
	AtLeast       wide          `json:"at_least"`
	Log10AtLeast  *float64      `json:"log10_at_least"`
	Reason        string        `json:"reason"`

	answer rkhs.Answer
}

func include(first, second *rkhs.Space) (inclusion, error) {
	in, err := rkhs.Compare(first, second)
	r := inclusion{
		First: first.Kernel(), Second: second.Kernel(), Constant: wide{in.Constant}, Log10Constant: wide{in.Constant}.log10(),
		Sharp: in.Sharp(), AtLeast: wide{in.AtLeast}, Log10AtLeast: wide{in.AtLeast}.log10(), Reason: in.Reason, answer: in.Included,
	}
	if in.Included != rkhs.Unknown {
		r.Included = new(in.Included == rkhs.Yes)
	}
	return r, err
}

func (r inclusion) describe(t *table, where domain) {
	t.row("Is the space of %v inside that of %v, %v?", r.First, r.Second, where)
	t.row("answer\t%v", r.answer)
	switch {
	case r.Sharp, r.Log10Constant != nil && r.AtLeast.String() == r.Constant.String():
		t.row("constant\t%v", r.Constant)
	case r.Log10Constant != nil:
		t.row("constant\tbetween %v and %v", r.AtLeast, r.Constant)
	case r.Log10AtLeast != nil:
		t.row("constant\tat least %v", r.AtLeast)
	}
	t.row("why\t%s", r.Reason)
}
