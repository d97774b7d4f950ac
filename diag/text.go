package diag

import (
	"errors"
	"fmt"
	"strings"
)

// A Text is a phrase whose settings each front end can spell in its own way.
type Text struct {
	format string
	args   []any
	plain  error // the phrase with Go's names, which also wraps any %w
}

// Textf formats a phrase as fmt.Errorf does. An argument that is a [Setting], a
// [Choice], a Text or an error stays open to a [Speller], so the arguments must
// not change afterwards.
func Textf(format string, args ...any) Text {
	return Text{format: format, args: args, plain: fmt.Errorf(format, args...)}
}

// String returns the phrase, with Go's names for the settings.
func (t Text) String() string {
	if t.plain == nil {
		return ""
	}
	return t.plain.Error()
}

// Spell returns the phrase, with a front end's names for the settings.
func (t Text) Spell(speller Speller) string {
	if speller == nil || len(t.Settings()) == 0 {
		return t.String()
	}
	args := make([]any, len(t.args))
	for i, arg := range t.args {
		switch arg := arg.(type) {
		case Setting:
			args[i] = speller.name(Choice{Setting: arg})
		case Choice:
			args[i] = speller.name(arg)
		case Text:
			args[i] = arg.Spell(speller)
		case error:
			args[i] = errors.New(Spell(arg, speller))
		default:
			args[i] = arg
		}
	}
	return fmt.Errorf(t.format, args...).Error()
}

// Settings lists the settings that the phrase names, in order.
func (t Text) Settings() []Choice {
	var choices []Choice
	for _, arg := range t.args {
		switch arg := arg.(type) {
		case Setting:
			choices = append(choices, Choice{Setting: arg})
		case Choice:
			choices = append(choices, arg)
		case Text:
			choices = append(choices, arg.Settings()...)
		case error:
			if inner, ok := errors.AsType[*Error](arg); ok {
				choices = append(choices, inner.Settings()...)
			}
		}
	}
	return choices
}

// A Speller gives a front end's name for a setting and its value, such as
// "--scale minmax". It returns "" for a setting that the front end lacks, and a
// remedy that needs it is then left out. A nil Speller gives Go's names.
type Speller func(Choice) string

func (s Speller) name(c Choice) string {
	if name := s(c); name != "" {
		return name
	}
	return c.String()
}

func (s Speller) knowsAll(choices []Choice) bool {
	for _, c := range choices {
		if s != nil && s(c) == "" {
			return false
		}
	}
	return true
}

// Spell returns the message of any error, with a front end's names for the
// settings in each [Error] that it wraps.
func Spell(err error, speller Speller) string {
	var wrapped []error
	switch err := err.(type) { //nolint:errorlint // this walks the tree itself, one level a call
	case *Error:
		return sentence(err.Place, err.Cause, err.Remedies, speller)
	case interface{ Unwrap() error }:
		wrapped = []error{err.Unwrap()}
	case interface{ Unwrap() []error }:
		wrapped = err.Unwrap()
	}
	// A wrapper, such as fmt.Errorf's, quotes what it wraps word for word.
	text := err.Error()
	for _, inner := range wrapped {
		if inner != nil {
			text = strings.Replace(text, inner.Error(), Spell(inner, speller), 1)
		}
	}
	return text
}
