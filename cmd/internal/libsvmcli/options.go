package libsvmcli

import (
	"errors"
	"fmt"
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
		flag, rest := args[0], args[1:]
		opt, err := o.find(flag)
		if err != nil {
			return nil, err
		}
		if len(rest) < opt.words {
			return nil, usageError(flag + " needs a value")
		}
		words := rest[:opt.words]
		if err := opt.set(flag, words); err != nil {
			return nil, failuref("%s %s: %w", flag, strings.Join(words, " "), err)
		}
		args = rest[opt.words:]
	}
	return args, nil
}

func (o options) find(flag string) (option, error) {
	if _, ok := o["-"+flag]; ok { // -depth would pass for -d
		return option{}, usageError(fmt.Sprintf("Unknown option: %s; write -%[1]s", flag))
	}
	name := flag
	if !strings.HasPrefix(flag, "--") {
		name = flag[:min(len(flag), len("-x"))]
	}
	opt, ok := o[name]
	if !ok {
		return option{}, usageError("Unknown option: " + name)
	}
	return opt, nil
}

// switchOption takes no value, and turns dst on.
func switchOption(dst *bool) option {
	return option{set: func(string, []string) error {
		*dst = true
		return nil
	}}
}

// valueOption parses one word into dst.
func valueOption[T any](dst *T, parse func(string) (T, error)) option {
	return option{words: 1, set: func(_ string, words []string) (err error) {
		*dst, err = parse(words[0])
		return err
	}}
}

func numberOption(dst *float64) option { return valueOption(dst, parseNumber) }

func integerOption(dst *int) option { return valueOption(dst, parseInteger) }

func fileOption(dst *string) option {
	return valueOption(dst, func(path string) (string, error) { return path, nil })
}

func threadsOption(dst *int) option {
	return valueOption(dst, func(text string) (int, error) {
		threads, err := parseInteger(text)
		if err != nil || threads < 0 {
			return 0, errors.New("want a whole number of 0 or more")
		}
		return threads, nil
	})
}
