package report

import (
	"fmt"
	"strings"

	"github.com/kernwright/kernwright/internal/tower"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/rkhs"
)

// KernelExplanation is the result of kernel explain. The embedded fields are JSON keys of its own.
type KernelExplanation struct {
	Kernel    kernel.Kernel `json:"kernel"`
	Base      string        `json:"base"`
	Layers    string        `json:"layers"`
	*falloff                // nil for a kernel of a dot product
	NextLayer string        `json:"next_layer"`
	Enlarges  bool          `json:"enlarges"`
	Domain

	change rkhs.Change
}

// A falloff describes a kernel of a distance.
type falloff struct {
	Slope         float64       `json:"slope"`
	EffectiveRate float64       `json:"effective_rate"`
	Diagonal      wideNumber    `json:"diagonal"`
	Floor         wideNumber    `json:"floor"`
	Nearest       kernel.Kernel `json:"nearest"`
	Gap           float64       `json:"gap"`
}

// ExplainKernel describes a space.
func ExplainKernel(s *rkhs.Space, domain Domain) (KernelExplanation, error) {
	change, err := s.NextLayer()
	if err != nil {
		return KernelExplanation{}, err
	}
	k := s.Kernel()
	r := KernelExplanation{
		Kernel:    k,
		Base:      baseInWords(k),
		Layers:    layersInWords(k, domain.Raw),
		NextLayer: change.String(),
		Enlarges:  change == rkhs.Grows || change == rkhs.GainsConstants,
		Domain:    domain,
		change:    change,
	}
	if !k.Base().ShiftInvariant() {
		return r, nil
	}
	plain, gap, err := s.Plain()
	if err != nil {
		return KernelExplanation{}, err
	}
	r.falloff = &falloff{
		Slope:         k.Slope(),
		EffectiveRate: plain.Rate(),
		Diagonal:      wideNumber(s.Diagonal()),
		Floor:         wideNumber(s.Atom()),
		Nearest:       plain,
		Gap:           gap,
	}
	return r, nil
}

func baseInWords(k kernel.Kernel) string {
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
	times := [...]string{1: "once", 2: "twice", 3: "three times", 4: "four times"}[k.Depth()]
	switch {
	case k.Depth() == 0:
		return "none"
	case k.Layer() != nil:
		return fmt.Sprintf("the polynomial %s, applied %s to the base's value", polynomialInWords(k.Layer()), times)
	case raw:
		return fmt.Sprintf("exp, applied %s to the base's value", times)
	}
	divisor := rkhs.Number{Log: tower.LogDivisor(k)}
	return fmt.Sprintf("exp, applied %s to the base's value, and the result divided by %v", times, divisor)
}

func polynomialInWords(coefficients []float64) string {
	var terms []string
	for power, c := range coefficients {
		switch {
		case c == 0:
			continue
		case power == 0:
			terms = append(terms, Number(c))
		case power == 1:
			terms = append(terms, Number(c)+" t")
		default:
			terms = append(terms, fmt.Sprintf("%s t^%d", Number(c), power))
		}
	}
	return strings.Join(terms, " + ")
}

var changeInWords = [...]string{
	rkhs.Same: "does not enlarge the space: " +
		"the functions stay and their norms change, so a fitted model still does",
	rkhs.GainsConstants: "enlarges the space by the constant functions, and by nothing else",
	rkhs.Grows:          "enlarges the space: every function stays, and new ones join",
	rkhs.Replaces:       "gives another space, which is not larger: some degrees are lost, and higher ones join",
}

// WriteText implements [Result].
func (r KernelExplanation) WriteText(t *Text) {
	t.Linef("kernel\t%v, %s", r.Kernel, r.inWords())
	t.Linef("base\t%s", r.Base)
	t.Linef("layers\t%s", r.Layers)
	if r.falloff == nil {
		t.Linef("growth\twithout bound, so it has no effective rate, no floor and no nearest plain kernel")
	} else {
		r.writeFalloff(t, r.Kernel.Depth())
	}
	t.Linef("one more layer\t%s", changeInWords[r.change])
	if r.Kernel.Depth() == kernel.MaxDepth {
		t.Linef("\t(in theory: no depth above %d can be computed)", kernel.MaxDepth)
	}
}

func (f *falloff) writeFalloff(t *Text, depth int) {
	t.Linef("effective rate\t%.6g: at short distances it falls %.6g times as fast as its base",
		f.EffectiveRate, f.Slope)
	t.Linef("floor\t%v: its value far away, down from %v at distance 0", f.Floor, f.Diagonal)
	if depth == 0 {
		t.Linef("nearest plain\titself")
		return
	}
	t.Linef("nearest plain\t%v,rate=%.6g, which agrees at short distances "+
		"and is never more than %.3g of the diagonal away", f.Nearest.Base(), f.EffectiveRate, f.Gap)
}
