package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/cmd/internal/slurm"
	"github.com/kernwright/kernwright/internal/testkit"
)

func TestSearchThroughSlurm(t *testing.T) {
	testkit.Slurm(t)
	folder := filepath.Join(t.TempDir(), `it's "100%j" of $HOME`)
	testkit.Must(0, os.Mkdir(folder, 0o700))
	t.Chdir(folder)
	const table, work = "my 'rings'.csv", "work %a\nfolder"
	writeRings(table, 200)
	search := []string{"tune", table, "--depths", "0:2", "--log2-rate", "-3:2", "--log2-cost", "0:2", "--folds", "3", "--json"}
	onSlurm := func(exit int, more ...string) (status slurm.Status) {
		t.Helper()
		command := exec.Command("kernwright", slices.Concat(search, []string{"--work", work, "-o", "best model.kw", "--report", "r.html"}, more)...)
		var stderr strings.Builder
		command.Stderr = &stderr
		stdout, _ := command.Output()
		if command.ProcessState.ExitCode() != exit || json.Unmarshal(stdout, &status) != nil {
			t.Fatalf("%v: %v with %s and %s", more, command.ProcessState, stdout, &stderr)
		}
		return status
	}
	finish := func(task slurm.Task) {
		testkit.Must(exec.Command("scontrol", "release", task.Job).Output())
		testkit.AwaitJob(t, task.Job)
	}

	// The second shard runs while the data is away.
	first := onSlurm(0, "--slurm", "--shards", "3", "--sbatch=--hold", "--sbatch=--cpus-per-task=2", "--sbatch=--mem=600")
	finish(first.Shards[0])
	testkit.Must(0, os.Rename(table, "away"))
	finish(first.Shards[1])
	testkit.Must(0, os.Rename("away", table))
	finish(first.Shards[2])
	finish(first.Merge)
	seen := onSlurm(exitFailure, "--slurm-status")
	if shard, merge := seen.Shards[1], seen.Merge; !strings.Contains(shard.Reason, table) || !strings.Contains(merge.Reason, "shards failed: 2;") {
		t.Errorf("the shard is %+v, and the merge %+v", shard, merge)
	}
	if log := string(testkit.Must(os.ReadFile(first.Shards[0].Log))); !strings.Contains(log, "threads: 2,") || !strings.Contains(log, "memory: 300 MiB,") {
		t.Errorf("a shard with 2 processors and 600 MiB said:\n%s", log)
	}

	second := onSlurm(0, "--slurm")
	for i, shard := range second.Shards {
		if shard.Submitted != (i == 1) {
			t.Errorf("the second submission left %+v", shard)
		}
	}
	testkit.AwaitJob(t, second.Merge.Job)
	if last := onSlurm(0, "--slurm-status"); last.Merge.State != slurm.Done {
		t.Fatalf("the merge is %+v", last.Merge)
	}

	// The merge job, which fitted no cell itself, agrees with a search in one process.
	result := func(output string) (r struct {
		Cells, Best json.RawMessage
		Fits        int
		Reused      int `json:"reused_fits"`
	}) {
		_, object, _ := strings.Cut(output, "{") // the notes come first
		testkit.Must(0, json.NewDecoder(strings.NewReader("{"+object)).Decode(&r))
		return r
	}
	merged, local := result(string(testkit.Must(os.ReadFile(second.Merge.Log)))), result(said(t, append(search, "-o", "local.kw")...))
	if len(local.Cells) == 0 || !slices.Equal(merged.Cells, local.Cells) || !slices.Equal(merged.Best, local.Best) || merged.Reused != local.Fits {
		t.Errorf("through Slurm: %s, reusing %d fits; here: %s, from %d", merged.Cells, merged.Reused, local.Cells, local.Fits)
	}
	if said(t, "predict", "best model.kw", table, "--decision") != said(t, "predict", "local.kw", table, "--decision") {
		t.Error("the two models differ")
	}
	testkit.Must(os.Stat("r.html"))
}

// writeRings writes a table of two features and three classes, with markup in every name.
func writeRings(path string, rows int) {
	rng, text := testkit.Rand(1), []byte("<b>x,y&amp;,</svg>ring\n")
	for range rows {
		x, y := rng.NormFloat64(), rng.NormFloat64()
		text = fmt.Appendf(text, "%.4f,%.4f,<i>%d\n", x, y, min(int(x*x+y*y+rng.Float64()/2), 2))
	}
	testkit.Must(0, os.WriteFile(path, text, 0o600))
}
