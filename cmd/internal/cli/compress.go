package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/format/atomicfile"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
)

type compressFlags struct {
	fittingFlags
	modelFile
	data, certify, certifyLabels string
}

func (a *app) compress() *cobra.Command {
	var f compressFlags
	command := &cobra.Command{
		Use:   "compress MODEL (--atoms P | --max-loss E) -o MODEL",
		Short: "Shrink a model to a few atoms, and certify the loss",
		Long: `Shrink a model to a few atoms, and certify how far it then differs from the full one.

MODEL is a Kernwright model, a LIBSVM model file, or an .npz of a scikit-learn model or a
network. The rows of --data need no labels. A part of them is held out for the
certificate, unless --certify gives other rows; new ones make a better certificate than
those that the model was trained on.`,
		Example: `  kernwright compress full.kw --data train.csv --atoms 300 -o small.kw
  kernwright compress full.kw --data train.csv --certify new.csv --max-loss 0.02 -o small.kw
  kernwright compress svm.model --range svm.range --data raw.txt --atoms 100 -o small.kw`,
		Args: arguments("MODEL"),
		PreRunE: func(*cobra.Command, []string) error {
			if f.data == "-" && f.certify == "-" {
				return errors.New("only one of --data and --certify can be standard input")
			}
			return f.check()
		},
		RunE: work(func(ctx context.Context, args []string) error { return a.runCompress(ctx, args[0], &f) }),
	}
	flags, s := command.Flags(), &f.settings
	addReadFlags(command, &f.read)
	f.fittingFlags.add(command, "the size of the small model")
	f.modelFile.add(command)
	flags.StringVar(&f.data, "data", "", "a `file` of rows like those to be predicted (default: the support vectors, with no certificate)")
	flags.StringVar(&f.certify, "certify", "", "a `file` of other rows for the certificate (default: a part of --data)")
	flags.StringVar(&f.certifyLabels, "certify-labels", "", "a `file` with their target, if they hold features only")
	option(command, "max-loss", "number", "find the smallest model certified to disagree on at most this share of rows, or to be within this RMS deviation", positive(&s.MaxLoss))
	option(command, "confidence", "number", "the certificate's confidence (default 0.95)", positive(&s.Confidence))
	command.MarkFlagsMutuallyExclusive("atoms", "max-loss")
	command.MarkFlagsOneRequired("atoms", "max-loss")
	return command
}

// readRows reads --data and --certify, either of which may not be given.
func (a *app) readRows(ctx context.Context, f *compressFlags) (d *data.Dataset, seconds float64, err error) {
	if f.data != "" {
		if d, seconds, err = a.read(ctx, f.data, f.read); err != nil {
			return nil, 0, err
		}
	}
	var more float64
	if options := f.read; f.certify != "" {
		options.Labels = f.certifyLabels
		f.settings.Certify, more, err = a.read(ctx, f.certify, options)
	}
	return d, seconds + more, err
}

func (a *app) runCompress(ctx context.Context, path string, f *compressFlags) error {
	limited, cancel := f.limit.context(ctx)
	defer cancel()
	if err := a.checkFitting(&f.fittingFlags, path, f.data, f.certify, f.certifyLabels, f.rangePath); err != nil {
		return err
	}
	full, err := f.load(path)
	if err != nil {
		return err
	}
	d, readSeconds, err := a.readRows(limited, f)
	if err != nil {
		return err
	}
	settings, finish := a.fitting(limited, &f.fittingFlags, "compressing")
	small, result, err := quadrature.Compress(ctx, full, d, settings)
	fitSeconds := finish()
	if err != nil {
		return err
	}
	a.notes(a.lines(result.Notes))
	if err := small.Save(ctx, f.output); err != nil {
		return err
	}

	r, err := a.newCompressReport(ctx, full, small, result, cmp.Or(settings.Certify, d), f.report != "")
	if err != nil {
		return err
	}
	r.Model, r.Seconds = f.output, seconds{Read: readSeconds, Fit: fitSeconds}
	if f.report != "" {
		if err := atomicfile.Write(ctx, f.report, r.page(path).Write); err != nil {
			return err
		}
	}
	return a.print(r)
}

type compressReport struct {
	summary
	AtomsBefore int `json:"atoms_before"`
	// WorstCase is the MMD bound.
	WorstCase *float64     `json:"worst_case_bound,omitempty"`
	Before    modelFigures `json:"before"`
	After     modelFigures `json:"after"`
	Speedup   speedup      `json:"speedup"`
	Trials    []sizeCost   `json:"trials"`
	Model     string       `json:"model,omitempty"`
	Seconds   seconds      `json:"seconds"`
	Notes     []string     `json:"notes,omitempty"`

	scoredOn string
}

type speedup struct {
	Batch float64 `json:"batch"`
	Row   float64 `json:"row"`
}

type sizeCost struct {
	sizeTrial
	*modelCost // only for a page
	bound      float64
}

// newCompressReport scores and times both models on d, which may be nil.
func (a *app) newCompressReport(ctx context.Context, full, small *model.Model, result quadrature.Report, d *data.Dataset, everySize bool) (r compressReport, err error) {
	r = compressReport{summary: summarise(small), AtomsBefore: summarise(full).Atoms, WorstCase: result.WorstCase, Notes: a.lines(result.Notes)}
	clock, err := newStopwatch(full, d, int(a.threads))
	if err != nil {
		return r, err
	}
	if r.Before, err = clock.figures(ctx, full); err != nil {
		return r, err
	}
	if r.After, err = clock.figures(ctx, small); err != nil {
		return r, err
	}
	if r.Speedup = (speedup{r.Before.BatchSeconds / r.After.BatchSeconds, r.Before.RowSeconds / r.After.RowSeconds}); d != nil {
		r.scoredOn = filepath.Base(d.Name())
	}
	for _, trial := range result.Trials {
		size := sizeCost{sizeTrial: sizeTrial{trial.Atoms, trial.Loss}}
		if c := trial.Model.Parts().Certificate; c != nil && c.Disagreement != nil {
			size.bound = c.DisagreementBound
		}
		if trial.Model == small {
			size.modelCost = &r.After.modelCost
		} else if everySize {
			if size.modelCost, err = clock.cost(ctx, trial.Model); err != nil {
				return r, err
			}
		}
		r.Trials = append(r.Trials, size)
	}
	return r, nil
}

// comparison has a line for each figure of the two models.
func (r compressReport) comparison() (header []string, lines [][]string) {
	before, after := r.Before, r.After
	times := func(ratio float64, better string) string { return fmt.Sprintf("%.1f times %s", ratio, better) }
	lines = [][]string{
		{"atoms", fmt.Sprint(r.AtomsBefore), fmt.Sprint(r.Atoms), times(float64(max(r.AtomsBefore, 1))/float64(max(r.Atoms, 1)), "fewer")},
		{"file", before.size(), after.size(), times(float64(before.Bytes)/float64(after.Bytes), "smaller")},
		{"a row in a batch", microseconds(before.BatchSeconds), microseconds(after.BatchSeconds), times(r.Speedup.Batch, "faster")},
		{"a single row", microseconds(before.RowSeconds), microseconds(after.RowSeconds), times(r.Speedup.Row, "faster")},
	}
	if before.Accuracy != nil && after.Accuracy != nil {
		lines = append(lines, []string{"accuracy", fmt.Sprintf("%.4f", *before.Accuracy), fmt.Sprintf("%.4f", *after.Accuracy), "on " + r.scoredOn})
	}
	if before.RMSE != nil && after.RMSE != nil {
		lines = append(lines, []string{"RMSE", fmt.Sprintf("%.5g", *before.RMSE), fmt.Sprintf("%.5g", *after.RMSE), "on " + r.scoredOn})
	}
	return []string{"", "full", "small", ""}, lines
}

func (r compressReport) worstCase() string {
	return fmt.Sprintf("On any row at all, the outputs differ by at most %.3g. This bound, by the MMD, is true but very loose.", *r.WorstCase*1.005)
}

func (r compressReport) write(t *table) {
	t.grid(r.comparison())
	if t.row(""); r.Certificate == nil {
		t.row("There is no certificate.")
	}
	writeCertificate(t, r.Certificate)
	if r.WorstCase != nil {
		t.row("%s", r.worstCase())
	}
	if r.Model != "" {
		t.row("\ntime\t%.2f s to read, %.2f s to fit", r.Seconds.Read, r.Seconds.Fit)
		t.row("model\t%s", r.Model)
	}
}
