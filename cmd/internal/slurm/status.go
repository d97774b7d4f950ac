package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A Status says how far a batch has come.
type Status struct {
	Shards []Task `json:"shards"`
	Merge  Task   `json:"merge"`
}

// A Task is a shard, or the merge.
type Task struct {
	Shard int   `json:"shard,omitempty"`
	State State `json:"state"`
	// Job is the name that Slurm's commands take.
	Job string `json:"job,omitempty"`
	Log string `json:"log,omitempty"`
	// Reason says why the task failed, or why it waits.
	Reason string `json:"reason,omitempty"`
	// Submitted says that this call submitted the task. Previous is then the failure
	// that it follows, if any.
	Submitted bool  `json:"submitted,omitempty"`
	Previous  *Task `json:"previous,omitempty"`
}

// A State is how far a task has come.
type State string

// The states.
const (
	Unsubmitted State = "unsubmitted"
	Queued      State = "queued"
	Running     State = "running"
	Done        State = "done"
	Failed      State = "failed"
)

func (t Task) live() bool { return t.State == Queued || t.State == Running }

// replacedBy returns next, as just submitted in t's place.
func (t Task) replacedBy(next Task) Task {
	next.State = Queued
	next.Submitted = true
	if t.State == Failed {
		next.Previous = &t
	}
	return next
}

// tasks returns the shards, and then the merge.
func (s Status) tasks() []Task { return append(slices.Clone(s.Shards), s.Merge) }

// Failed reports whether a task has failed, and has not been submitted again.
func (s Status) Failed() bool {
	return slices.ContainsFunc(s.tasks(), func(t Task) bool { return t.State == Failed })
}

// Look returns the status of the batch that was submitted with this folder.
func Look(ctx context.Context, folder string) (Status, error) {
	r, err := readRecord(folder)
	if errors.Is(err, os.ErrNotExist) {
		return Status{}, fmt.Errorf("%s: no jobs were submitted with this folder", folder)
	}
	if err != nil {
		return Status{}, err
	}
	return r.status(ctx)
}

func (r record) status(ctx context.Context) (Status, error) {
	// The queue is read before the marks, so a job that ends in between has not failed.
	queue, err := r.queue(ctx)
	if err != nil {
		return Status{}, err
	}
	shards := len(r.Shards)
	s := Status{Merge: r.withState(r.mergeTask(), mergeMark(shards), queue)}
	for shard := 1; shard <= shards; shard++ {
		mark := shardMark(strconv.Itoa(shard), shards)
		s.Shards = append(s.Shards, r.withState(r.shardTask(shard), mark, queue))
	}
	return s, nil
}

// shardTask returns a shard's job and log, if it has been submitted.
func (r record) shardTask(shard int) Task {
	job := r.Shards[shard-1]
	if job == "" {
		return Task{Shard: shard}
	}
	index := strconv.Itoa(shard)
	return Task{Shard: shard, Job: job + "_" + index, Log: filepath.Join(r.folder, shardLog(index, job))}
}

// mergeTask returns the merge's job and log, if it has been submitted.
func (r record) mergeTask() Task {
	if r.Merge == "" {
		return Task{}
	}
	return Task{Job: r.Merge, Log: filepath.Join(r.folder, mergeLog(r.Merge))}
}

// withState gives a task its state, from the mark that it leaves when done and from the queue.
func (r record) withState(t Task, mark string, queue map[string]queueEntry) Task {
	_, err := os.Stat(filepath.Join(r.folder, mark))
	marked := err == nil
	job := queue[t.Job]
	switch {
	case marked:
		t.State = Done
	case t.Job == "":
		t.State = Unsubmitted
	default:
		t.State = cmp.Or(states[job.state], Running)
	}
	if t.State == Queued {
		t.Reason = job.whyQueued()
	}
	if t.State == Failed {
		return t.withFailure(job.state)
	}
	return t
}

// withFailure gives a task the reason for its failure, from its log and from Slurm, whose
// state is "" for a job that it has forgotten.
func (t Task) withFailure(slurmState string) Task {
	message, err := causeInLog(t.Log)
	if err != nil {
		t.Log = ""
	}
	switch {
	case slurmState != "" && slurmState != "FAILED": // such as TIMEOUT
		t.Reason = strings.TrimSuffix(slurmState+": "+message, ": ")
	case err != nil:
		t.Reason = "it has no log, as when it is cancelled before it starts"
	default:
		t.Reason = cmp.Or(message, "it left no message")
	}
	return t
}

// causeInLog returns the line of a log that says why its job ended. That is Slurm's if
// it stopped the job, or else the program's error, or else the last.
func causeInLog(path string) (string, error) {
	const tailBytes = 2000
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	_, _ = f.Seek(-tailBytes, io.SeekEnd) // a shorter log is read from its start
	tail, err := io.ReadAll(f)
	var bySlurm, byProgram string
	for line := range strings.Lines(string(tail)) {
		switch {
		case strings.Contains(line, " CANCELLED AT "):
			bySlurm = line
		case strings.HasPrefix(line, ErrorPrefix):
			byProgram = line
		}
	}
	cause := cmp.Or(bySlurm, byProgram, lastLine(string(tail)))
	return strings.Join(strings.FieldsFunc(cause, unicode.IsControl), " "), err
}
