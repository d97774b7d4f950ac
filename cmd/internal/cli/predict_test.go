package cli

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
)

// A writeLog keeps how each line that it is given starts, and the most lines in one write.
type writeLog struct {
	starts    []string
	mostLines int
}

func (l *writeLog) Write(text []byte) (int, error) {
	l.mostLines = max(l.mostLines, bytes.Count(text, []byte("\n")))
	for line := range bytes.Lines(text) {
		cells := bytes.SplitN(line, []byte(","), 3)
		l.starts = append(l.starts, fmt.Sprintf("%s,%s", cells[0], cells[1]))
	}
	return len(text), nil
}

func TestWidePredictionsAreWrittenInParts(t *testing.T) {
	const classes, rows = 100, 500
	table := func(rows int) io.Reader {
		text := []byte("name,x,y\n")
		for i := range rows {
			text = fmt.Appendf(text, "r%d,%d.5,c%[2]d\n", i, i%classes)
		}
		return bytes.NewReader(text)
	}
	path := filepath.Join(t.TempDir(), "m.kw")
	execute(t, table(2*classes), "train", "-", "-o", path, "--ignore", "name", "--task", "classify")

	var log writeLog
	args := []string{"predict", path, "-", "--decision", "--keep", "name"}
	code := Run(t.Context(), args, table(rows), &log, io.Discard)
	if code != 0 || len(log.starts) != 1+rows || log.mostLines > rows/2 {
		t.Fatalf("exit code %d, %d lines, and %d of them at once", code, len(log.starts), log.mostLines)
	}
	for i, got := range log.starts[1:] {
		if want := fmt.Sprintf("r%d,c%d", i, i%classes); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}

	got := execute(t, table(4*rows), "predict", path, "-", "--decision", "--json")
	if got.code != 1 || !strings.Contains(got.stderr, "write them to a file with -o") {
		t.Errorf("exit code %d: %s", got.code, got.stderr)
	}
}
