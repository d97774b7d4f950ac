package slurm

import (
	"cmp"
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

// A submission is one call of Submit.
type submission struct {
	batch         Batch
	options       options
	workingFolder string
	record        record
}

// load reads the record and returns its status. It starts a new record if there is none
// for this number of shards.
func (s *submission) load(ctx context.Context) (Status, error) {
	earlier, err := readRecord(s.batch.Folder)
	if errors.Is(err, os.ErrNotExist) {
		return s.startRecord(ctx)
	}
	if err != nil {
		return Status{}, err
	}
	status, err := earlier.status(ctx)
	switch {
	case err != nil:
		return Status{}, err
	case len(status.Shards) == s.batch.Shards:
		s.record = earlier
		return status, nil
	case slices.ContainsFunc(status.tasks(), Task.live):
		return Status{}, fmt.Errorf("%s: jobs for %d shards are still queued or running; "+
			"ask for %[2]d again, or wait for them or cancel them", s.batch.Folder, len(status.Shards))
	}
	return s.startRecord(ctx)
}

func (s *submission) startRecord(ctx context.Context) (Status, error) {
	s.record = record{folder: s.batch.Folder, Shards: make([]string, s.batch.Shards), Names: map[string]string{}}
	return s.record.status(ctx)
}

// submit submits the shards that are due, and then a merge, unless the one there is will do.
func (s *submission) submit(ctx context.Context, status Status) (Status, error) {
	var due []int
	for _, t := range status.Shards {
		if !t.live() && t.State != Done {
			due = append(due, t.Shard)
		}
	}
	sameCommand := s.record.MergeDigest == s.mergeDigest()
	switch merge := status.Merge.State; {
	case merge == Done && sameCommand,
		merge == Running && len(due) == 0,
		merge == Queued && len(due) == 0 && sameCommand:
		return status, nil
	}
	if status.Merge.live() { // it would not wait for the new jobs, or has the old command
		if _, err := s.record.run(ctx, "scancel", s.record.Merge); err != nil && !unknownJob(err) {
			return status, err
		}
	}
	s.record.Home = cmp.Or(s.record.Home, localCluster(ctx))
	if len(due) > 0 {
		if err := s.submitShards(ctx, &status, due); err != nil {
			return status, err
		}
	}
	err := s.submitMerge(ctx, &status)
	return status, err
}

func (s *submission) submitShards(ctx context.Context, status *Status, due []int) error {
	own := []string{"--job-name=" + shardsName, "--array=" + ranges(due) + s.options.throttle}
	job, err := s.sbatch(ctx, s.shardScript(), shardLog("%a", "%A"), own, s.options.shards)
	if err != nil {
		return err
	}
	for _, shard := range due {
		s.record.Shards[shard-1] = job
		status.Shards[shard-1] = status.Shards[shard-1].replacedBy(s.record.shardTask(shard))
	}
	s.record.Merge = ""
	if err := s.record.write(ctx); err != nil {
		return fmt.Errorf("%w; cancel job %s, of which there is no record", err, job)
	}
	return nil
}

// submitMerge submits a job that starts when the shards end, however they end, so that
// it can name those that failed.
func (s *submission) submitMerge(ctx context.Context, status *Status) error {
	var awaited []string
	for i, job := range s.record.Shards {
		if status.Shards[i].live() && !slices.Contains(awaited, job) {
			awaited = append(awaited, job)
		}
	}
	own := []string{"--job-name=" + mergeName}
	if len(awaited) > 0 {
		own = append(own, "--dependency=afterany:"+strings.Join(awaited, ":"))
	}
	if err := os.RemoveAll(filepath.Join(s.batch.Folder, mergeMark(s.batch.Shards))); err != nil {
		return err
	}
	job, err := s.sbatch(ctx, s.mergeScript(), mergeLog("%j"), own, s.options.merge)
	if err != nil {
		return fmt.Errorf("the shards are submitted, but not their merge, which running this again adds: %w", err)
	}
	s.record.Merge = job
	s.record.MergeDigest = s.mergeDigest()
	status.Merge = status.Merge.replacedBy(s.record.mergeTask())
	return s.record.write(ctx)
}

func (s *submission) mergeDigest() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(s.mergeScript())))
}

// sbatch submits a script, and returns its job's number. The user's options come after
// our own, and so win.
func (s *submission) sbatch(ctx context.Context, script, log string, own, users []string) (string, error) {
	args := slices.Concat([]string{"--parsable", "--output=" + outputPattern(s.batch.Folder, log)}, own, users)
	if s.record.Cluster != "" {
		args = append(args, "--clusters="+s.record.Cluster) // not another of the user's list
	}
	output, err := run(ctx, script, "sbatch", args...)
	if err != nil {
		return "", err
	}
	job, cluster, _ := strings.Cut(lastLine(output), ";")
	if !isJob(job) {
		return "", fmt.Errorf(
			"sbatch answered %q and not with a job's number; see with squeue whether it has the job", output)
	}
	s.record.Cluster = cluster
	if s.options.name != "" {
		s.record.Names[job] = s.options.name
	}
	return job, nil
}

// ranges writes rising numbers as --array takes them, such as 1-3,7.
func ranges(numbers []int) string {
	var parts []string
	for len(numbers) > 0 {
		consecutive := 1
		for consecutive < len(numbers) && numbers[consecutive] == numbers[0]+consecutive {
			consecutive++
		}
		part := strconv.Itoa(numbers[0])
		if consecutive > 1 {
			part += "-" + strconv.Itoa(numbers[consecutive-1])
		}
		parts = append(parts, part)
		numbers = numbers[consecutive:]
	}
	return strings.Join(parts, ",")
}
