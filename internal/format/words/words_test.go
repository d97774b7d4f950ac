package words_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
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

func TestALineMayBeLongerThanTheBuffer(t *testing.T) {
	const count = 10_000
	long := strings.Repeat("ab ", count)
	s := words.NewScanner(strings.NewReader(long+"\n"+long), len(long)+1)
	for _, terminated := range []bool{true, false} {
		if !slices.Equal(s.Next(), slices.Repeat([]string{"ab"}, count)) || s.Terminated() != terminated {
			t.Errorf("line %d is misread", s.Line())
		}
	}
	if s.Next() != nil || s.Line() != 2 || s.Err() != nil {
		t.Errorf("the text ends on line %d, with the error %v", s.Line(), s.Err())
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
