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

func (t Task) replacedBy(next Task) Task {
	if next.State, next.Submitted = Queued, true; t.State == Failed {
		next.Previous = &t
	}
	return next
}

// Look returns the status of the batch that was submitted with this folder.
func Look(ctx context.Context, folder string) (Status, error) {
	r, err := readRecord(folder)
	if errors.Is(err, os.ErrNotExist) {
		return Status{}, fmt.Errorf("%s: no jobs were submitted with this folder", folder)
	} else if err != nil {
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
	s := Status{Merge: r.judge(r.task(0), mergeMark(len(r.Shards)), queue)}
	for shard := 1; shard <= len(r.Shards); shard++ {
		s.Shards = append(s.Shards, r.judge(r.task(shard), shardMark(strconv.Itoa(shard), len(r.Shards)), queue))
	}
	return s, nil
}

// task returns the job and the log of a shard, or of the merge for 0.
func (r record) task(shard int) Task {
	t := Task{Shard: shard}
	if shard == 0 && r.Merge != "" {
		t.Job, t.Log = r.Merge, filepath.Join(r.folder, mergeLog(r.Merge))
	} else if shard > 0 && r.Shards[shard-1] != "" {
		job, index := r.Shards[shard-1], strconv.Itoa(shard)
		t.Job, t.Log = job+"_"+index, filepath.Join(r.folder, shardLog(index, job))
	}
	return t
}

func (r record) judge(t Task, mark string, queue map[string]queued) Task {
	_, unmarked := os.Stat(filepath.Join(r.folder, mark))
	job, known := queue[t.Job]
	switch {
	case unmarked == nil:
		t.State = Done
	case t.Job == "":
		t.State = Unsubmitted
	case job.state == "PENDING":
		if t.State = Queued; job.reason != "None" {
			t.Reason = job.reason
		}
	case known && !slices.Contains(endStates, job.state):
		t.State = Running
	default:
		said, err := lastWords(t.Log)
		if t.State, t.Reason = Failed, said; err != nil {
			t.Log, t.Reason = "", "it has no log, as when it is cancelled before it starts"
		}
		if known && job.state != "FAILED" { // such as TIMEOUT
			t.Reason = strings.TrimSuffix(job.state+": "+said, ": ")
		}
		t.Reason = cmp.Or(t.Reason, "it left no message")
	}
	return t
}

// lastWords returns the last line of a log, which is the command's error or Slurm's.
func lastWords(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	const most = 2000
	_, _ = f.Seek(-most, io.SeekEnd) // a shorter log is read from its start
	text, err := io.ReadAll(f)
	// After an error of usage comes a line that points to --help.
	said, _, _ := strings.Cut(string(text), "\nRun '")
	return strings.Join(strings.FieldsFunc(lastLine(said), unicode.IsControl), " "), err
}

// Failed reports whether a task has failed, and has not been submitted again.
func (s Status) Failed() bool {
	return s.Merge.State == Failed || slices.ContainsFunc(s.Shards, func(t Task) bool { return t.State == Failed })
}

// Lines describes the status: each failure, and then where the tasks stand.
func (s Status) Lines() (lines []string) {
	for _, t := range append(slices.Clone(s.Shards), s.Merge) {
		if t = *cmp.Or(t.Previous, &t); t.State != Failed {
			continue
		}
		name := "the merge"
		if t.Shard > 0 {
			name = fmt.Sprintf("shard %d/%d", t.Shard, len(s.Shards))
		}
		if lines = append(lines, fmt.Sprintf("%s failed in job %s: %s", name, t.Job, t.Reason)); t.Log != "" {
			lines = append(lines, "  see "+t.Log)
		}
	}
	var standings []string
	shards := map[string][]int{}
	for _, t := range s.Shards {
		standing := t.standing()
		if shards[standing] = append(shards[standing], t.Shard); len(shards[standing]) == 1 {
			standings = append(standings, standing)
		}
	}
	for _, standing := range standings {
		noun := "shards"
		if len(shards[standing]) == 1 {
			noun = "shard"
		}
		lines = append(lines, fmt.Sprintf("%s %s of %d: %s", noun, ranges(shards[standing]), len(s.Shards), standing))
	}
	merge := "merge: " + s.Merge.standing()
	if s.Merge.Log != "" && s.Merge.State != Failed {
		merge += ", with its output in " + s.Merge.Log
	}
	return append(lines, merge)
}

func (t Task) standing() string {
	job, _, _ := strings.Cut(t.Job, "_")
	switch {
	case t.Previous != nil:
		return "resubmitted as job " + job
	case t.Submitted:
		return "submitted as job " + job
	case t.State == Queued && t.Reason != "":
		return fmt.Sprintf("queued as job %s (%s)", job, t.Reason)
	case t.live():
		return fmt.Sprintf("%s as job %s", t.State, job)
	}
	return string(t.State)
}
