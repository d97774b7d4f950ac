//go:build unix

package slurm

import (
	"os"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
)

func TestWhatTheQueueSaysOfJobsWithoutMarks(t *testing.T) {
	f := newFake(t)
	b := batch(t, "plain", 4)
	testkit.Must(b.Submit(t.Context()))
	f.write("queue", `11_1|COMPLETED|None|kernwright
11_2|REQUEUE_HOLD|JobHeldUser|kernwright
11_3|SPECIAL_EXIT|None|kernwright
11_4|RESV_DEL_HOLD|ReservationDeleted|kernwright
12|PENDING|Dependency|kernwright-merge
`)
	wantLines(t, testkit.Must(b.Submit(t.Context())),
		"shard 1 of 4: done",
		"shard 2 of 4: queued as job 11 (REQUEUE_HOLD: JobHeldUser)",
		"shard 3 of 4: queued as job 11 (SPECIAL_EXIT)",
		"shard 4 of 4: queued as job 11 (RESV_DEL_HOLD: ReservationDeleted)",
		"merge: queued as job 12 (Dependency)")
}

func TestAJobWithOurNumberAndAnotherNameIsLeftAlone(t *testing.T) {
	f := newFake(t)
	b := batch(t, "plain", 1)
	b.Options = []string{"--job-name=a|b"}
	testkit.Must(b.Submit(t.Context()))
	f.write("queue", "11_1|RUNNING|None|a|b\n12|PENDING|Dependency|a|b\n")
	wantLines(t, testkit.Must(Look(t.Context(), b.Folder)), "shard 1 of 1: running", "merge: queued")

	f.write("queue", "11_1|COMPLETED|None|weather\n12|RUNNING|None|weather\n")
	wantLines(t, testkit.Must(b.Submit(t.Context())), "shard 1 of 1: resubmitted", "merge: resubmitted")
	if got := f.read("cancelled"); got != "" {
		t.Errorf("job %s was cancelled", got)
	}
}

func TestJobsOfAnotherClusterAreNotSubmittedAgain(t *testing.T) {
	f := newFake(t)
	b := batch(t, "plain", 2)
	testkit.Must(b.Submit(t.Context()))
	f.program("scontrol", "echo 'ClusterName = away'")
	_, err := b.Submit(t.Context())
	testkit.WantError(t, err, "submitted on the cluster home, and this is away", "run the command there")
	if got := f.read("last"); got != "12" {
		t.Errorf("job %s was submitted needlessly", got)
	}
}

func TestTheCauseOfAForgottenFailure(t *testing.T) {
	const timeout = "slurmstepd: error: *** JOB 13 ON n1 CANCELLED AT 2026-01-02T03:04:05 DUE TO TIME LIMIT ***"
	newFake(t)
	b := batch(t, "plain", 2)
	shards := testkit.Must(b.Submit(t.Context())).Shards
	testkit.Must(0, os.WriteFile(shards[0].Log, []byte(timeout+"\nkernwright: interrupted\n"), 0o600))
	testkit.Must(0, os.WriteFile(shards[1].Log, []byte("kernwright: unknown flag\nSee the help.\n"), 0o600))
	wantLines(t, testkit.Must(Look(t.Context(), b.Folder)),
		"shard 1/2 failed in job 11_1: "+timeout,
		"shard 2/2 failed in job 11_2: kernwright: unknown flag")
}
