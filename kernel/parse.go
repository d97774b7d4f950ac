package kernel

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/number"
)

// Parse reads a kernel written as NAME[,key=value...], such as
// "gaussian,rate=0.5,depth=3". The names are those of [Base], and rbf for
// gaussian. The keys are:
//
//	rate    the base's scale (alias gamma); left out, training chooses it
//	depth   the number of layers, 0 to 4; 1 if only layer is given
//	layer   exp (the default), or coefficients from the constant up, as in 0:0.5:0.5
//	degree  the power of poly (default 3)
//	offset  added to rate x.y by poly and sigmoid (default 0, but see [Kernel.NeedsOffset])
func Parse(spec string) (Kernel, error) {
	k, err := parse(spec)
	if err != nil {
		return Kernel{}, diag.Errorf("kernel %q: %w", spec, err)
	}
	return k, nil
}

// defaultDegree is LIBSVM's.
const defaultDegree = 3

var aliases = map[string]string{"rbf": "gaussian", "gamma": "rate"}

func canonical(word string) string {
	word = strings.ToLower(strings.TrimSpace(word))
	if meaning, ok := aliases[word]; ok {
		return meaning
	}
	return word
}

func parse(spec string) (Kernel, error) {
	fields := strings.Split(spec, ",")
	k := Kernel{base: Base(slices.Index(baseNames, canonical(fields[0])))}
	if k.base < 0 {
		return k, fmt.Errorf("unknown name %q; choose from %s", fields[0], strings.Join(baseNames, ", "))
	}
	if k.base == Poly {
		k.degree = defaultDegree
	}
	given := map[string]bool{}
	for _, field := range fields[1:] {
		key, value, ok := strings.Cut(field, "=")
		if !ok {
			return k, fmt.Errorf("%q is not key=value", field)
		}
		key = canonical(key)
		if given[key] {
			return k, fmt.Errorf("%s is given twice", key)
		}
		given[key] = true
		if err := k.set(key, strings.TrimSpace(value)); err != nil {
			return k, err
		}
	}
	if given["layer"] && !given["depth"] {
		k.depth = 1
	}
	k.zeroOffset = given["offset"] && k.offset == 0 && k.rate == 0
	k.named = k.rate == 0
	return k, k.check()
}

func (k *Kernel) set(key, value string) (err error) {
	switch {
	case key == "rate":
		err = k.setRate(value)
	case key == "depth":
		k.depth, err = parseInteger(key, value)
	case key == "layer":
		k.layer, err = parseLayer(value)
	case key == "degree" && k.base == Poly:
		k.degree, err = parseInteger(key, value)
	case key == "offset" && (k.base == Poly || k.base == Sigmoid):
		k.offset, err = parseNumber(key, value)
	case key == "degree" || key == "offset":
		err = fmt.Errorf("%s has no %s", k.base, key)
	default:
		err = fmt.Errorf("unknown key %q; choose from rate, depth, layer, degree, offset", key)
	}
	return err
}

func (k *Kernel) setRate(text string) error {
	rate, err := parseNumber("rate", text)
	if err != nil {
		return err
	}
	*k, err = k.WithRate(rate)
	return err
}

func parseNumber(key, text string) (float64, error) {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !number.Finite(x) {
		return 0, fmt.Errorf("%s must be a finite number, not %q", key, text)
	}
	return x, nil
}

func parseInteger(key, text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0, fmt.Errorf("%s must be a whole number, not %q", key, text)
	}
	return n, nil
}

func parseLayer(text string) ([]float64, error) {
	if canonical(text) == "exp" {
		return nil, nil
	}
	var layer []float64
	for field := range strings.SplitSeq(text, ":") {
		c, err := parseNumber("layer", field)
		if err != nil {
			return nil, fmt.Errorf("layer must be exp or coefficients such as 0:0.5:0.5, not %q", text)
		}
		layer = append(layer, c)
	}
	return layer, nil
}

// String returns the text from which [Parse] makes the same kernel.
func (k Kernel) String() string {
	format := func(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }
	fields := []string{k.base.String()}
	if k.rate != 0 {
		fields = append(fields, "rate="+format(k.rate))
	}
	if k.base == Poly {
		fields = append(fields, "degree="+strconv.Itoa(k.degree))
	}
	if k.offset != 0 || k.zeroOffset {
		fields = append(fields, "offset="+format(k.offset))
	}
	if k.depth != 0 || k.layer != nil {
		fields = append(fields, "depth="+strconv.Itoa(k.depth))
	}
	if k.layer != nil {
		terms := make([]string, len(k.layer))
		for i, c := range k.layer {
			terms[i] = format(c)
		}
		fields = append(fields, "layer="+strings.Join(terms, ":"))
	}
	return strings.Join(fields, ",")
}

// MarshalText implements [encoding.TextMarshaler] by [Kernel.String].
func (k Kernel) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler] by [Parse].
func (k *Kernel) UnmarshalText(text []byte) (err error) {
	*k, err = Parse(string(text))
	return err
}
