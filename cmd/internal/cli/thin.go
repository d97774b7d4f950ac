package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/format/atomicfile"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/quadrature"
)

type thinFlags struct {
	output, report string
	read           data.ReadOptions
	settings       quadrature.ThinSettings
	limit          timeLimit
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
		Args: arguments("DATA"),
		PreRunE: func(*cobra.Command, []string) error {
			switch {
			case f.settings.Points < 1:
				return errors.New("give the number of rows to pick, 1 or more, with --points")
			case f.output == "":
				return errors.New("name the CSV file with -o, or pass -o - for standard output")
			case f.output == "-" && a.json:
				return errors.New("the rows and --json cannot share standard output; name a file with -o")
			case f.report == "-" || filepath.Clean(f.report) == filepath.Clean(f.output):
				return errors.New("--report needs a file of its own")
			}
			return nil
		},
		RunE: work(func(ctx context.Context, args []string) error { return a.runThin(ctx, args[0], f) }),
	}
	flags, s := command.Flags(), &f.settings
	addUnlabelledFlags(command, &f.read, &s.Kernel, &s.Scale)
	flags.IntVar(&s.Points, "points", 0, "the `number` of rows to pick")
	flags.BoolVar(&s.EqualWeights, "equal-weights", false, "give every row the same weight")
	flags.StringVarP(&f.output, "output", "o", "", "the CSV `file` to write the rows to")
	flags.StringVar(&f.report, "report", "", "the HTML `file` for a report with the error and the rows")
	flags.Uint64Var(&s.Seed, "seed", 1, "seed of the samples from which the rate and the candidates are taken")
	f.limit.add(command, "fail if the work takes longer")
	return command
}

func (a *app) runThin(ctx context.Context, path string, f thinFlags) error {
	ctx, cancel := f.limit.context(ctx)
	defer cancel()
	for _, output := range []string{f.output, f.report} {
		if output == "" || output == "-" {
			continue
		}
		if err := a.checkOutput(output, path, f.read.Labels); err != nil {
			return err
		}
	}
	start := time.Now()
	source, err := a.open(path)
	if err != nil {
		return err
	}
	defer source.close()
	var in storedSource
	d, err := within(ctx, func() (d *data.Dataset, err error) {
		if in, err = rereadable(source, a.readOptions(unlabelled(f.read))); err != nil {
			return nil, err
		}
		return data.Read(in.rewound(), in.name, in.options)
	})
	if err != nil {
		return err
	}
	r := thinReport{Rows: d.Len(), Output: f.output, Notes: append(a.lines(d.Notes()), labelNotes(d)...)}
	a.notes(r.Notes)
	r.Seconds.Read, start = time.Since(start).Seconds(), time.Now()

	update, finish := a.progress("thinning")
	f.settings.Threads, f.settings.Progress = int(a.threads), update
	c, err := quadrature.Thin(ctx, d, f.settings)
	if finish(); err != nil {
		return err
	}
	r.Seconds.Fit = time.Since(start).Seconds()
	header, records, err := in.records(ctx, d, c.Rows)
	if err != nil {
		return err
	}
	name := weightName(header)
	if name != "weight" {
		c.Notes = append(c.Notes, diag.Warnf("%s has a column named weight, so the rows' weights are in %s; if it holds weights, pass --weight-column weight", d.Name(), name))
	}
	a.notes(a.lines(c.Notes))
	r.Points, r.MMD, r.StandardError, r.RandomMMD, r.Kernel, r.Notes = len(c.Rows), c.MMD, c.StandardError, c.RandomMMD, c.Kernel, append(r.Notes, a.lines(c.Notes)...)

	write := func(w io.Writer) error { return writeWeighted(w, append(header, name), records, c.Weights) }
	if f.output == "-" {
		err = write(a.stdout)
	} else {
		err = atomicfile.Write(ctx, f.output, write)
	}
	if err == nil && f.report != "" {
		err = atomicfile.Write(ctx, f.report, thinPage(d, c, r).Write)
	}
	if err != nil || f.output == "-" {
		return err
	}
	return a.print(r)
}

// A storedSource can be read more than once.
type storedSource struct {
	name    string
	options data.ReadOptions
	rewound func() io.Reader
}

// rereadable holds a pipe's bytes in memory, and leaves a file's where they are.
func rereadable(s source, options data.ReadOptions) (storedSource, error) {
	if f, _ := s.file(); f != nil {
		start, err := f.Seek(0, io.SeekCurrent)
		return storedSource{s.name, options, func() io.Reader {
			_, _ = f.Seek(start, io.SeekStart) // it has just served
			return f
		}}, err
	}
	held, err := io.ReadAll(s)
	return storedSource{s.name, options, func() io.Reader { return bytes.NewReader(held) }}, err
}

// records returns rising rows of d as they were written. Keeping every cell's
// spelling takes much memory, so it reads the source again, a part at a time.
func (s storedSource) records(ctx context.Context, d *data.Dataset, rows []int) (header []string, records [][]string, err error) {
	if s.options.Keep = d.Columns(); s.options.Keep == nil {
		return d.Records(rows)
	}
	first := 0
	for batch, err := range data.Batches(s.rewound(), s.name, s.options) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, nil, err
		}
		var own []int
		for ; len(rows) > 0 && rows[0] < first+batch.Len(); rows = rows[1:] {
			own = append(own, rows[0]-first)
		}
		header, part, err := batch.Records(own)
		if records, first = append(records, part...), first+batch.Len(); err != nil || len(rows) == 0 {
			return header, records, err
		}
	}
	return nil, nil, fmt.Errorf("%s: the file changed while it was read", s.name)
}

// weightName returns "weight", or a longer name if the header has that.
func weightName(header []string) string {
	name := "weight"
	for slices.ContainsFunc(header, func(other string) bool { return strings.EqualFold(other, name) }) {
		name = "thin_" + name
	}
	return name
}

func writeWeighted(w io.Writer, header []string, records [][]string, weights []float64) error {
	table := [][]string{header}
	for i, record := range records {
		table = append(table, append(record, formatNumber(weights[i])))
	}
	for _, record := range table {
		for j, cell := range record {
			record[j] = asText(cell)
		}
	}
	return csv.NewWriter(w).WriteAll(table)
}

type thinReport struct {
	Rows          int           `json:"rows"`
	Points        int           `json:"points"`
	MMD           float64       `json:"mmd"`
	StandardError float64       `json:"mmd_standard_error"`
	RandomMMD     float64       `json:"random_mmd"`
	Kernel        kernel.Kernel `json:"kernel"`
	Output        string        `json:"output"`
	Seconds       seconds       `json:"seconds"`
	Notes         []string      `json:"notes,omitempty"`
}

func (r thinReport) distance() string {
	if r.StandardError == 0 {
		return fmt.Sprintf("%.4g", r.MMD)
	}
	return fmt.Sprintf("%.3g ± %.1g", r.MMD, r.StandardError)
}

func (r thinReport) write(t *table) {
	t.row("rows\t%d of %d", r.Points, r.Rows)
	t.row("kernel\t%v", r.Kernel)
	t.row("mmd\t%s, where as many random rows have about %.3g", r.distance(), r.RandomMMD)
	t.row("time\t%.2f s to read, %.2f s to thin", r.Seconds.Read, r.Seconds.Fit)
	t.row("output\t%s", r.Output)
}
