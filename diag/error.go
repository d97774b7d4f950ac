package diag

import "slices"

// An Error says what is wrong with an input or a setting, where, and what would mend it.
type Error struct {
	Place Place
	Cause Text
	// Remedies are alternatives, each a whole clause. There may be none.
	Remedies []Text
}

// Errorf returns an error whose cause is formatted as by [Textf].
func Errorf(format string, args ...any) *Error {
	return &Error{Cause: Textf(format, args...)}
}

// At returns a copy of e with a place.
func (e *Error) At(place Place) *Error {
	placed := *e
	placed.Place = place
	return &placed
}

// Advise returns a copy of e with one more remedy.
func (e *Error) Advise(format string, args ...any) *Error {
	advised := *e
	advised.Remedies = append(slices.Clip(e.Remedies), Textf(format, args...))
	return &advised
}

// Settings lists the settings that the cause and the remedies name, in order.
func (e *Error) Settings() []Choice { return settingsOf(e.Cause, e.Remedies) }

// Error returns "place: cause; remedy", with Go's names for the settings.
func (e *Error) Error() string { return sentence(e.Place, e.Cause, e.Remedies, nil) }

// Unwrap leads to any error that the cause wraps with %w.
func (e *Error) Unwrap() error { return e.Cause.plain }

// Locate gives err a place. An [Error] keeps its parts, and the parts of a
// place that it has already. It returns nil if err is nil.
func Locate(err error, place Place) error {
	if err == nil {
		return nil
	}
	e, ok := err.(*Error) //nolint:errorlint // a wrapper's own words must stay
	if !ok {
		return Errorf("%w", err).At(place)
	}
	if e.Place.File != "" {
		place.File = e.Place.File
	}
	if e.Place.Line > 0 || e.Place.Row > 0 {
		place.Line, place.Row = e.Place.Line, e.Place.Row
	}
	if e.Place.Column != "" {
		place.Column = e.Place.Column
	}
	return e.At(place)
}
