package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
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

// localCluster returns the name of the cluster that Slurm's commands reach from here, or "" if it cannot tell.
func localCluster(ctx context.Context) string {
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	config, _ := run(ctx, "", "scontrol", "show", "config") // the jobs' names still tell ours from others
	for line := range strings.Lines(config) {
		key, name, _ := strings.Cut(line, "=")
		if strings.TrimSpace(key) == "ClusterName" {
			return strings.TrimSpace(name)
		}
	}
	return ""
}
