package cli

import (
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/kernwright/kernwright/internal/quote"
)

func isTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

// A screen is standard output when that is a terminal. CSV and JSON keep their cells as
// they are for a file or a pipe, but here their control characters are escaped.
type screen struct{ terminal io.Writer }

func (s screen) Write(text []byte) (int, error) {
	lines := strings.Split(string(text), "\n")
	for i, line := range lines {
		lines[i] = quote.Escape(line)
	}
	if _, err := io.WriteString(s.terminal, strings.Join(lines, "\n")); err != nil {
		return 0, err
	}
	return len(text), nil
}
