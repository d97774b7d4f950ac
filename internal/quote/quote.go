// Package quote puts a user's text into messages, at a length that can be read,
// and with nothing in it that a terminal would act on.
package quote

import (
	"strconv"
	"strings"
)

const (
	mostBytes = 60
	mostNames = 8
)

// Text quotes s, and shortens it if it is long.
func Text(s string) string {
	if len(s) > mostBytes {
		return strconv.Quote(s[:mostBytes]) + "..."
	}
	return strconv.Quote(s)
}

// List quotes the first few names, and counts the rest.
func List(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	quoted := make([]string, min(len(names), mostNames))
	for i := range quoted {
		quoted[i] = Text(names[i])
	}
	list := strings.Join(quoted, ", ")
	if len(names) > mostNames {
		list += " and " + strconv.Itoa(len(names)-mostNames) + " more"
	}
	return list
}
