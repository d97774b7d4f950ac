package atomicfile_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/kernwright/kernwright/internal/format/atomicfile"
	"github.com/kernwright/kernwright/internal/testkit"
)

func writes(text string, then func() error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, then())
	}
}

func succeed() error { return nil }

func wantOnly(t *testing.T, path, want string) {
	t.Helper()
	got := string(testkit.Must(os.ReadFile(path)))
	entries := testkit.Must(os.ReadDir(filepath.Dir(path)))
	if got != want || len(entries) != 1 {
		t.Errorf("the file holds %q, want %q; the folder has %v", got, want, entries)
	}
}

func TestTheOldFileSurvivesFailure(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	testkit.Must(0, errors.Join(atomicfile.Check(path), atomicfile.Write(t.Context(), path, writes("old", succeed))))
	wantOnly(t, path, "old")

	fail := func() error { return errors.New("disk full") }
	testkit.WantError(t, atomicfile.Write(t.Context(), path, writes("new", fail)), "disk full")
	wantOnly(t, path, "old")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	interrupt := func() error {
		cancel()
		return nil
	}
	testkit.WantError(t, atomicfile.Write(ctx, path, writes("new", interrupt)), "canceled")
	wantOnly(t, path, "old")
}

func TestLinksAndPermissionsAreKept(t *testing.T) {
	path, link := filepath.Join(t.TempDir(), "out"), filepath.Join(t.TempDir(), "link")
	testkit.Must(0, os.WriteFile(path, nil, 0o600))
	if err := os.Symlink(path, link); err != nil {
		t.Skip("no symbolic links here")
	}
	before := testkit.Must(os.Stat(path)).Mode()
	testkit.Must(0, atomicfile.Write(t.Context(), link, writes("new", succeed)))
	wantOnly(t, path, "new")
	if after := testkit.Must(os.Stat(path)).Mode(); after != before {
		t.Errorf("the mode went from %v to %v", before, after)
	}
}

func TestADanglingLinkIsWrittenThrough(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Must(0, errors.Join(os.MkdirAll("a/links", 0o755), os.Mkdir("a/files", 0o755)))
	for link, target := range map[string]string{
		"short":          "a/links",
		"a/links/first":  "second",
		"a/links/second": "../files/out",
		"loop":           "loop",
	} {
		if err := os.Symlink(filepath.FromSlash(target), link); err != nil {
			t.Skip("no symbolic links here")
		}
	}
	testkit.Must(0, atomicfile.Check("short/first"))
	testkit.Must(0, atomicfile.Write(t.Context(), "short/first", writes("new", succeed)))
	wantOnly(t, "a/files/out", "new")
	testkit.Must(os.Readlink("short/first"))
	testkit.WantError(t, atomicfile.Write(t.Context(), "loop", writes("new", succeed)), "loop: cannot write")
}

func TestCheck(t *testing.T) {
	folder := t.TempDir()
	testkit.WantError(t, atomicfile.Check(folder), "is a folder")
	testkit.Must(0, os.WriteFile(filepath.Join(folder, "locked"), nil, 0o400))
	testkit.WantError(t, atomicfile.Check(filepath.Join(folder, "locked")), "read-only")
	err := atomicfile.Check(filepath.Join(folder, "absent", "out"))
	testkit.WantError(t, err, filepath.Join("absent", "out")+": cannot write")
}

func TestNoFileIsReplacedUntilAllAreWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model")
	testkit.Must(0, atomicfile.Write(t.Context(), path, writes("old", succeed)))
	err := atomicfile.Options{}.Write(t.Context(),
		atomicfile.File{Path: path, Write: writes("new", succeed)},
		atomicfile.File{Path: path + ".range", Write: writes("new", func() error { return errors.New("disk full") })})
	testkit.WantError(t, err, "disk full")
	wantOnly(t, path, "old")
}

func TestContentThatCannotTakeItsNameIsKept(t *testing.T) {
	t.Chdir(t.TempDir())
	block := func() error { return os.MkdirAll("out/inside", 0o755) }
	err := atomicfile.Write(t.Context(), "out", writes("new", block))
	kept := testkit.Must(filepath.Glob(".kernwright-*"))
	if len(kept) != 1 || string(testkit.Must(os.ReadFile(kept[0]))) != "new" {
		t.Fatalf("kept %v", kept)
	}
	testkit.WantError(t, err, "out: the new content is kept in "+kept[0])
}

func TestAnEmptyName(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.WantError(t, atomicfile.Write(t.Context(), "", writes("new", succeed)), "name is empty")
	if left := testkit.Must(os.ReadDir(".")); len(left) > 0 {
		t.Errorf("the folder has %v", left)
	}
}
