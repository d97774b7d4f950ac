package slurm

import (
	"context"
	"fmt"
	"strings"
)

// A queueEntry is what squeue says of a job or of a task of an array.
type queueEntry struct{ state, reason string }

// states has what squeue's states mean here. In any other, such as SUSPENDED, a job has started and may yet finish.
var states = map[string]State{
	"PENDING":       Queued,
	"REQUEUED":      Queued,
	"REQUEUE_FED":   Queued,
	"REQUEUE_HOLD":  Queued,
	"RESV_DEL_HOLD": Queued,
	"SPECIAL_EXIT":  Queued,

	"COMPLETED": Done, // though a shared file system may not show its mark yet

	"":              Failed, // Slurm has forgotten the job
	"BOOT_FAIL":     Failed,
	"CANCELLED":     Failed,
	"DEADLINE":      Failed,
	"FAILED":        Failed,
	"NODE_FAIL":     Failed,
	"OUT_OF_MEMORY": Failed,
	"PREEMPTED":     Failed,
	"TIMEOUT":       Failed,
}

// whyQueued returns the reason that a job waits, after its state if that is not the usual one.
func (e queueEntry) whyQueued() string {
	var words []string
	if e.state != "PENDING" {
		words = append(words, e.state)
	}
	if e.reason != "None" {
		words = append(words, e.reason)
	}
	return strings.Join(words, ": ")
}

// queue returns those of the record's jobs that Slurm remembers, by names such as 17 and 16_3.
func (r record) queue(ctx context.Context) (map[string]queueEntry, error) {
	jobs := r.jobs()
	if len(jobs) == 0 {
		return nil, nil
	}
	if err := r.checkCluster(ctx); err != nil {
		return nil, err
	}
	output, err := r.run(ctx, "squeue",
		"--noheader", "--all", "--array", "--states=all", "--format=%i|%T|%r|%j", "--jobs="+strings.Join(jobs, ","))
	if err != nil && !unknownJob(err) {
		return nil, fmt.Errorf("cannot tell which jobs are still queued: %w", err)
	}
	queue := map[string]queueEntry{}
	for line := range strings.Lines(output) {
		task, rest, _ := strings.Cut(strings.TrimSpace(line), "|")
		state, rest, _ := strings.Cut(rest, "|")
		reason, name, named := strings.Cut(rest, "|")
		job, _, _ := strings.Cut(task, "_")
		if !named || name == r.nameOf(job) { // Slurm gives old numbers to new jobs
			queue[task] = queueEntry{state: state, reason: reason}
		}
	}
	return queue, nil
}

// checkCluster fails if the jobs' numbers are those of another cluster that shares the folder.
func (r record) checkCluster(ctx context.Context) error {
	if r.Cluster != "" || r.Home == "" {
		return nil
	}
	if here := localCluster(ctx); here != "" && here != r.Home {
		return fmt.Errorf("%s: the jobs were submitted on the cluster %s, and this is %s; run the command there, "+
			"or delete this file once none of them is queued or running", r.path(), r.Home, here)
	}
	return nil
}
