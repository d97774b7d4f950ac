package words_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/kernwright/kernwright/internal/format/words"
	"github.com/kernwright/kernwright/internal/testkit"
)

func scan(r io.Reader) (string, error) {
	var found strings.Builder
	s := words.NewScanner(r, 20)
	for line := s.Next(); line != nil; line = s.Next() {
		fmt.Fprintf(&found, "%d%q", s.Line(), line)
	}
	return found.String(), s.Err()
}

func TestLinesKeepTheirNumbers(t *testing.T) {
	got := testkit.Must(scan(strings.NewReader("\ufeffa\tb \r\n\n \nc")))
	if got != `1["a" "b"]4["c"]` {
		t.Errorf("got %s", got)
	}
}

func TestErrorsNameTheirLines(t *testing.T) {
	for want, r := range map[string]io.Reader{
		"line 2: the line is too long": strings.NewReader("a\n" + strings.Repeat("b", 21) + "\n"),
		"line 1: closed":               iotest.ErrReader(errors.New("closed")),
	} {
		_, err := scan(r)
		testkit.WantError(t, err, want)
	}
}
