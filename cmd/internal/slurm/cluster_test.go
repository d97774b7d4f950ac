//go:build unix

package slurm

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
)

func TestSlurmKeepsTextAndResubmits(t *testing.T) {
	testkit.Slurm(t)
	for _, folder := range []string{strings.Join(awkward[:7], ""), `back\slash %a`} {
		b := batch(t, folder, 3)
		b.Options = []string{"--mem=50", "--chdir=/"}
		mend := breakShard(2)
		first := testkit.Must(b.Submit(t.Context()))
		testkit.AwaitJob(t, first.Merge.Job)
		mend()
		second := testkit.Must(b.Submit(t.Context()))
		wantLines(t, second,
			"shard 2/3 failed in job "+first.Shards[1].Job+": out of luck",
			"shard 2 of 3: resubmitted",
			"shards 1,3 of 3: done",
			"the merge failed in job "+first.Merge.Job+": nothing was merged, as these of the 3 shards failed: 2;")
		testkit.AwaitJob(t, second.Merge.Job)
		wantLines(t, testkit.Must(Look(t.Context(), b.Folder)), "shards 1-3 of 3: done", "merge: done")
		wantRuns(t, 3)
	}
}

func TestSlurmShardsInTheQueueAreNotDoubled(t *testing.T) {
	testkit.Slurm(t)
	b := batch(t, "plain", 4)
	b.Options = []string{"--hold", "--array=%3"}
	first := testkit.Must(b.Submit(t.Context()))
	again := testkit.Must(b.Submit(t.Context()))
	if slices.ContainsFunc(again.tasks(), func(t Task) bool { return t.Submitted }) {
		t.Fatalf("a second call submitted more: %+v", again)
	}
	testkit.Must(exec.Command("scancel", first.Shards[2].Job).Output())
	b.Options = nil
	second := testkit.Must(b.Submit(t.Context()))
	wantLines(t, second, "shard 3 of 4: resubmitted", "shards 1-2,4 of 4: queued")
	testkit.AwaitJob(t, second.Shards[2].Job)
	ran := string(testkit.Must(os.ReadFile("ran")))
	if strings.Count(ran, "[--shard]") != 1 || strings.Contains(ran, "[merge]") {
		t.Fatalf("while the rest were held, these ran:\n%s", ran)
	}
	array, _, _ := strings.Cut(first.Shards[0].Job, "_")
	testkit.Must(exec.Command("scontrol", "release", array).Output())
	testkit.AwaitJob(t, second.Merge.Job)
	wantRuns(t, 4)
}

// Slurm abbreviates the waiting tasks of a large array, and none may be taken for failed.
func TestSlurmListsEveryTaskOfALargeArray(t *testing.T) {
	testkit.Slurm(t)
	b := batch(t, "plain", 300)
	b.Options = []string{"--hold"}
	first := testkit.Must(b.Submit(t.Context()))
	array, _, _ := strings.Cut(first.Shards[0].Job, "_")
	defer func() { testkit.Must(exec.Command("scancel", first.Merge.Job, array).Output()) }()
	cancelled := func(shard int) bool { return shard*shard%7 == 2 }
	var jobs []string
	for _, task := range first.Shards {
		if cancelled(task.Shard) {
			jobs = append(jobs, task.Job)
		}
	}
	testkit.Must(exec.Command("scancel", jobs...).Output())
	for _, task := range testkit.Must(Look(t.Context(), b.Folder)).Shards {
		if task.live() == cancelled(task.Shard) {
			t.Fatalf("shard %d is %s", task.Shard, task.State)
		}
	}
}

func TestSlurmHoldsARequeuedJobUnderTheUsersName(t *testing.T) {
	testkit.Slurm(t)
	b := batch(t, "plain", 1)
	b.Shard = []string{"false"}
	b.Options = []string{"--mem=50", "-Jmine"}
	first := testkit.Must(b.Submit(t.Context()))
	testkit.AwaitJob(t, first.Merge.Job)
	shard := first.Shards[0].Job
	testkit.Must(exec.Command("scontrol", "requeuehold", "State=SpecialExit", shard).Output())
	defer func() { testkit.Must(exec.Command("scancel", shard).Output()) }()
	seen := testkit.Must(Look(t.Context(), b.Folder)).Shards[0]
	if seen.State != Queued || !strings.HasPrefix(seen.Reason, "SPECIAL_EXIT") {
		t.Errorf("the shard is %+v", seen)
	}
	if home := testkit.Must(readRecord(b.Folder)).Home; home == "" {
		t.Error("the record names no cluster")
	}
}
