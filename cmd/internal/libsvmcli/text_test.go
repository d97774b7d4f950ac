package libsvmcli

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
)

func TestACommentMayBeInAnyEncoding(t *testing.T) {
	for _, text := range []string{"1 1:1 # caf\xe9\x81\n2 1:-1\n", "\ufeff1 1:1 # café\n2 1:-1\n"} {
		path := writeFile(t, []byte(text))
		ours(t, "svm-train", "-q", path, path+".model")
		if got := ours(t, "svm-predict", path, path+".model", path+".out"); !strings.Contains(got, "(2/2)") {
			t.Errorf("%q gave %s", text, got)
		}
	}
}

func TestAFilesNameIsEscaped(t *testing.T) {
	var stdout, stderr bytes.Buffer
	Train.Run(t.Context(), []string{"no\n\x1b[2Jfile"}, &stdout, &stderr)
	if want := `can't open input file no\n\x1b[2Jfile` + "\n"; !strings.HasPrefix(stderr.String(), want) {
		t.Errorf("got %q", &stderr)
	}
}

func TestAModelIsNoMoreReadableThanItsRows(t *testing.T) {
	path := writeFile(t, []byte("1 1:1\n2 1:-1\n"))
	ours(t, "svm-train", "-q", path, path+".model")
	got := testkit.Must(os.Stat(path + ".model")).Mode()
	want := testkit.Must(os.Stat(path)).Mode()
	if got != want {
		t.Errorf("the model has the mode %v, and its rows %v", got, want)
	}
}
