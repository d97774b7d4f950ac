// Package diag holds the library's errors and notes in parts that a program can
// read: a place, a cause, and the remedies, which name the settings that would
// mend it.
//
//	if e, ok := errors.AsType[*diag.Error](err); ok {
//		fmt.Println(e.Place.Line, e.Place.Column, e.Settings())
//	}
//
// A message names a setting as Go does. A front end that has other names for
// them, such as flags, words the message with a [Speller].
package diag

import (
	"fmt"
	"strconv"
	"strings"
)

// A Place says where in the input something is. Its zero fields are unknown.
type Place struct {
	// File is the name of the file, or of the dataset.
	File string
	// Line counts from 1, in a file of text.
	Line int
	// Row counts from 1, in a source that has no lines.
	Row int
	// Column is a table column's name, or its position if it has none.
	Column string
}

// String gives the place as in `prices.csv:17: column "area"` or `images.npy: row 17`.
func (p Place) String() string {
	var parts []string
	switch {
	case p.File != "" && p.Line > 0:
		parts = append(parts, p.File+":"+strconv.Itoa(p.Line))
	case p.File != "":
		parts = append(parts, p.File)
	case p.Line > 0:
		parts = append(parts, "line "+strconv.Itoa(p.Line))
	}
	if p.Row > 0 {
		parts = append(parts, "row "+strconv.Itoa(p.Row))
	}
	if p.Column != "" {
		parts = append(parts, fmt.Sprintf("column %q", p.Column))
	}
	return strings.Join(parts, ": ")
}

// sentence returns "place: cause; remedy, or remedy", less the remedies that
// need a setting which the speller lacks.
func sentence(place Place, cause Text, remedies []Text, speller Speller) string {
	text := cause.Spell(speller)
	if place != (Place{}) {
		text = place.String() + ": " + text
	}
	var possible []string
	for _, remedy := range remedies {
		if speller.knowsAll(remedy.Settings()) {
			possible = append(possible, remedy.Spell(speller))
		}
	}
	if len(possible) == 0 {
		return text
	}
	return text + "; " + strings.Join(possible, ", or ")
}

// settingsOf lists the settings that a cause and its remedies name.
func settingsOf(cause Text, remedies []Text) []Choice {
	choices := cause.Settings()
	for _, remedy := range remedies {
		choices = append(choices, remedy.Settings()...)
	}
	return choices
}
