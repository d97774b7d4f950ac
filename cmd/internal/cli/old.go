package cli

// These helpers serve the commands whose results are not yet in package report.

import (
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/schollz/progressbar/v3"

	"github.com/kernwright/kernwright/diag"
)

func (a *app) notes(notes []string) {
	for _, note := range notes {
		if strings.HasPrefix(note, "warning: ") {
			a.say("%s", note)
		} else if !a.quiet {
			a.say("note: %s", note)
		}
	}
}

func (a *app) print(r interface{ write(t *table) }) error {
	if a.json {
		return a.encoder().Encode(r)
	}
	var t table
	r.write(&t)
	aligned := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	if _, err := aligned.Write([]byte(t.String())); err != nil {
		return err
	}
	return aligned.Flush()
}

func (a *app) encoder() *json.Encoder {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	return encoder
}

type table struct{ strings.Builder }

func (t *table) row(format string, args ...any) { fmt.Fprintf(&t.Builder, format+"\n", args...) }

func (t *table) grid(header []string, lines [][]string) {
	for _, line := range append([][]string{header}, lines...) {
		t.row("%s", strings.TrimRight(strings.Join(line, "\t"), "\t"))
	}
}

type seconds struct {
	Read    float64 `json:"read"`
	Fit     float64 `json:"fit,omitempty"`
	Predict float64 `json:"predict,omitempty"`
}

func (a *app) progress(doing string, more ...progressbar.Option) (update func(done float64), finish func()) {
	s := a.begin(doing, more...)
	return s.progress, func() { s.end() }
}

func (a *app) lines(notes diag.Notes) (lines []string) {
	for _, note := range a.spell(notes...) {
		lines = append(lines, note.String())
	}
	return lines
}
