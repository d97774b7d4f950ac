package main

import (
	"bytes"
	"fmt"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
)

func TestTheSmallTablesMatchScikitLearn(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow under the race detector")
	}
	l := lab{data: testkit.Data(t, "paper"), pictures: t.TempDir(), out: io.Discard}
	for name, within := range map[string]float64{"moons": 0.2, "servo": 3e-4, "bodyfat": 3e-4, "pyrim": 3e-4, "triazines": 3e-4} {
		r, worst := testkit.Must(l.run(t.Context(), name, testkit.Must(l.load(name)))), 0.0
		for i, want := range published(name) {
			c := r.Cells[i]
			if c.Depth != want.depth || c.Rate != math.Exp2(want.log2Rate) || !c.Converged {
				t.Fatalf("%s: %+v stands for %+v", name, c, want)
			}
			worst = max(worst, math.Abs(inPaperUnits(r, c.Mean)-want.converged))
		}
		t.Logf("%s: the worst cell is off by %.2g", name, worst)
		testkit.Near(t, name, worst, 0, within)
	}
}

func TestWithoutDataItDrawsItsOwnMoons(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow under the race detector")
	}
	var out strings.Builder
	l := lab{fashion: t.TempDir(), pictures: t.TempDir(), out: &out}
	if err := l.runAll(t.Context(), nil); err != nil || !strings.Contains(out.String(), "drawn anew") || !strings.Contains(out.String(), "100.00 (100.00)") {
		t.Fatalf("%v with\n%s", err, &out)
	}
	testkit.Must(png.Decode(bytes.NewReader(testkit.Must(os.ReadFile(filepath.Join(l.pictures, "moons.png"))))))
	testkit.WantError(t, l.runAll(t.Context(), []string{"cifar10"}), "-cifar")

	// Only missing data is a reason to skip an experiment.
	l.pictures = filepath.Join(l.pictures, "absent")
	testkit.WantError(t, l.runAll(t.Context(), nil), "moons.png: cannot write")
}

// Made-up batches: the class sets the brightness of the red plane.
func TestCIFARBatches(t *testing.T) {
	l, rng := lab{cifar: t.TempDir(), out: io.Discard}, testkit.Rand(1)
	for i := range 6 {
		var batch []byte
		for class := range byte(3) {
			batch = append(batch, class)
			for at := range 3072 {
				batch = append(batch, byte(rng.IntN(20))+100*class*byte(max(1-at/1024, 0)))
			}
		}
		name := strings.Replace(fmt.Sprintf("data_batch_%d.bin", i), "data_batch_0", "test_batch", 1)
		testkit.Must(0, os.WriteFile(filepath.Join(l.cifar, name), batch, 0o600))
	}
	if r := testkit.Must(l.run(t.Context(), "cifar10", testkit.Must(l.load("cifar10")))); len(r.Cells) != 48 || r.Best.Mean != 1 {
		t.Errorf("%d cells, with the best %+v", len(r.Cells), r.Best)
	}
}
