package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/cmd/internal/report"
	"github.com/kernwright/kernwright/cmd/internal/slurm"
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/svm"
	"github.com/kernwright/kernwright/tune"
)

const defaultShards = 16

type slurmFlags struct {
	submit, status bool
	shards         int
	options        []string
}

func (f *slurmFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&f.submit, "slurm", false,
		"submit the shards as a Slurm job array with a merge job; run again, it resubmits those that failed")
	flags.BoolVar(&f.status, "slurm-status", false, "say how far the jobs of --work have come, and submit nothing")
	flags.StringArrayVar(&f.options, "sbatch", nil,
		"an `option` for sbatch, as in --sbatch=--time=2:00:00; may be repeated")
	shardsUsage := fmt.Sprintf("the number of shards that --slurm submits (default %d)", defaultShards)
	option(command, "shards", "count", shardsUsage, atLeast(&f.shards, 1, "1 or more"))
}

func (f *tuneFlags) checkSlurm(command *cobra.Command) error {
	s := f.slurm
	flags := command.Flags()
	// A job runs with --slurm=false, and keeps the other flags of its submission.
	mentionsSlurm := flags.Changed("slurm") || s.status
	switch {
	case !mentionsSlurm && (s.shards > 0 || s.options != nil):
		return errors.New("--shards and --sbatch go with --slurm; to run one part here, pass --shard I/N")
	case !s.submit && !s.status:
		return nil
	case f.settings.Work == "":
		return errors.New("the jobs need a folder that every node can see; name one with --work")
	case f.shard > 0:
		return errors.New("--slurm runs every shard; drop --shard, or set their number with --shards")
	case s.submit && slices.ContainsFunc(f.inputs(flags.Arg(0)), isStream):
		return errors.New("a job cannot read standard input or a pipe; put the data in a file that every node can see")
	}
	return slurm.CheckOptions(s.options)
}

func isStream(path string) bool {
	if path == stdio || strings.HasPrefix(path, "/dev/") {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

func jobsFolder(workFolder string) string { return filepath.Join(workFolder, "slurm") }

// submitJobs hands the search to Slurm, once the data and the work folder have proved sound.
func (a *app) submitJobs(ctx context.Context, d *data.Dataset, f tuneFlags) error {
	mostShards, notes, err := tune.PrepareShards(ctx, d, f.settings)
	if err != nil {
		return err
	}
	a.tell(notes...)
	job, err := jobCommandLine(a.command)
	if err != nil {
		return err
	}
	folder := jobsFolder(f.settings.Work)
	earlier, _ := slurm.Look(ctx, folder) // there may be none; Submit meets any other error again
	shards := cmp.Or(f.slurm.shards, len(earlier.Shards), defaultShards)
	batch := slurm.Batch{
		Folder:  folder,
		Umask:   a.umask,
		Shards:  min(shards, mostShards),
		Shard:   job,
		Merge:   job,
		Options: f.slurm.options,
	}
	status, err := batch.Submit(ctx)
	if err != nil {
		return err
	}
	return a.show(report.Jobs{Status: status})
}

// jobCommandLine returns this process's command line, changed to do the work itself.
// It has no "--", so that a job can add flags at the end.
func jobCommandLine(command *cobra.Command) ([]string, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	args := slices.Clone(os.Args[1:])
	if dash := command.ArgsLenAtDash(); dash >= 0 {
		paths := command.Flags().Args()[dash:]
		args = args[:len(args)-len(paths)-1]
		for _, path := range paths {
			if strings.HasPrefix(path, "-") {
				path = "./" + path
			}
			args = append(args, path)
		}
	}
	return slices.Concat([]string{program}, args, []string{"--slurm=false"}), nil
}

func (a *app) showJobs(ctx context.Context, workFolder string) error {
	status, err := slurm.Look(ctx, jobsFolder(workFolder))
	if err != nil {
		return err
	}
	if err := a.show(report.Jobs{Status: status}); err != nil {
		return err
	}
	if status.Failed() {
		return errors.New("some jobs failed; the same command with --slurm submits only those again")
	}
	return nil
}

// useAllocation gives the settings what Slurm has given this job, unless a flag
// says otherwise. As on a whole machine, half of the memory is left for the data.
func (a *app) useAllocation(s *svm.Settings) {
	threads, memory := slurm.Allocation()
	if s.Threads == 0 && threads > 0 {
		s.Threads = threads
		a.tell(diag.Notef("threads: %d, from the Slurm job's allocation", threads))
	}
	if s.Memory == 0 && memory > 0 {
		s.Memory = memory / 2
		a.tell(diag.Notef("memory: %s, half of the Slurm job's allocation", humanize.IBytes(uint64(s.Memory))))
	}
}
