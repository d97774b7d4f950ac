package libsvmcli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// An option takes so many words after its flag.
type option struct {
	words int
	set   func(flag string, words []string) error
}

// options go by LIBSVM's rule: only the letter after the dash counts. Our own have
// two dashes and a whole name, which LIBSVM refuses.
type options map[string]option

// parse sets the options, which end at the first word without a dash, and returns the rest.
func (o options) parse(args []string) ([]string, error) {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		flag := args[0]
		name := flag[:min(len(flag), 2)]
		if name == "--" {
			name = flag
		}
		opt, known := o[name]
		switch _, ours := o["-"+flag]; {
		case ours:
			return nil, usageError(fmt.Sprintf("Unknown option: %s; write -%[1]s", flag))
		case !known:
			return nil, usageError("Unknown option: " + name)
		case len(args) <= opt.words:
			return nil, usageError(flag + " needs a value")
		}
		words := args[1 : 1+opt.words]
		if err := opt.set(flag, words); err != nil {
			return nil, failuref("%s %s: %v", flag, strings.Join(words, " "), err)
		}
		args = args[1+opt.words:]
	}
	return args, nil
}

func toggle(dst *bool) option {
	return option{0, func(string, []string) error { *dst = true; return nil }}
}

func word(dst *string) option {
	return option{1, func(_ string, words []string) error { *dst = words[0]; return nil }}
}

func number(dst *float64) option {
	return option{1, func(_ string, words []string) (err error) { *dst, err = parseNumber(words[0]); return err }}
}

func integer(dst *int) option {
	return option{1, func(_ string, words []string) (err error) { *dst, err = parseInteger(words[0]); return err }}
}

func parseNumber(text string) (float64, error) {
	x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, fmt.Errorf("%q is not a finite number", text)
	}
	return x, nil
}

// parseInteger also takes 3.0, as scripts write it.
func parseInteger(text string) (int, error) {
	x, err := parseNumber(text)
	if err != nil || !isInteger(x) {
		return 0, fmt.Errorf("%q is not a whole number", text)
	}
	return int(x), nil
}

func isInteger(x float64) bool { return x == math.Trunc(x) && x >= math.MinInt32 && x <= math.MaxInt32 }

func threadCount(dst *int) option {
	return option{1, func(_ string, words []string) (err error) {
		if *dst, err = parseInteger(words[0]); err != nil || *dst < 0 {
			return errors.New("want a whole number of 0 or more")
		}
		return nil
	}}
}
