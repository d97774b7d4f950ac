package diag

import "slices"

// A Note reports a guess or a choice that the library made, which a user should see.
type Note struct {
	// Warning marks a note that calls for action.
	Warning bool
	// About is the setting whose choice the note discusses, if there is one.
	About Setting

	Place Place
	Cause Text
	// Remedies are alternatives, each a whole clause. There may be none.
	Remedies []Text
}

// Notef returns a note whose cause is formatted as by [Textf].
func Notef(format string, args ...any) Note {
	return Note{Cause: Textf(format, args...)}
}

// Warnf is [Notef] for a warning.
func Warnf(format string, args ...any) Note {
	return Note{Warning: true, Cause: Textf(format, args...)}
}

// At returns n with a place.
func (n Note) At(place Place) Note {
	n.Place = place
	return n
}

// Advise returns n with one more remedy.
func (n Note) Advise(format string, args ...any) Note {
	n.Remedies = append(slices.Clip(n.Remedies), Textf(format, args...))
	return n
}

// Settings lists the settings that the cause and the remedies name, in order.
func (n Note) Settings() []Choice { return settingsOf(n.Cause, n.Remedies) }

// Spell returns "place: cause; remedy", with a front end's names for the settings.
func (n Note) Spell(speller Speller) string {
	return sentence(n.Place, n.Cause, n.Remedies, speller)
}

// Line is [Note.Spell], with "warning: " in front of a warning.
func (n Note) Line(speller Speller) string {
	if n.Warning {
		return "warning: " + n.Spell(speller)
	}
	return n.Spell(speller)
}

// String is [Note.Line], with Go's names for the settings.
func (n Note) String() string { return n.Line(nil) }

// MarshalText implements encoding.TextMarshaler, with [Note.String].
func (n Note) MarshalText() ([]byte, error) { return []byte(n.String()), nil }

// Notes is a list of notes, in the order in which they arose.
type Notes []Note

// Add appends the notes that the list does not have yet. It never writes to
// memory that a copy of the list may share.
func (list *Notes) Add(notes ...Note) {
	for _, note := range notes {
		text := note.String()
		if !slices.ContainsFunc(*list, func(old Note) bool { return old.String() == text }) {
			*list = append(slices.Clip(*list), note)
		}
	}
}

// Lines returns each note's [Note.Line].
func (list Notes) Lines(speller Speller) []string {
	var lines []string
	for _, note := range list {
		lines = append(lines, note.Line(speller))
	}
	return lines
}

// Strings returns each note's [Note.String].
func (list Notes) Strings() []string { return list.Lines(nil) }
