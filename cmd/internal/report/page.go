package report

import (
	_ "embed" // for the template
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/kernwright/kernwright/cmd/internal/chart"
	"github.com/kernwright/kernwright/internal/pattern"
)

// A Page is one HTML file that needs no script and no network. All its text is
// escaped, and each sentence gets its capital and its full stop.
type Page struct {
	Title, Subtitle string
	Sentences       []string
	// Notes that are warnings follow the sentences. The others make a last section.
	Notes []Note
	// Code is text to copy, which its caption introduces.
	CodeCaption, Code string
	Facts             []Fact
	Sections          []Section
}

// A Fact is a key figure, shown large at the top.
type Fact struct{ Name, Value, Note string }

// A Section shows its parts in the order of these fields. Any may be empty.
type Section struct {
	Heading   string
	Sentences []string
	Figures   []chart.Figure
	Tables    []Table
}

//go:embed page.html
var pageSource string

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"inlines":  chart.Inlines,
		"sentence": sentence,
		"cells":    cells,
		"marked":   slices.Contains[[]int],
	}).Parse(pageSource))
})

// Write writes the page as HTML.
func (p Page) Write(w io.Writer) error {
	notes := Section{Heading: "Notes"}
	for _, note := range p.Notes {
		if !note.Warning {
			notes.Sentences = append(notes.Sentences, note.Text)
		}
	}
	if len(notes.Sentences) > 0 {
		p.Sections = append(slices.Clip(p.Sections), notes)
	}
	return pageTemplate().Execute(w, p)
}

// sentence gives text a full stop, and a capital unless it starts with a name,
// such as that of a file or a flag.
func sentence(text string) string {
	if text == "" {
		return ""
	}
	firstWord, _, _ := strings.Cut(text, " ")
	firstWord = strings.TrimRight(firstWord, ",:")
	if strings.TrimFunc(firstWord, unicode.IsLower) == "" {
		_, size := utf8.DecodeRuneInString(text)
		text = strings.ToUpper(text[:size]) + text[size:]
	}
	if !strings.ContainsAny(text[len(text)-1:], ".:?!") {
		text += "."
	}
	return text
}

type tableCell struct {
	Text    string
	Numeric bool // and so set to the right
}

var startsWithNumber = pattern.Lazy{Expr: `^[-+−<>≤≥±]? ?\.?\d`}

// cells returns the header and then the rows. A column is numeric if it has
// numbers, and no more cells of words than those.
func cells(t Table) [][]tableCell {
	numbers, words := map[int]int{}, map[int]int{}
	for _, row := range t.Rows {
		for j, text := range row {
			if startsWithNumber.Match(text) {
				numbers[j]++
			} else if strings.ContainsFunc(text, unicode.IsLetter) {
				words[j]++
			}
		}
	}
	lines := append([][]string{t.Header}, t.Rows...)
	all := make([][]tableCell, len(lines))
	for i, line := range lines {
		for j, text := range line {
			all[i] = append(all[i], tableCell{Text: text, Numeric: numbers[j] >= max(words[j], 1)})
		}
	}
	return all
}
