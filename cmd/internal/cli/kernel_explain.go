package cli

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/internal/tower"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/rkhs"
)

func (a *app) kernelExplain() *cobra.Command {
	var u kernelUse
	command := &cobra.Command{
		Use:     "explain SPEC",
		Short:   "Say what a kernel is, and what one more layer would change",
		Example: "  kernwright kernel explain gaussian,rate=0.5,depth=3",
		RunE: work(func(context.Context, []string) error {
			spaces, notes, err := u.spaces(a)
			if err != nil {
				return err
			}
			r, err := explain(spaces[0], u.domain(notes))
			if err != nil {
				return err
			}
			return a.print(r)
		}),
	}
	u.add(command, 1, "SPEC")
	return command
}

type explainReport struct {
	Kernel kernel.Kernel `json:"kernel"`
	Base   string        `json:"base"`
	Layers string        `json:"layers"`
	*falloff
	NextLayer string `json:"next_layer"`
	Enlarges  bool   `json:"enlarges"`
	domain

	change rkhs.Change
}

// A falloff describes a kernel of a distance.
type falloff struct {
	Slope         float64       `json:"slope"`
	EffectiveRate float64       `json:"effective_rate"`
	Diagonal      wide          `json:"diagonal"`
	Floor         wide          `json:"floor"`
	Nearest       kernel.Kernel `json:"nearest"`
	Gap           float64       `json:"gap"`
}

func explain(s *rkhs.Space, where domain) (explainReport, error) {
	k := s.Kernel()
	change, err := s.NextLayer()
	r := explainReport{
		Kernel: k, Base: baseFormula(k), Layers: layersInWords(k, where.Raw), domain: where,
		NextLayer: change.String(), Enlarges: change == rkhs.Grows || change == rkhs.GainsConstants, change: change,
	}
	if err != nil || !k.Base().ShiftInvariant() {
		return r, err
	}
	plain, gap, err := s.Plain()
	diagonal := rkhs.Number{Log: math.Log(k.At(0))}
	if where.Raw {
		diagonal.Log += tower.LogDivisor(k)
	}
	r.falloff = &falloff{k.Slope(), plain.Rate(), wide{diagonal}, wide{s.Atom()}, plain, gap}
	return r, err
}

func baseFormula(k kernel.Kernel) string {
	switch k.Base() {
	case kernel.Gaussian:
		return fmt.Sprintf("exp(-%v |x-y|^2), a smooth function of the distance", k.Rate())
	case kernel.L1:
		return fmt.Sprintf("exp(-%v |x-y|_1), a function of the L1 distance, with a kink at 0", k.Rate())
	case kernel.L2:
		return fmt.Sprintf("exp(-%v |x-y|), a function of the distance, with a kink at 0", k.Rate())
	case kernel.Poly:
		return fmt.Sprintf("(%v x.y + %v)^%d, a polynomial in the dot product", k.Rate(), k.Offset(), k.Degree())
	default:
		return fmt.Sprintf("%v x.y, a multiple of the dot product", k.Rate())
	}
}

func layersInWords(k kernel.Kernel, raw bool) string {
	if k.Depth() == 0 {
		return "none"
	}
	times := [...]string{1: "once", 2: "twice", 3: "three times", 4: "four times"}[k.Depth()]
	var terms []string
	for power, c := range k.Layer() {
		if c > 0 {
			terms = append(terms, formatNumber(c)+[...]string{"", " t", fmt.Sprint(" t^", power)}[min(power, 2)])
		}
	}
	switch {
	case terms != nil:
		return fmt.Sprintf("the polynomial %s, applied %s to the base's value", strings.Join(terms, " + "), times)
	case raw:
		return fmt.Sprintf("exp, applied %s to the base's value", times)
	}
	return fmt.Sprintf("exp, applied %s to the base's value, and the result divided by %v", times, rkhs.Number{Log: tower.LogDivisor(k)})
}

var changeInWords = map[rkhs.Change]string{
	rkhs.Same:           "does not enlarge the space: the functions stay and their norms change, so a fitted model still does",
	rkhs.GainsConstants: "enlarges the space by the constant functions, and by nothing else",
	rkhs.Grows:          "enlarges the space: every function stays, and new ones join",
	rkhs.Replaces:       "gives another space, which is not larger: some degrees are lost, and higher ones join",
}

func (r explainReport) write(t *table) {
	t.row("kernel\t%v, %v", r.Kernel, r.domain)
	t.row("base\t%s", r.Base)
	t.row("layers\t%s", r.Layers)
	if r.falloff == nil {
		t.row("growth\twithout bound, so it has no effective rate, no floor and no nearest plain kernel")
	} else {
		r.describe(t, r.Kernel.Depth())
	}
	t.row("one more layer\t%s", changeInWords[r.change])
	if r.Kernel.Depth() == kernel.MaxDepth {
		t.row("\t(in theory: no depth above %d can be computed)", kernel.MaxDepth)
	}
}

func (f *falloff) describe(t *table, depth int) {
	t.row("effective rate\t%.6g: at short distances it falls %.6g times as fast as its base", f.EffectiveRate, f.Slope)
	t.row("floor\t%v: its value far away, down from %v at distance 0", f.Floor, f.Diagonal)
	if depth == 0 {
		t.row("nearest plain\titself")
		return
	}
	t.row("nearest plain\t%v,rate=%.6g, which agrees at short distances and is never more than %.3g of the diagonal away", f.Nearest.Base(), f.EffectiveRate, f.Gap)
}
