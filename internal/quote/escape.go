package quote

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// isControl reports whether a terminal would act on r, by moving its cursor or reordering the line.
func isControl(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r)
	}
	const firstEmbedding = '\u202a' // the marks before it are ordinary in Arabic and Hebrew
	reorders := r >= firstEmbedding && unicode.Is(unicode.Bidi_Control, r)
	return reorders || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp)
}

func isPlain(s string) bool { return utf8.ValidString(s) && !strings.ContainsFunc(s, isControl) }

// IfNeeded returns s as it is if a terminal would only show it, and otherwise in quotes.
func IfNeeded(s string) string {
	if isPlain(s) {
		return s
	}
	return strconv.Quote(s)
}

// Escape returns s as one line that a terminal only shows: control characters,
// and bytes that are not UTF-8, become escapes such as \t and \x1b.
func Escape(s string) string {
	if isPlain(s) {
		return s
	}
	var escaped strings.Builder
	for s != "" {
		_, size := utf8.DecodeRuneInString(s)
		character := s[:size]
		if !isPlain(character) {
			character = strings.Trim(strconv.Quote(character), `"`)
		}
		escaped.WriteString(character)
		s = s[size:]
	}
	return escaped.String()
}
