package chart

import (
	_ "embed" // for the template
	"html/template"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A Page is a report. A command's notes serve as sentences: each gets its capital and its
// full stop, and one that starts with "warning: " is set off from the rest.
type Page struct {
	Title, Subtitle string
	Sentences       []string
	// Code follows the sentences, as text to copy.
	Code     string
	Facts    []Fact
	Sections []Section
}

// A Fact is a key figure, shown large at the top.
type Fact struct{ Name, Value, Note string }

// A Section shows its parts in the order of these fields. Any may be empty.
type Section struct {
	Heading   string
	Sentences []string
	Figures   []Figure
	Tables    []Table
}

// A Table sets its columns of numbers to the right.
type Table struct {
	Caption string
	Header  []string
	Rows    [][]string
	// Marked lists the rows to highlight, from 0.
	Marked []int
}

//go:embed page.html
var pageSource string

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"pictures": Inlines,
		"sentence": sentence,
		"cells":    cells,
		"marked":   slices.Contains[[]int],
		"warning":  func(s string) bool { return strings.HasPrefix(s, "warning: ") },
	}).Parse(pageSource))
})

// Write writes the page as HTML.
func (p Page) Write(w io.Writer) error { return pageTemplate().Execute(w, p) }

func sentence(text string) string {
	first, _, _ := strings.Cut(text, " ")
	if strings.TrimFunc(strings.TrimRight(first, ",:"), unicode.IsLower) == "" { // a word, not a file or a flag
		_, size := utf8.DecodeRuneInString(text)
		text = strings.ToUpper(text[:size]) + text[size:]
	}
	if text == "" || strings.ContainsAny(text[len(text)-1:], ".:?!") {
		return text
	}
	return text + "."
}

type tableCell struct {
	Text    string
	Numeric bool
}

var startsWithNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+−<>≤≥±]? ?\.?\d`) })

// cells returns the header and then the rows. A column is numeric unless more of its cells
// hold words than numbers.
func cells(t Table) [][]tableCell {
	lead := map[int]int{}
	for _, row := range t.Rows {
		for j, text := range row {
			if startsWithNumber().MatchString(text) {
				lead[j]++
			} else if strings.ContainsFunc(text, unicode.IsLetter) {
				lead[j]--
			}
		}
	}
	rows := make([][]tableCell, 1+len(t.Rows))
	for i, row := range append([][]string{t.Header}, t.Rows...) {
		for j, text := range row {
			rows[i] = append(rows[i], tableCell{text, lead[j] >= 0})
		}
	}
	return rows
}
