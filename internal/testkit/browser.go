package testkit

import (
	"bytes"
	"context"
	_ "embed" // for the inspector
	"encoding/json"
	"html"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

//go:embed inspector.html
var inspector []byte

// A Rendering is what a browser made of a page.
type Rendering struct {
	Text string
	// Figures holds the texts in each figure, a line each.
	Figures []string
	// Images counts the bitmaps within the figures.
	Images   int
	Problems []string
}

// Chromium returns the browser's path. It skips the test if there is none, or if tests
// are to be short.
func Chromium(t testing.TB) string {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil || testing.Short() {
		t.Skip("needs chromium on PATH, and no -short")
	}
	return path
}

// Browse opens HTML files in [Chromium], at the widths of a phone and of a desktop. It
// fails the test if a page needs another file or a script, is wider than the window, or
// has a figure that is blank or whose text is tiny, cut off or overlapping.
func Browse(t testing.TB, paths ...string) []Rendering {
	t.Helper()
	browser := Chromium(t)
	folder := t.TempDir()
	for i, path := range paths {
		Must(0, os.WriteFile(filepath.Join(folder, strconv.Itoa(i)+".html"), Must(os.ReadFile(path)), 0o600))
	}
	start := url.URL{Scheme: "file", Path: filepath.Join(folder, "inspector.html"), RawQuery: strconv.Itoa(len(paths))}
	Must(0, os.WriteFile(start.Path, inspector, 0o600))

	args := []string{
		"--headless", "--disable-gpu", "--no-first-run", "--user-data-dir=" + filepath.Join(folder, "profile"),
		"--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--host-resolver-rules=MAP * ~NOTFOUND",
		"--allow-file-access-from-files", "--dump-dom", start.String(),
	}
	if os.Geteuid() == 0 { // Chromium does not start as root otherwise
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, browser, args...)
	command.Stderr = &stderr
	command.WaitDelay = 10 * time.Second
	dom, err := command.Output()
	_, result, _ := strings.Cut(string(dom), "<pre>")
	result, _, _ = strings.Cut(result, "</pre>")
	var pages []Rendering
	if err != nil || json.Unmarshal([]byte(html.UnescapeString(result)), &pages) != nil || len(pages) != len(paths) {
		t.Fatalf("chromium: %v, with the result %q and the messages\n%s", err, result, &stderr)
	}
	for i, page := range pages {
		for _, problem := range page.Problems {
			t.Errorf("%s: %s", filepath.Base(paths[i]), problem)
		}
	}
	return pages
}
