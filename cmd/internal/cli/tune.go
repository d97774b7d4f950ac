package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/format/atomicfile"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/tune"
)

type tuneFlags struct {
	settings tune.Settings
	read     data.ReadOptions
	limit    timeLimit
	slurm    slurmFlags

	foldFile, validation, validationLabels, group string
	output, predictions, report                   string
	shard, shards                                 int
	kernelHasDepth                                bool
}

func (a *app) tune() *cobra.Command {
	var f tuneFlags
	command := &cobra.Command{
		Use:   "tune DATA",
		Short: "Search for the best depth, rate and cost",
		Long: `Search for the best depth, rate and cost, and for a regression's epsilon.

With no ranges, the search goes from coarse to fine, and widens while its best cell
lies on an edge. Ranges are searched in full. A value fixes its axis: --cost, --epsilon,
or a rate or depth in --kernel. With -o, the best cell is refitted to all rows.`,
		Example: `  kernwright tune data.csv -o model.kw --report search.html
  kernwright tune data.csv --depths 0:3 --log2-rate -8:1 --cost 1 --fold-file folds.txt
  kernwright tune data.csv --work search --shard 2/8
  kernwright tune data.csv --work search --slurm --sbatch=--cpus-per-task=8 -o model.kw`,
		Args: func(command *cobra.Command, args []string) error {
			if f.slurm.status && len(args) == 0 {
				return nil
			}
			return arguments("DATA")(command, args)
		},
		PreRunE: func(command *cobra.Command, _ []string) error { return f.check(command.Flags().Arg(0)) },
		RunE: work(func(ctx context.Context, args []string) error {
			if f.slurm.status {
				return a.slurmStatus(ctx, f.settings.Work)
			}
			return a.runTune(ctx, args[0], f)
		}),
	}
	flags, s := command.Flags(), &f.settings
	addTrainFlags(command, &s.SVM, &f.read)
	flags.Lookup("cost").Usage = "fix C, the price of a margin violation (default: search for it)"
	flags.Lookup("epsilon").Usage = "fix a regression's tube, in the target's units"
	flags.Lookup("seed").Usage = "seed of the folds, and of the sample on which rates are centred"
	f.limit.add(command, "stop after so long, and keep the best cell so far")

	// A kernel does not remember that its depth of 0 was given.
	spec := flags.Lookup("kernel")
	parse := spec.Value.Set
	spec.Value = parsed{"spec", func(text string) error {
		f.kernelHasDepth = strings.Contains(strings.ToLower(text), "depth")
		return parse(text)
	}}
	option(command, "depths", "list", "the depths to try, as LO:HI or with commas (default 0:3)", depths(&s.Depths), "0:3", "0")
	for name, r := range map[string]**tune.Range{"rate": &s.Log2Rate, "cost": &s.Log2Cost, "epsilon": &s.Log2Epsilon} {
		option(command, "log2-"+name, "range", "powers of two for the "+name+", as LO:HI[:STEP] with both ends", func(text string) error {
			*r = new(tune.Range)
			return (*r).UnmarshalText([]byte(text))
		})
	}
	option(command, "metric", "metric", "accuracy, balanced_accuracy, f1, auc, rmse or mae (default: rmse, or accuracy, balanced on skewed classes)",
		text(s.Metric.UnmarshalText), "accuracy", "balanced_accuracy", "f1", "auc", "rmse", "mae")
	option(command, "folds", "count", "the number of stratified folds (default 5)", foldCount(&s.Folds))
	option(command, "outer-folds", "count", "repeat the search without each of so many folds, for an honest score", foldCount(&s.OuterFolds))
	flags.StringVar(&f.foldFile, "fold-file", "", "a `file` with each row's fold, one integer a line")
	flags.StringVar(&f.group, "group", "", "a `column` whose equal values stay in one fold; it is not a feature")
	flags.StringVar(&f.validation, "validation", "", "a `file` of rows to score on, in place of folds")
	flags.StringVar(&f.validationLabels, "validation-labels", "", "a `file` with their target, if they hold features only")
	command.MarkFlagsMutuallyExclusive("folds", "fold-file", "validation")
	command.MarkFlagsMutuallyExclusive("group", "fold-file", "validation")

	flags.StringVarP(&f.output, "output", "o", "", "the `file` for the best cell's model, refitted to all rows")
	flags.StringVar(&f.predictions, "predictions", "", "the `file` for each row's held-out prediction")
	flags.StringVar(&f.report, "report", "", "the HTML `file` for a report with heat maps")
	flags.StringVar(&s.Work, "work", "", "a `folder` that keeps finished work, from which a later run resumes")
	option(command, "shard", "I/N", "do only part I of N, into --work; a run without this flag merges the parts", f.setShard)
	f.slurm.add(command)
	return command
}

// depths reads depths and ranges of them, split by commas.
func depths(dst *[]int) func(string) error {
	return func(s string) error {
		*dst = nil
		for part := range strings.SplitSeq(s, ",") {
			var r tune.Range
			if err := r.UnmarshalText([]byte(part)); err != nil && r.Low > r.High {
				return err
			} else if err != nil || r != (tune.Range{Low: float64(int(r.Low)), High: float64(int(r.High)), Step: float64(int(r.Step))}) {
				return fmt.Errorf("want whole numbers from 0 to %d, as in 0:3 or 0,3", kernel.MaxDepth)
			}
			for depth := int(r.Low); depth <= int(r.High); depth += max(int(r.Step), 1) {
				*dst = append(*dst, depth)
			}
		}
		return nil
	}
}

func foldCount(dst *int) func(string) error {
	return func(s string) (err error) {
		if *dst, err = strconv.Atoi(s); err != nil || *dst < 2 {
			return errors.New("want 2 folds or more")
		}
		return nil
	}
}

// setShard takes shard 0 for shard N, so that a loop may count from either.
func (f *tuneFlags) setShard(s string) error {
	before, after, _ := strings.Cut(s, "/")
	i, errI := strconv.Atoi(before)
	n, errN := strconv.Atoi(after)
	if errI != nil || errN != nil || n < 1 || i < 0 || i > n {
		return errors.New("want I/N with I from 1 to N, such as 2/8")
	}
	f.shard, f.shards = (i+n-1)%n+1, n
	return nil
}

func (f *tuneFlags) outputs() []string {
	return slices.DeleteFunc([]string{f.output, f.predictions, f.report}, func(path string) bool { return path == "" })
}

func (f *tuneFlags) check(path string) error {
	outputs := f.outputs()
	for i, output := range outputs {
		if outputs[i], _ = filepath.Abs(output); output == "-" || slices.Contains(outputs[:i], outputs[i]) {
			return errors.New("-o, --predictions and --report each need a file of their own")
		}
	}
	if depth := []int{f.settings.SVM.Kernel.Depth()}; f.kernelHasDepth {
		if f.settings.Depths != nil && !slices.Equal(f.settings.Depths, depth) {
			return errors.New("the depth is both fixed by the kernel and given by --depths; drop one")
		}
		f.settings.Depths = depth
	}
	switch {
	case f.shard > 0 && f.settings.Work == "":
		return errors.New("--shard needs a folder to leave its results in; name one with --work")
	case f.validationLabels != "" && f.validation == "":
		return errors.New("--validation-labels needs --validation")
	case path == "-" && f.validation == "-" || f.foldFile == "-" && (path == "-" || f.validation == "-"):
		return errors.New("standard input can be read only once")
	}
	return errors.Join(f.checkSlurm(path), f.settings.Check())
}

func (a *app) runTune(ctx context.Context, path string, f tuneFlags) error {
	limited, cancel := f.limit.context(ctx)
	defer cancel()
	if err := a.checkTuneOutputs(path, f); err != nil {
		return err
	}
	start := time.Now()
	d, s, err := a.readSearch(limited, path, f)
	if err != nil {
		return err
	}
	if f.slurm.submit {
		return a.submit(ctx, d, s, f.slurm)
	}
	readSeconds := time.Since(start).Seconds()
	if deadline, ok := limited.Deadline(); ok {
		s.SVM.TimeLimit = max(time.Until(deadline), 1)
	}
	s.SVM.Threads, s.NoRefit, s.Predictions = int(a.threads), f.output == "", f.predictions != ""
	a.allocate(&s.SVM)
	update, finish := a.searchProgress()
	s.SVM.Progress, start = update, time.Now()

	if f.shard > 0 {
		part, err := tune.SearchShard(ctx, d, s, f.shard, f.shards)
		if finish(); err != nil {
			return err
		}
		a.notes(a.lines(part.Notes))
		return a.print(shardReport{f.shard, f.shards, part.Fits, part.Reused, s.Work, tuneSeconds{Read: readSeconds, Search: time.Since(start).Seconds()}, a.lines(part.Notes)})
	}
	m, result, err := tune.Search(ctx, d, s)
	if finish(); err != nil {
		return err
	}
	a.notes(a.lines(result.Notes))
	r := newTuneReport(d, result)
	r.Model, r.Seconds = f.output, tuneSeconds{readSeconds, (time.Since(start) - result.RefitTime).Seconds(), result.RefitTime.Seconds()}
	// One output that cannot be written must not cost the others.
	return errors.Join(f.save(ctx, m, result, r), a.print(r))
}

func (f tuneFlags) save(ctx context.Context, m *model.Model, result tune.Result, r tuneReport) error {
	var errs []error
	if m != nil {
		errs = append(errs, m.Save(ctx, f.output))
	}
	if f.predictions != "" {
		errs = append(errs, atomicfile.Write(ctx, f.predictions, func(w io.Writer) error { return writeHeldOut(w, result.Predictions) }))
	}
	if f.report != "" {
		errs = append(errs, atomicfile.Write(ctx, f.report, r.page().Write))
	}
	return errors.Join(errs...)
}

// searchProgress is a bar with the time left. Off a terminal, as in a job's log,
// it is a line every minute.
func (a *app) searchProgress() (update func(done float64), finish func()) {
	if update, finish = a.progress("tuning", progressbar.OptionSetPredictTime(true)); update != nil || a.quiet {
		return update, finish
	}
	start, last := time.Now(), time.Now()
	return func(done float64) {
		if time.Since(last) >= time.Minute && done > 0 && done < 1 {
			last = time.Now()
			left := time.Duration(float64(time.Since(start)) * (1 - done) / done)
			a.say("tuning: %.0f%% done, about %v left", 100*done, left.Round(time.Second))
		}
	}, finish
}
