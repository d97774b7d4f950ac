package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/cmd/internal/measure"
	"github.com/kernwright/kernwright/cmd/internal/report"
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
)

type compressFlags struct {
	fit                          quadratureFlags
	model                        modelFlags
	data, certify, certifyLabels string
}

func (f *compressFlags) add(command *cobra.Command) {
	f.fit.add(command, "the size of the small model")
	f.model.add(command)
	flags := command.Flags()
	flags.StringVar(&f.data, "data", "",
		"a `file` of rows like those to be predicted (default: the support vectors, with no certificate)")
	flags.StringVar(&f.certify, "certify", "", "a `file` of new rows for the certificate (default: a part of --data)")
	flags.StringVar(&f.certifyLabels, "certify-labels", "", "a `file` with their target, if they hold features only")
	s := &f.fit.settings
	option(command, "max-loss", "number", "find the smallest model certified to disagree on at most this share "+
		"of rows, or to be within this RMS deviation", positive(&s.MaxLoss))
	option(command, "confidence", "number", "the certificate's confidence (default 0.95)", positive(&s.Confidence))
	command.MarkFlagsMutuallyExclusive("atoms", "max-loss")
	command.MarkFlagsOneRequired("atoms", "max-loss")
}

func (f *compressFlags) check() error {
	if f.data == stdio && f.certify == stdio {
		return errors.New("only one of --data and --certify can be standard input")
	}
	return f.fit.check()
}

func (a *app) compress() *cobra.Command {
	var f compressFlags
	command := &cobra.Command{
		Use:   "compress MODEL (--atoms P | --max-loss E) -o MODEL",
		Short: "Shrink a model to a few atoms, and certify the loss",
		Long: `Shrink a model to a few atoms, and certify how far it then differs from the full one.

MODEL is a Kernwright model, a LIBSVM model file, or an .npz of a scikit-learn model or a
network. The rows of --data need no labels. A part of them is held out for the
certificate, unless --certify gives other rows. Rows that trained the model, or may have,
give only an estimate, so pass new ones with --certify for a certificate or --max-loss.`,
		Example: `  kernwright compress full.kw --data train.csv --atoms 300 -o small.kw
  kernwright compress full.kw --data train.csv --certify new.csv --max-loss 0.02 -o small.kw
  kernwright compress svm.model --range svm.range --data raw.txt --atoms 100 -o small.kw`,
		Args:    arguments("MODEL"),
		PreRunE: func(*cobra.Command, []string) error { return f.check() },
		RunE:    work(func(ctx context.Context, args []string) error { return a.runCompress(ctx, args[0], f) }),
	}
	f.add(command)
	return command
}

func (a *app) runCompress(ctx context.Context, path string, f compressFlags) error {
	limited, cancel := f.fit.limit.context(ctx)
	defer cancel()
	inputs := []string{path, f.data, f.certify, f.certifyLabels, f.model.rangePath, f.fit.read.Labels}
	if err := a.prepareOutputs(f.fit.outputs(), inputs...); err != nil {
		return err
	}
	full, err := f.model.load(path)
	if err != nil {
		return err
	}
	f.fit.read = f.fit.read.For(full.Parts().Encoding)
	f.fit.read.Dialect = full.Parts().Encoding.Dialect()
	d, dataSeconds, err := a.readIfGiven(limited, f.data, f.fit.read)
	if err != nil {
		return err
	}
	certifyOptions := f.fit.read
	certifyOptions.Labels = f.certifyLabels
	certify, certifySeconds, err := a.readIfGiven(limited, f.certify, certifyOptions)
	if err != nil {
		return err
	}

	compressing := a.begin("compressing")
	settings := a.quadratureSettings(limited, f.fit, compressing)
	settings.Certify = certify
	small, fitted, err := quadrature.Compress(ctx, full, d, settings)
	fitSeconds := compressing.end()
	if err != nil {
		return err
	}
	notes := a.tell(fitted.Notes...)

	var charted []*model.Model
	if f.fit.page != "" {
		charted = trialModels(fitted)
	}
	measured, err := measure.Compare(ctx, full, small, charted, cmp.Or(certify, d), int(a.threads))
	if err != nil {
		return err
	}
	r := report.NewCompress(full, small, fitted, measured)
	r.Model = f.fit.output
	r.Seconds = report.Seconds{Read: dataSeconds + certifySeconds, Fit: fitSeconds}
	r.Notes = notes
	page := pageFile(f.fit.page, func() report.Page { return r.Page(path) })
	if err := a.writeAll(ctx, outputFile{Path: f.fit.output, Write: small.Write}, page); err != nil {
		return err
	}
	return a.show(r)
}

// readIfGiven is [app.read] for a flag that may be absent, when it returns nil.
func (a *app) readIfGiven(ctx context.Context, path string, o data.ReadOptions) (*data.Dataset, float64, error) {
	if path == "" {
		return nil, 0, nil
	}
	return a.read(ctx, path, o)
}

func trialModels(fitted quadrature.Report) []*model.Model {
	var models []*model.Model
	for _, trial := range fitted.Trials {
		models = append(models, trial.Model)
	}
	return models
}
