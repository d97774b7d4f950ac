// Package slurm runs the shards of a command as a Slurm job array, with a job that merges
// them. It needs no accounting: the queue says what is still to come, and a job that
// succeeds leaves a mark in a folder.
package slurm

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A Batch is a command in shards. Its commands run in the current folder.
type Batch struct {
	// Folder, which every node must see, keeps the jobs' numbers, marks and logs.
	Folder string
	Shards int
	// Shard is a command and its arguments, to which "--shard I/N" is added, with I from 1.
	Shard []string
	// Merge runs once every shard has succeeded.
	Merge []string
	// Options go to sbatch for every job. See [CheckOptions].
	Options []string
}

// Submit submits whatever is not done, queued or running: everything at first, and later
// the shards that failed, with a new merge job to wait for them. A merge whose command has
// changed, as to name other outputs, is submitted anew unless it is running.
func (b Batch) Submit(ctx context.Context) (Status, error) {
	options, err := parseOptions(b.Options)
	if err != nil {
		return Status{}, err
	}
	if b.Shards < 1 || len(b.Shard) == 0 || len(b.Merge) == 0 {
		return Status{}, errors.New("a batch needs one shard or more, and its commands")
	}
	here, err := os.Getwd()
	if err != nil {
		return Status{}, err
	}
	if b.Folder, err = filepath.Abs(b.Folder); err != nil {
		return Status{}, err
	}
	unlock, err := lock(b.Folder)
	if err != nil {
		return Status{}, err
	}
	defer unlock()
	s := submission{Batch: b, options: options, here: here}
	before, err := s.survey(ctx)
	if err != nil {
		return Status{}, err
	}
	// Once sbatch has a job, its number must be kept, or the next call would double it.
	return s.submit(context.WithoutCancel(ctx), before)
}

// A submission is one call of Submit.
type submission struct {
	Batch
	options options
	here    string
	record  record
}

// survey reads the record, or starts one, and returns its status.
func (s *submission) survey(ctx context.Context) (status Status, err error) {
	if s.record, err = readRecord(s.Folder); err == nil {
		status, err = s.record.status(ctx)
	} else if errors.Is(err, os.ErrNotExist) {
		err = nil
	}
	if err != nil || len(status.Shards) == s.Shards {
		return status, err
	}
	if status.Merge.live() || slices.ContainsFunc(status.Shards, Task.live) {
		return status, fmt.Errorf("%s: jobs for %d shards are still queued or running; ask for %[2]d again, or wait for them or cancel them", s.Folder, len(status.Shards))
	}
	s.record = record{folder: s.Folder, Shards: make([]string, s.Shards)}
	return s.record.status(ctx)
}

func (s *submission) submit(ctx context.Context, status Status) (Status, error) {
	changed := s.record.MergeDigest != s.mergeDigest()
	if status.Merge.State == Done && !changed {
		return status, nil
	}
	var due []int
	for _, t := range status.Shards {
		if !t.live() && t.State != Done {
			due = append(due, t.Shard)
		}
	}
	if len(due) == 0 && (status.Merge.State == Running || status.Merge.State == Queued && !changed) {
		return status, nil
	}
	if status.Merge.live() { // it would not wait for the new jobs, or has the old command
		if _, err := s.record.run(ctx, "scancel", s.record.Merge); err != nil && !unknownJob(err) {
			return status, err
		}
	}
	if len(due) > 0 {
		job, err := s.sbatch(ctx, s.shardScript(), shardLog("%a", "%A"), s.options.shards, "--job-name=kernwright", "--array="+ranges(due)+s.options.throttle)
		if err != nil {
			return status, err
		}
		for _, shard := range due {
			s.record.Shards[shard-1] = job
			status.Shards[shard-1] = status.Shards[shard-1].replacedBy(s.record.task(shard))
		}
		s.record.Merge = ""
		if err := s.record.write(ctx); err != nil {
			return status, fmt.Errorf("%w; cancel job %s, of which there is no record", err, job)
		}
	}
	return s.submitMerge(ctx, status)
}

// submitMerge submits a job that starts when the shards end, however they end, so that
// it can name those that failed.
func (s *submission) submitMerge(ctx context.Context, status Status) (_ Status, err error) {
	var awaited []string
	for i, t := range status.Shards {
		if job := s.record.Shards[i]; t.live() && !slices.Contains(awaited, job) {
			awaited = append(awaited, job)
		}
	}
	if err := os.RemoveAll(filepath.Join(s.Folder, mergeMark(s.Shards))); err != nil {
		return status, err
	}
	s.record.MergeDigest = s.mergeDigest()
	own := []string{"--job-name=kernwright-merge"}
	if len(awaited) > 0 {
		own = append(own, "--dependency=afterany:"+strings.Join(awaited, ":"))
	}
	if s.record.Merge, err = s.sbatch(ctx, s.mergeScript(), mergeLog("%j"), s.options.merge, own...); err != nil {
		return status, fmt.Errorf("the shards are submitted, but not their merge, which running this again adds: %w", err)
	}
	status.Merge = status.Merge.replacedBy(s.record.task(0))
	return status, s.record.write(ctx)
}

func (s *submission) mergeDigest() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(s.mergeScript())))
}

// sbatch submits a script, and returns its job's number. The user's options come last,
// and so win.
func (s *submission) sbatch(ctx context.Context, script, log string, users []string, own ...string) (string, error) {
	if s.record.Cluster != "" {
		users = append(slices.Clone(users), "--clusters="+s.record.Cluster) // not another of the user's list
	}
	said, err := run(ctx, script, "sbatch", slices.Concat([]string{"--parsable", "--output=" + outputPattern(s.Folder, log)}, own, users)...)
	if err != nil {
		return "", err
	}
	job, cluster, _ := strings.Cut(lastLine(said), ";")
	if !isJob(job) {
		return "", fmt.Errorf("sbatch answered %q and not with a job's number; see with squeue whether it has the job", said)
	}
	s.record.Cluster = cluster
	return job, nil
}

// ranges writes rising numbers as --array takes them, such as 1-3,7.
func ranges(numbers []int) string {
	var parts []string
	for from, to := 0, 0; from < len(numbers); from = to + 1 {
		for to = from; to+1 < len(numbers) && numbers[to+1] == numbers[to]+1; {
			to++
		}
		part := strconv.Itoa(numbers[from])
		if to > from {
			part += "-" + strconv.Itoa(numbers[to])
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ",")
}
