package slurm

import (
	"fmt"
	"slices"
	"strings"
)

// Lines describes the status: each failure, and then where the tasks stand.
func (s Status) Lines() []string {
	merge := "merge: " + s.Merge.describe()
	if s.Merge.Log != "" && s.Merge.State != Failed {
		merge += ", with its output in " + s.Merge.Log
	}
	return slices.Concat(s.failureLines(), s.shardLines(), []string{merge})
}

// failureLines tells of each task that has failed, even if it has just been submitted again.
func (s Status) failureLines() []string {
	var lines []string
	for _, t := range s.tasks() {
		if t.Previous != nil {
			t = *t.Previous
		}
		if t.State != Failed {
			continue
		}
		name := "the merge"
		if t.Shard > 0 {
			name = fmt.Sprintf("shard %d/%d", t.Shard, len(s.Shards))
		}
		lines = append(lines, fmt.Sprintf("%s failed in job %s: %s", name, t.Job, t.Reason))
		if t.Log != "" {
			lines = append(lines, "  see "+t.Log)
		}
	}
	return lines
}

// shardLines has one line for all the shards that share a description.
func (s Status) shardLines() []string {
	var descriptions []string
	shards := map[string][]int{}
	for _, t := range s.Shards {
		description := t.describe()
		if shards[description] == nil {
			descriptions = append(descriptions, description)
		}
		shards[description] = append(shards[description], t.Shard)
	}
	var lines []string
	for _, description := range descriptions {
		noun := "shards"
		if len(shards[description]) == 1 {
			noun = "shard"
		}
		numbers := ranges(shards[description])
		lines = append(lines, fmt.Sprintf("%s %s of %d: %s", noun, numbers, len(s.Shards), description))
	}
	return lines
}

func (t Task) describe() string {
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
