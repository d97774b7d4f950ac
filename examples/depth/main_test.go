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
	o := options{data: testkit.Data(t, "paper"), pictures: t.TempDir(), out: io.Discard}
	tolerances := map[string]float64{"moons": 0.2, "servo": 3e-4, "bodyfat": 3e-4, "pyrim": 3e-4, "triazines": 3e-4}
	for name, within := range tolerances {
		r := testkit.Must(o.run(t.Context(), name, testkit.Must(o.load(name))))
		worst := 0.0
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
	o := options{fashion: t.TempDir(), pictures: t.TempDir(), out: &out}
	err := o.runAll(t.Context(), nil)
	printed := out.String()
	if err != nil || !strings.Contains(printed, "drawn anew") || !strings.Contains(printed, "100.00 (100.00)") {
		t.Fatalf("%v with\n%s", err, &out)
	}
	picture := testkit.Must(os.ReadFile(filepath.Join(o.pictures, "moons.png")))
	testkit.Must(png.Decode(bytes.NewReader(picture)))
	testkit.WantError(t, o.runAll(t.Context(), []string{"cifar10"}), "-cifar")

	// Only missing data is a reason to skip an experiment.
	o.pictures = filepath.Join(o.pictures, "absent")
	testkit.WantError(t, o.runAll(t.Context(), nil), "moons.png")
}

// Made-up batches: the class sets the brightness of the red plane.
func TestCIFARBatches(t *testing.T) {
	o := options{cifar: t.TempDir(), out: io.Discard}
	rng := testkit.Rand(1)
	for i := range 6 {
		var batch []byte
		for class := range byte(3) {
			batch = append(batch, class)
			for at := range 3072 {
				batch = append(batch, byte(rng.IntN(20))+100*class*byte(max(1-at/1024, 0)))
			}
		}
		name := fmt.Sprintf("data_batch_%d.bin", i)
		if i == 0 {
			name = "test_batch.bin"
		}
		testkit.Must(0, os.WriteFile(filepath.Join(o.cifar, name), batch, 0o600))
	}
	r := testkit.Must(o.run(t.Context(), "cifar10", testkit.Must(o.load("cifar10"))))
	if len(r.Cells) != 48 || r.Best.Mean != 1 {
		t.Errorf("%d cells, with the best %+v", len(r.Cells), r.Best)
	}
}
