//go:build unix

package atomicfile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/kernwright/kernwright/internal/format/atomicfile"
	"github.com/kernwright/kernwright/internal/testkit"
)

// A shell that redirects output holds the file open, and may write before and after.
func TestAnOpenDescriptorIsWrittenInPlace(t *testing.T) {
	path, link := filepath.Join(t.TempDir(), "out"), filepath.Join(t.TempDir(), "stdout")
	held := testkit.Must(os.Create(path))
	descriptor := fmt.Sprint("/dev/fd/", held.Fd())
	testkit.Must(0, os.Symlink(descriptor, link))

	testkit.Must(held.WriteString("before, "))
	for _, name := range []string{descriptor, link} {
		testkit.Must(0, atomicfile.Check(name))
		testkit.Must(0, atomicfile.Write(t.Context(), name, writes("ours, ", succeed)))
	}
	testkit.Must(held.WriteString("after"))
	testkit.Must(0, held.Close())
	wantOnly(t, path, "before, ours, ours, after")
	testkit.Must(os.Readlink(link))
}

func TestANumberIsAnOrdinaryName(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Must(0, atomicfile.Write(t.Context(), "1", writes("new", succeed)))
	wantOnly(t, "1", "new")
}
