package report

import "github.com/kernwright/kernwright/diag"

// A Note is a [diag.Note] in the command line's words. In JSON it is a string.
type Note struct {
	Text    string
	Warning bool
	// About is the setting whose choice the note discusses, if there is one.
	About diag.Setting
}

// String returns the text, with "warning: " in front of a warning.
func (n Note) String() string {
	if n.Warning {
		return "warning: " + n.Text
	}
	return n.Text
}

// MarshalText implements encoding.TextMarshaler, with [Note.String].
func (n Note) MarshalText() ([]byte, error) { return []byte(n.String()), nil }
