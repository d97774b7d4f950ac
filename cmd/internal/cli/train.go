package cli

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
)

type trainFlags struct {
	output   string
	read     data.ReadOptions
	settings svm.Settings
	limit    timeLimit
}

func (a *app) train() *cobra.Command {
	var f trainFlags
	command := &cobra.Command{
		Use:   "train DATA -o MODEL",
		Short: "Train a support vector machine",
		Long: `Train a support vector machine.

DATA is delimited text, LIBSVM text, Parquet, xlsx, .npy, .npz, IDX or a CIFAR-10
batch, compressed or not; - is standard input.
The target of a table is its last column, unless --target names another.
With --task novelty there is none unless --target names it.`,
		Example: `  kernwright train data.csv -o model.kw
  kernwright train letter.csv --target lettr --kernel gaussian,depth=3 --cost 10 -o letter.kw`,
		Args: arguments("DATA"),
		PreRunE: func(*cobra.Command, []string) error {
			if f.output == "" || f.output == "-" {
				return errors.New("name the model's file with -o")
			}
			return f.settings.Check()
		},
		RunE: work(func(ctx context.Context, args []string) error { return a.runTrain(ctx, args[0], f) }),
	}
	command.Flags().StringVarP(&f.output, "output", "o", "", "the `file` to write the model to")
	addTrainFlags(command, &f.settings, &f.read)
	f.limit.add(command, "stop after so long, and keep the model reached")
	return command
}

// addTrainFlags adds the flags that say how to read a training file and what to fit to it.
func addTrainFlags(command *cobra.Command, s *svm.Settings, read *data.ReadOptions) {
	addReadFlags(command, read)
	addEncodingFlags(command, read, &s.Scale)
	addClassFlags(command, &s.Positive, &s.Balanced, &s.ClassWeights)
	flags := command.Flags()
	flags.StringVar(&read.WeightColumn, "weight-column", "", "the `column` that multiplies each row's cost")
	flags.BoolVar(&s.Probability, "probability", false, "calibrate the model on five inner folds, so that it can give probabilities")
	flags.Uint64Var(&s.Seed, "seed", 1, "seed of the folds, and of the sample from which a rate is chosen")

	option(command, "kernel", "spec", "NAME[,key=value...] with the keys rate, depth, layer, degree and offset (default gaussian)",
		text(s.Kernel.UnmarshalText), "gaussian", "l1", "l2", "poly", "linear", "sigmoid", "precomputed")
	option(command, "task", "task", "auto, classify, regress or novelty (default auto)", text(s.Task.UnmarshalText), "auto", "classify", "regress", "novelty")
	option(command, "cost", "number", "C, the price of a margin violation (default 1)", positive(&s.Cost))
	option(command, "nu", "share", "the least share of the rows that are support vectors; replaces a classifier's cost or a regression's epsilon (for novelty, default 0.5)", positive(&s.Nu))
	option(command, "tol", "number", "the KKT gap below which training has converged (default 0.001)", positive(&s.Tolerance))
	option(command, "epsilon", "number", "a regression's tube, in the target's units (default: 0.1 of the scaled target)", func(text string) error {
		epsilon, err := strconv.ParseFloat(text, 64)
		s.Epsilon = &epsilon
		return errors.Unwrap(err)
	})
	option(command, "memory", "size", "a cap on memory beside the data, such as 2GiB (default: half of what there is)", byteCount(&s.Memory))
}

// addClassFlags adds the flags of a command that fits a classifier.
func addClassFlags(command *cobra.Command, positive *string, balanced *bool, weights *map[string]float64) {
	command.Flags().StringVar(positive, "positive", "", "the `label` that F1, AUC and --decision treat as positive (default: the rarer of two)")
	option(command, "class-weight", "weights", "balanced, or LABEL=WEIGHT,...", classWeights(balanced, weights), "balanced")
}

func (a *app) runTrain(ctx context.Context, path string, f trainFlags) error {
	limited, cancel := f.limit.context(ctx)
	defer cancel()
	if err := a.checkOutput(f.output, path, f.read.Labels); err != nil {
		return err
	}
	f.read.NoTarget = f.settings.Task == model.Novelty && f.read.Target == "" && f.read.Labels == ""
	d, readSeconds, err := a.read(limited, path, f.read)
	if err != nil {
		return err
	}
	notes := a.lines(d.Notes())
	if deadline, ok := limited.Deadline(); ok {
		f.settings.TimeLimit = max(time.Until(deadline), 1)
	}

	update, finish := a.progress("training")
	f.settings.Threads, f.settings.Progress = int(a.threads), update
	start := time.Now()
	m, result, err := svm.Train(ctx, d, f.settings)
	fitSeconds := time.Since(start).Seconds()
	finish()
	if err != nil {
		return err
	}
	a.notes(a.lines(result.Notes))
	if err := m.Save(ctx, f.output); err != nil {
		return err
	}
	return a.print(trainReport{
		summary: summarise(m), Model: f.output, Status: result.Status.String(), Steps: result.Steps, ISA: result.ISA,
		Seconds: seconds{Read: readSeconds, Fit: fitSeconds}, Notes: slices.Concat(notes, a.lines(result.Notes)),
	})
}

type trainReport struct {
	summary
	Model   string   `json:"model"`
	Status  string   `json:"status"`
	Steps   int      `json:"steps"`
	ISA     string   `json:"isa"`
	Seconds seconds  `json:"seconds"`
	Notes   []string `json:"notes,omitempty"`
}

func (r trainReport) write(t *table) {
	r.summary.write(t)
	t.row("time\t%.2f s to read, %.2f s to fit on the %s path", r.Seconds.Read, r.Seconds.Fit, r.ISA)
	t.row("model\t%s", r.Model)
}
