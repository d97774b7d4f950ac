package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// withheld are the starts of variables that Slurm's commands must not inherit: they would
// hide jobs from us, make the merge an array, or pass for the new job's allocation.
var withheld = []string{
	"SQUEUE_", "SCANCEL_", "SBATCH_ARRAY_INX=", "SBATCH_WAIT=", "SLURM_MEM_PER_", "SLURM_CPUS_PER_TASK=", "SLURM_STEP_",
}

func isWithheld(variable string) bool {
	return slices.ContainsFunc(withheld, func(start string) bool { return strings.HasPrefix(variable, start) })
}

// run runs one of Slurm's commands, and returns its output.
func run(ctx context.Context, input, program string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, program, args...)
	var stderr strings.Builder
	command.Stdin = strings.NewReader(input)
	command.Stderr = &stderr
	command.Env = slices.DeleteFunc(os.Environ(), isWithheld)
	output, err := command.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", fmt.Errorf("%s is not on the PATH; run this on a login node of a Slurm cluster", program)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", program, err, strings.TrimSpace(stderr.String()))
	}
	return string(output), nil
}

// run runs a command on the cluster that has the jobs.
func (r record) run(ctx context.Context, program string, args ...string) (string, error) {
	if r.Cluster != "" {
		args = append([]string{"--clusters=" + r.Cluster}, args...)
	}
	return run(ctx, "", program, args...)
}

// unknownJob reports whether Slurm has forgotten a job, as it does minutes after its end.
func unknownJob(err error) bool { return strings.Contains(err.Error(), "Invalid job id") }

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}

// A queueEntry is what squeue says of a job or of a task of an array.
type queueEntry struct{ state, reason string }

// endStates are those from which a job never runs again. Any other might.
var endStates = []string{
	"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT",
}

// queue returns the jobs that Slurm remembers, by names such as 17 and 16_3.
func (r record) queue(ctx context.Context) (map[string]queueEntry, error) {
	jobs := r.jobs()
	if len(jobs) == 0 {
		return nil, nil
	}
	output, err := r.run(ctx, "squeue",
		"--noheader", "--all", "--array", "--states=all", "--format=%i|%T|%r", "--jobs="+strings.Join(jobs, ","))
	if err != nil && !unknownJob(err) {
		return nil, fmt.Errorf("cannot tell which jobs are still queued: %w", err)
	}
	queue := map[string]queueEntry{}
	for line := range strings.Lines(output) {
		fields := strings.SplitN(strings.TrimSpace(line), "|", 3)
		if len(fields) == 3 {
			queue[fields[0]] = queueEntry{state: fields[1], reason: fields[2]}
		}
	}
	return queue, nil
}
