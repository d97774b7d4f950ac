package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
)

// To keep the pages and look at them, run go test -run Pages -artifacts.
func TestPagesInChromium(t *testing.T) {
	testkit.Chromium(t)
	kept := t.ArtifactDir()
	t.Chdir(t.TempDir())
	writeRings("rings&amp;.csv", 300)
	said(t, "train", "rings&amp;.csv", "-o", "full.kw")
	cases := []struct {
		command         string
		figures, images int // at least
		says            []string
	}{
		{"tune rings&amp;.csv --depths 0:2 --log2-rate -3:2 --log2-cost 0:3 --folds 3", 4, 0, []string{"Tuning on rings&amp;.csv", "depth 2\nbest\n", "optimistic"}},
		{"tune rings&amp;.csv --target <b>x --depths 1 --log2-rate 0:0 --cost 1 --log2-epsilon -3:-2 --outer-folds 2", 2, 0, []string{"Honest RMSE", "best epsilon"}},
		{"thin rings&amp;.csv --ignore 3 --points 20 -o few.csv", 2, 0, []string{"picked", "random", "<b>x", "y&amp;"}},
		{"grow rings&amp;.csv --atoms 6 -o m.kw", 2, 1, []string{"atoms", "<b>x", "y&amp;", "<i>2"}},
		{"grow rings&amp;.csv --atoms 6 --target 1 --ignore 3 -o m.kw", 2, 0, []string{"RMSE", "<b>x", "y&amp;"}},
		{"compress full.kw --data rings&amp;.csv --atoms 4 -o m.kw", 3, 0, []string{"95% confidence", "bytes", "<i>2"}},
	}
	var paths []string
	for i, c := range cases {
		args := strings.Fields(c.command)
		paths = append(paths, filepath.Join(kept, args[0]+"-"+string(rune('a'+i))+".html"))
		said(t, append(args, "--report", paths[i])...)
	}
	for i, page := range testkit.Browse(t, paths...) {
		c, text := cases[i], page.Text+strings.Join(page.Figures, "\n")
		if len(page.Figures) < c.figures || page.Images < c.images {
			t.Errorf("%s: %d figures and %d images, want %d and %d", c.command, len(page.Figures), page.Images, c.figures, c.images)
		}
		for _, part := range c.says {
			if !strings.Contains(text, part) {
				t.Errorf("%s: the page lacks %q:\n%s", c.command, part, text)
			}
		}
	}
}
