package report

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/cmd/internal/chart"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/testkit"
)

// markup is text that a column or a class might be called.
const markup = `</text></svg><script>x="&"</script>`

// pageOf returns a page that has the text wherever text goes.
func pageOf(text string) Page {
	return Page{
		Title:       text,
		Subtitle:    text,
		Sentences:   []string{text},
		Notes:       []Note{{Text: text}, {Text: text, Warning: true}},
		CodeCaption: text,
		Code:        text,
		Facts:       []Fact{{Name: text, Value: text, Note: text}},
		Sections: []Section{{
			Heading:   text,
			Sentences: []string{text},
			Figures:   []chart.Figure{chart.Chart{Title: text, X: chart.Axis{Label: text}}},
			Tables:    []Table{{Caption: text, Header: []string{text}, Rows: [][]string{{text}, {}, {"1", text}}}},
		}},
	}
}

var sizes = Table{
	Caption: "Sizes tried",
	Header:  []string{"atoms", "loss", "status"},
	Rows:    [][]string{{"32", "3.1%", "too small"}, {"64", "0.9%", "chosen"}, {"128", "failed", ""}},
	Marked:  []int{1},
}

func html(p Page) string {
	var text strings.Builder
	testkit.Must(0, p.Write(&text))
	return text.String()
}

func TestInChromium(t *testing.T) {
	testkit.Chromium(t)
	var paths []string
	write := func(name string, p Page) {
		path := filepath.Join(t.ArtifactDir(), name+".html")
		testkit.Must(0, os.WriteFile(path, []byte(html(p)), 0o600))
		paths = append(paths, path)
	}
	write("table", Page{Title: "A table", Sections: []Section{{Tables: []Table{sizes}}}})
	write("markup", pageOf(markup))
	write("long", pageOf(strings.Repeat("W面", 300))) // which Browse fails if it overflows
	seen := testkit.Browse(t, paths...)
	if got := seen[0].Text; !strings.Contains(got, "64\t0.9%\tchosen") {
		t.Errorf("the table shows %q", got)
	}
	if got := seen[1]; len(got.Figures) != 1 || !strings.HasPrefix(got.Text, markup) {
		t.Errorf("markup became %q and %q", got.Text, got.Figures)
	}
}

func TestTextStaysText(t *testing.T) {
	page := html(pageOf(markup))
	if strings.Contains(page, "<script") || strings.Count(page, "</svg>") != 1 {
		t.Errorf("markup got into the page:\n%s", page)
	}
}

func TestAFigureThatCannotBeDrawnFailsThePage(t *testing.T) {
	noValues := chart.Field{X: []float64{0, 1}, Y: []float64{0, 1}}
	p := Page{Sections: []Section{{Figures: []chart.Figure{noValues}}}}
	testkit.WantError(t, p.Write(io.Discard), "0 values for a grid of 2 by 2")
}

func TestNotesBecomeSentences(t *testing.T) {
	for note, want := range map[string]string{
		"":                 "",
		"warning: no fit":  "Warning: no fit.",
		"a.csv has 3 rows": "a.csv has 3 rows.",
		"--cost wins":      "--cost wins.",
		"It is.":           "It is.",
	} {
		if got := sentence(note); got != want {
			t.Errorf("%q became %q, want %q", note, got, want)
		}
	}
}

func TestNotesAreFiledByTheirPartsAndNotTheirWords(t *testing.T) {
	best := tuneCell{Rate: 1, Cost: 1, Mean: new(0.5)}
	r := Tune{Best: best, Cells: []tuneCell{best}, ByDepth: []tuneCell{best}, Notes: []Note{
		{Text: "depth is a column's name"},
		{Text: "layers do not help", About: diag.Depth},
		{Text: "too few rows", Warning: true},
	}}
	rest := html(r.Page())
	for _, want := range []string{
		`<p class="warning">Warning: too few rows.</p>`,
		"<h2>Depths compared</h2>\n<p>Layers do not help.</p>",
		"<h2>Notes</h2>\n<p>Depth is a column&#39;s name.</p>\n</section>",
	} {
		_, after, found := strings.Cut(rest, want)
		if !found {
			t.Fatalf("%q is missing, or out of order", want)
		}
		rest = after
	}
}

func TestColumnsOfNumbersAreSetToTheRight(t *testing.T) {
	var numeric []bool
	for _, cell := range cells(sizes)[0] {
		numeric = append(numeric, cell.Numeric)
	}
	if want := []bool{true, true, false}; !slices.Equal(numeric, want) {
		t.Errorf("got %v, want %v", numeric, want)
	}
}
