package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/cmd/internal/slurm"
	"github.com/kernwright/kernwright/internal/testkit"
)

// The names hold what a shell or Slurm might take for its own.
const (
	clusterTable = "my 'rings'.csv"
	clusterWork  = "work %a\nfolder"
	clusterModel = "best model.kw"
)

func clusterSearch(more ...string) []string {
	grid := strings.Fields("--depths 0:2 --log2-rate -3:2 --log2-cost 0:2 --folds 3 --json")
	return slices.Concat([]string{"tune", clusterTable}, grid, more)
}

// onSlurm runs the search with more flags, in a process of its own so that jobs can repeat its command line.
func onSlurm(t *testing.T, wantCode int, more ...string) slurm.Status {
	t.Helper()
	args := clusterSearch("--work", clusterWork, "-o", clusterModel, "--report", "r.html")
	command := exec.CommandContext(t.Context(), "kernwright", append(args, more...)...)
	var stderr strings.Builder
	command.Stderr = &stderr
	stdout, _ := command.Output() // the exit code tells of any error
	var status slurm.Status
	err := json.Unmarshal(stdout, &status)
	if err != nil || command.ProcessState.ExitCode() != wantCode {
		t.Fatalf("%v: %v with %s and %s", more, command.ProcessState, stdout, &stderr)
	}
	return status
}

// runHeld lets a job that is held run to its end.
func runHeld(t *testing.T, task slurm.Task) {
	testkit.Must(exec.CommandContext(t.Context(), "scontrol", "release", task.Job).Output())
	testkit.AwaitJob(t, task.Job)
}

func TestSearchThroughSlurm(t *testing.T) {
	testkit.Slurm(t)
	folder := filepath.Join(t.TempDir(), `it's "100%j" of $HOME`)
	testkit.Must(0, os.Mkdir(folder, 0o700))
	t.Chdir(folder)
	writeRings(clusterTable, 200)

	// The second shard runs while the data is away.
	first := onSlurm(t, 0,
		"--slurm", "--shards", "3", "--sbatch=--hold", "--sbatch=--cpus-per-task=2", "--sbatch=--mem=600")
	runHeld(t, first.Shards[0])
	testkit.Must(0, os.Rename(clusterTable, "away"))
	runHeld(t, first.Shards[1])
	testkit.Must(0, os.Rename("away", clusterTable))
	runHeld(t, first.Shards[2])
	runHeld(t, first.Merge)
	failed := onSlurm(t, exitFailure, "--slurm-status")
	if !strings.Contains(failed.Shards[1].Reason, clusterTable) {
		t.Errorf("the shard is %+v", failed.Shards[1])
	}
	if !strings.Contains(failed.Merge.Reason, "shards failed: 2;") {
		t.Errorf("the merge is %+v", failed.Merge)
	}
	log := readFile(first.Shards[0].Log)
	if !strings.Contains(log, "threads: 2,") || !strings.Contains(log, "memory: 300 MiB,") {
		t.Errorf("a shard with 2 processors and 600 MiB said:\n%s", log)
	}

	second := onSlurm(t, 0, "--slurm")
	for i, shard := range second.Shards {
		if shard.Submitted != (i == 1) {
			t.Errorf("the second submission left %+v", shard)
		}
	}
	testkit.AwaitJob(t, second.Merge.Job)
	if last := onSlurm(t, 0, "--slurm-status"); last.Merge.State != slurm.Done {
		t.Fatalf("the merge is %+v", last.Merge)
	}
	testkit.Must(os.Stat("r.html"))

	// The merge job, which fitted no cell itself, agrees with a search in one process.
	merged := parseSearch(readFile(second.Merge.Log))
	local := parseSearch(mustRun(t, clusterSearch("-o", "local.kw")...))
	wantSameSearch(t, merged, local)
	if merged.Reused != local.Fits {
		t.Errorf("the merge reused %d fits of %d", merged.Reused, local.Fits)
	}
	decisions := func(path string) string { return mustRun(t, "predict", path, clusterTable, "--decision") }
	if decisions(clusterModel) != decisions("local.kw") {
		t.Error("the two models differ")
	}
}
