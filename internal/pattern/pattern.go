// Package pattern compiles regular expressions on first use. Compiling them all
// at start-up would take as long as training on a small file.
package pattern

import (
	"regexp"
	"sync"
)

// A Lazy is a regular expression that costs nothing until it is used.
type Lazy struct {
	Expr string

	once     sync.Once
	compiled *regexp.Regexp
}

func (p *Lazy) compile() *regexp.Regexp {
	p.once.Do(func() { p.compiled = regexp.MustCompile(p.Expr) })
	return p.compiled
}

// Match reports whether s contains a match.
func (p *Lazy) Match(s string) bool { return p.compile().MatchString(s) }

// Group returns the first group of the first match in s, and whether there is a match.
func (p *Lazy) Group(s string) (string, bool) {
	groups := p.compile().FindStringSubmatch(s)
	if groups == nil {
		return "", false
	}
	return groups[1], true
}

// All returns the matches in s.
func (p *Lazy) All(s string) []string { return p.compile().FindAllString(s, -1) }

// Replace returns s with each match replaced by a function of it.
func (p *Lazy) Replace(s string, by func(match string) string) string {
	return p.compile().ReplaceAllStringFunc(s, by)
}
