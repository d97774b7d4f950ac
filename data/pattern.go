package data

import (
	"regexp"
	"sync"
)

// A pattern is compiled on first use. All of them together would take as long as
// training on a small file.
type pattern func() *regexp.Regexp

func newPattern(expression string) pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
