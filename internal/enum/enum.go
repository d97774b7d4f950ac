// Package enum gives small integer types their text forms.
package enum

import (
	"fmt"
	"slices"
	"strings"
)

// Names holds the name of each value of T, from 0 up.
type Names[T ~int] []string

// Has reports whether v is one of the values.
func (n Names[T]) Has(v T) bool { return v >= 0 && int(v) < len(n) }

// Of returns v's name.
func (n Names[T]) Of(v T) string {
	if !n.Has(v) {
		return fmt.Sprintf("%T(%d)", v, int(v))
	}
	return n[v]
}

// Read sets v to the value that text names. An error calls it a kind.
func (n Names[T]) Read(v *T, text []byte, kind string) error {
	at := slices.Index(n, string(text))
	if at < 0 {
		return fmt.Errorf("unknown %s %q; choose from %s", kind, text, strings.Join(n, ", "))
	}
	*v = T(at)
	return nil
}
