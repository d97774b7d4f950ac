package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/cmd/internal/slurm"
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/svm"
	"github.com/kernwright/kernwright/tune"
)

const defaultShards = 16

type slurmFlags struct {
	submit, status bool
	shards         int
	options        []string
	command        *cobra.Command
}

func (f *slurmFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&f.submit, "slurm", false, "submit the shards as a Slurm job array with a merge job; run again, it resubmits those that failed")
	flags.BoolVar(&f.status, "slurm-status", false, "say how far the jobs of --work have come, and submit nothing")
	flags.StringArrayVar(&f.options, "sbatch", nil, "an `option` for sbatch, as in --sbatch=--time=2:00:00; may be repeated")
	option(command, "shards", "count", "the number of shards that --slurm submits (default "+strconv.Itoa(defaultShards)+")", func(s string) (err error) {
		if f.shards, err = strconv.Atoi(s); err != nil || f.shards < 1 {
			return errors.New("want 1 or more")
		}
		return nil
	})
	f.command = command
}

func (f *tuneFlags) checkSlurm(path string) error {
	s := f.slurm
	switch {
	case !s.command.Flags().Changed("slurm") && !s.status && (s.shards > 0 || s.options != nil):
		return errors.New("--shards and --sbatch go with --slurm; to run one part here, pass --shard I/N")
	case !s.submit && !s.status:
		return nil
	case f.settings.Work == "":
		return errors.New("the jobs need a folder that every node can see; name one with --work")
	case f.shard > 0:
		return errors.New("--slurm runs every shard; drop --shard, or set their number with --shards")
	case s.submit && slices.ContainsFunc([]string{path, f.validation, f.foldFile, f.read.Labels, f.validationLabels}, isStream):
		return errors.New("a job cannot read standard input or a pipe; put the data in a file that every node can see")
	}
	return slurm.CheckOptions(s.options)
}

func isStream(path string) bool {
	info, err := os.Stat(path)
	return path == "-" || strings.HasPrefix(path, "/dev/") || err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

func jobsFolder(work string) string { return filepath.Join(work, "slurm") }

// submit hands the search to Slurm, once the data and the work folder have proved sound.
func (a *app) submit(ctx context.Context, d *data.Dataset, s tune.Settings, f slurmFlags) error {
	most, notes, err := tune.PrepareShards(ctx, d, s)
	if err != nil {
		return err
	}
	a.notes(a.lines(notes))
	job, err := f.job()
	if err != nil {
		return err
	}
	earlier, _ := slurm.Look(ctx, jobsFolder(s.Work)) // there may be none; Submit meets any other error again
	b := slurm.Batch{Folder: jobsFolder(s.Work), Shards: min(cmp.Or(f.shards, len(earlier.Shards), defaultShards), most), Shard: job, Merge: job, Options: f.options}
	status, err := b.Submit(ctx)
	if err != nil {
		return err
	}
	return a.print(slurmReport{status})
}

// job returns this process's command line, changed to do the work itself and to take more flags.
func (f slurmFlags) job() ([]string, error) {
	program, err := os.Executable()
	args, flags := slices.Clone(os.Args[1:]), f.command.Flags()
	if before := flags.ArgsLenAtDash(); before >= 0 {
		after := flags.Args()[before:]
		args = args[:len(args)-len(after)-1]
		for _, path := range after {
			if strings.HasPrefix(path, "-") {
				path = "./" + path
			}
			args = append(args, path)
		}
	}
	return slices.Concat([]string{program}, args, []string{"--slurm=false"}), err
}

func (a *app) slurmStatus(ctx context.Context, work string) error {
	status, err := slurm.Look(ctx, jobsFolder(work))
	if err == nil {
		err = a.print(slurmReport{status})
	}
	if err == nil && status.Failed() {
		return errors.New("some jobs failed; the same command with --slurm submits only those again")
	}
	return err
}

type slurmReport struct{ slurm.Status }

func (r slurmReport) write(t *table) {
	for _, line := range r.Lines() {
		t.row("%s", line)
	}
}

// allocate gives the settings what Slurm has given this job, unless a flag says
// otherwise. As on a whole machine, half of the memory is left for the data.
func (a *app) allocate(s *svm.Settings) {
	threads, memory := slurm.Allocation()
	if s.Threads == 0 && threads > 0 {
		s.Threads = threads
		a.notes([]string{"threads: " + strconv.Itoa(threads) + ", from the Slurm job's allocation"})
	}
	if s.Memory == 0 && memory > 0 {
		s.Memory = memory / 2
		a.notes([]string{"memory: " + humanize.IBytes(uint64(s.Memory)) + ", half of the Slurm job's allocation"})
	}
}
