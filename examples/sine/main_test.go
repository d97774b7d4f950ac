package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
)

func TestTheExperimentMeetsItsThresholds(t *testing.T) {
	if testing.Short() {
		t.Skip("the thresholds are for 20 seeds")
	}
	r := testkit.Must(experiment{seeds: 20, width: 5, sizes: []int{1, 2, 4, 8, 16, 32}}.run(t.Context()))
	const at4, at8, at16, at32 = 2, 3, 4, 5
	median := func(method, size int) float64 { return r.quantiles(method, testRMSE, 0.5)[size] }
	for _, c := range []struct {
		method, size int
		limit        float64
	}{
		{ukq, at32, 0.14}, // without a refit, which would hide a wrong selection
		{ukqRefit, at8, 0.15}, {ukqRefit, at16, 0.125}, {sirRefit, at32, 0.14},
		{ukq, at4, median(sir, at4)}, {ukq, at8, median(sir, at8)},
		{ukqRefit, at4, median(sirRefit, at4)}, {ukqRefit, at8, median(sirRefit, at8)},
	} {
		if got := median(c.method, c.size); !(got < c.limit) {
			t.Errorf("%s with %d atoms: the median RMSE is %.3f, want it below %.3f",
				methodNames[c.method], r.sizes[c.size], got, c.limit)
		}
	}
	testkit.Near(t, "UKQ's slope", r.slope(r.quantiles(ukqRefit, cleanRMSE, 0.5)), -1, 0.2)
	testkit.Near(t, "SIR's slope", r.slope(r.quantiles(sir, cleanRMSE, 0.5)), -0.5, 0.2)
}

func TestRunPrintsAndDraws(t *testing.T) {
	var out strings.Builder
	picture := filepath.Join(t.TempDir(), "sine.svg")
	if err := run(t.Context(), experiment{seeds: 2, width: 5, sizes: []int{1, 2}}, &out, picture); err != nil {
		t.Fatal(err)
	}
	drawn := string(testkit.Must(os.ReadFile(picture)))
	if !strings.Contains(out.String(), "slope to 16") {
		t.Errorf("printed %s", &out)
	}
	if !strings.Contains(drawn, "Largest test error") || !strings.Contains(drawn, "Test RMSE") {
		t.Errorf("the picture of %d bytes lacks a title", len(drawn))
	}
	testkit.WantError(t, run(t.Context(), experiment{seeds: 1}, &out, "sine.gif"), "gif")
}
