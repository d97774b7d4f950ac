package diag_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/diag"
)

// flags spells every setting but the target.
func flags(c diag.Choice) string {
	if c.Setting == diag.Target {
		return ""
	}
	return strings.TrimSpace("--" + strings.ToLower(string(c.Setting)) + " " + c.Value)
}

func badCell() *diag.Error {
	return diag.Errorf("cannot read %q", "12,5 m2").
		At(diag.Place{File: "prices.csv", Line: 17, Column: "area"}).
		Advise("pass %v", diag.Ignore.To("area")).
		Advise("name another %v", diag.Target)
}

func TestEachFrontEndSpellsTheSettings(t *testing.T) {
	const start = `prices.csv:17: column "area": cannot read "12,5 m2"; `
	const inGo, inFlags = start + "pass Ignore=area, or name another Target", start + "pass --ignore area"
	for name, c := range map[string]struct {
		err    error
		before string
	}{
		"bare":            {badCell(), ""},
		"wrapped by fmt":  {fmt.Errorf("fold 2: %w", badCell()), "fold 2: "},
		"wrapped by diag": {diag.Errorf("fold 2: %w", badCell()), "fold 2: "},
		"joined":          {errors.Join(io.EOF, badCell()), "EOF\n"},
	} {
		if got := c.err.Error(); got != c.before+inGo {
			t.Errorf("%s, in Go: %s", name, got)
		}
		if got := diag.Spell(c.err, flags); got != c.before+inFlags {
			t.Errorf("%s, in flags: %s", name, got)
		}
	}
}

func TestUsersTextIsNeverTakenForASetting(t *testing.T) {
	err := diag.Errorf("no column %q", "Ignore=%v").Advise("drop %v", diag.Ignore.To("%d"))
	const want = `no column "Ignore=%v"; drop --ignore %d`
	if got := diag.Spell(err, flags); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnErrorShowsItsParts(t *testing.T) {
	e, ok := errors.AsType[*diag.Error](fmt.Errorf("reading: %w", badCell()))
	want := []diag.Choice{diag.Ignore.To("area"), {Setting: diag.Target}}
	if !ok || e.Place.Line != 17 || !slices.Equal(e.Settings(), want) {
		t.Errorf("got %#v", e)
	}
	if !errors.Is(diag.Errorf("cut short: %w", io.EOF), io.EOF) {
		t.Error("the wrapped error is lost")
	}
}

func TestLocateFillsOnlyWhatIsUnknown(t *testing.T) {
	file := diag.Place{File: "a.npy", Row: 3}
	for want, err := range map[string]error{
		"a.npy: row 3: EOF":             io.EOF,
		`a.npy: row 3: column "x": bad`: diag.Errorf("bad").At(diag.Place{Column: "x"}),
		"b.csv:9: bad":                  diag.Errorf("bad").At(diag.Place{File: "b.csv", Line: 9}),
	} {
		if got := diag.Locate(err, file).Error(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if err := diag.Locate(nil, file); err != nil {
		t.Errorf("nil became %v", err)
	}
}

func TestNotesAreKeptOnceAndApart(t *testing.T) {
	guess := diag.Notef("chose to classify").Advise("%v overrides", diag.Task)
	first := make(diag.Notes, 0, 8)
	first.Add(guess, guess)
	second := first
	first.Add(diag.Warnf("too few rows"))
	second.Add(diag.Notef("another"))
	want := []string{"chose to classify; --task overrides", "warning: too few rows"}
	if got := first.Lines(flags); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
