package cli

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/cmd/internal/report"
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/quadrature"
)

type thinFlags struct {
	output, page string
	read         data.ReadOptions
	settings     quadrature.ThinSettings
	limit        timeLimit
}

func (f *thinFlags) add(command *cobra.Command) {
	s := &f.settings
	addUnlabelledFlags(command, &f.read, &s.Kernel, &s.Scale)
	addMemoryFlag(command, &s.Memory)
	flags := command.Flags()
	flags.IntVar(&s.Points, "points", 0, "the `number` of rows to pick")
	flags.BoolVar(&s.EqualWeights, "equal-weights", false, "give every row the same weight")
	flags.StringVarP(&f.output, "output", "o", "", "the CSV `file` to write the rows to")
	flags.StringVar(&f.page, "report", "", "the HTML `file` for a report with the error and the rows")
	flags.Uint64Var(&s.Seed, "seed", 1, "seed of the samples from which the rate and the candidates are taken")
	f.limit.add(command, "fail if the work takes longer")
}

func (f *thinFlags) check(json bool) error {
	switch {
	case f.settings.Points < 1:
		return errors.New("give the number of rows to pick, 1 or more, with --points")
	case f.output == "":
		return errors.New("name the CSV file with -o, or pass -o - for standard output")
	case f.output == stdio && json:
		return errors.New("the rows and --json cannot share standard output; name a file with -o")
	}
	return checkReportFlag(f.page, f.output)
}

func (a *app) thin() *cobra.Command {
	var f thinFlags
	command := &cobra.Command{
		Use:   "thin DATA --points P -o FILE",
		Short: "Pick a few weighted rows that stand for a whole table",
		Long: `Pick a few weighted rows that stand for a whole table: a coreset, or a thinned
MCMC chain. Their weighted means are close to the table's for every smooth function.

Every column is a feature, unless it is in --ignore or looks like an identifier.
FILE is CSV, with all of the table's own columns and then "weight".`,
		Example: `  kernwright thin chain.csv --points 200 -o draws.csv
  kernwright thin sales.parquet --points 1000 --ignore date,notes -o sample.csv --report thin.html`,
		Args:    arguments("DATA"),
		PreRunE: func(*cobra.Command, []string) error { return f.check(a.json) },
		RunE:    work(func(ctx context.Context, args []string) error { return a.runThin(ctx, args[0], f) }),
	}
	f.add(command)
	return command
}

func (a *app) runThin(ctx context.Context, path string, f thinFlags) error {
	ctx, cancel := f.limit.context(ctx)
	defer cancel()
	if err := a.prepareOutputs([]string{f.output, f.page}, path, f.read.Labels); err != nil {
		return err
	}
	start := time.Now()
	in, err := a.open(path)
	if err != nil {
		return err
	}
	defer in.close()
	source, err := readRecordSource(ctx, in, a.withThreads(unlabelled(f.read)))
	if err != nil {
		return err
	}
	d := source.dataset
	notes := a.tell(slices.Concat(d.Notes(), unusedLabels(d))...)
	readSeconds := time.Since(start).Seconds()

	thinning := a.begin("thinning")
	f.settings.Threads = int(a.threads)
	f.settings.Progress = thinning.progress
	coreset, err := quadrature.Thin(ctx, d, f.settings)
	fitSeconds := thinning.end()
	if err != nil {
		return err
	}
	notes = append(notes, a.tell(coreset.Notes...)...)

	header, records, err := source.records(ctx, coreset.Rows)
	if err != nil {
		return err
	}
	weightName := dataops.WeightName(header)
	if weightName != "weight" {
		clash := diag.Warnf("%s has a column named weight, so the rows' weights are in %s", d.Name(), weightName)
		notes = append(notes, a.tell(clash.Advise("if it holds weights, pass %v", diag.WeightColumn.To("weight")))...)
	}
	writeRows := func(w io.Writer) error {
		return report.WriteWeighted(w, append(header, weightName), records, coreset.Weights)
	}

	r := report.NewThin(d, coreset)
	r.Output = f.output
	r.Seconds = report.Seconds{Read: readSeconds, Fit: fitSeconds}
	r.Notes = notes
	page := pageFile(f.page, func() report.Page { return r.Page(d, coreset) })
	if err := a.writeAll(ctx, outputFile{Path: f.output, Write: writeRows}, page); err != nil {
		return err
	}
	if f.output == stdio {
		return nil
	}
	return a.show(r)
}
