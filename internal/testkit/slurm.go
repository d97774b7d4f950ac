package testkit

import (
	"os"
	"os/exec"
	"testing"
	"time"
)

// Slurm skips the test unless it runs under .ci/with-slurm, so that no test submits jobs
// to a cluster that people use.
func Slurm(t testing.TB) {
	t.Helper()
	if os.Getenv("KERNWRIGHT_SLURM") == "" {
		t.Skip("not under .ci/with-slurm")
	}
}

// AwaitJob waits until a Slurm job has left the queue.
func AwaitJob(t testing.TB, job string) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		said, err := exec.CommandContext(t.Context(), "squeue", "--noheader", "--jobs="+job).CombinedOutput()
		if err != nil || time.Now().After(deadline) {
			t.Fatalf("waiting for job %s: %v: %s", job, err, said)
		}
		if len(said) == 0 {
			return
		}
	}
}
