package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/quadrature"
)

type mmdFlags struct {
	read     data.ReadOptions
	settings quadrature.CompareSettings
	limit    timeLimit
}

func (a *app) mmd() *cobra.Command {
	var f mmdFlags
	command := &cobra.Command{
		Use:   "mmd DATA DATA",
		Short: "Measure how far two tables are apart",
		Long: `Measure how far two tables are apart, by their maximum mean discrepancy, and
test whether they come from one distribution.

Every column is a feature, unless it is in --ignore or looks like an identifier.
Columns match by name, and a flag may name one that only one table has. The last
column that thin writes is taken for weights.`,
		Example: `  kernwright mmd january.csv june.csv --permutations 999
  kernwright mmd chain.csv draws.csv`,
		Args: arguments("DATA", "the second DATA"),
		PreRunE: func(_ *cobra.Command, args []string) error {
			switch {
			case f.settings.Permutations < 0 || f.settings.Sample < 0:
				return errors.New("--permutations and --sample cannot be negative")
			case args[0] == "-" && args[1] == "-":
				return errors.New("only one DATA can be standard input")
			}
			return nil
		},
		RunE: work(func(ctx context.Context, args []string) error { return a.runMMD(ctx, args, f) }),
	}
	flags, s := command.Flags(), &f.settings
	addUnlabelledFlags(command, &f.read, &s.Kernel, &s.Scale)
	flags.IntVar(&s.Permutations, "permutations", 0, "give a p-value from this `number` of shuffles, such as 999")
	flags.IntVar(&s.Sample, "sample", 0, "compare at most this `number` of random rows of each table (default: all)")
	flags.Uint64Var(&s.Seed, "seed", 1, "seed of the shuffles and the samples")
	f.limit.add(command, "fail if the work takes longer")
	return command
}

func (a *app) runMMD(ctx context.Context, paths []string, f mmdFlags) (err error) {
	ctx, cancel := f.limit.context(ctx)
	defer cancel()
	var (
		r    mmdReport
		sets [2]*data.Dataset
	)
	columns := unlabelled(f.read)
	format := columns
	format.WeightColumn, format.Ignore, format.Keep, format.Categorical = "", nil, nil, nil
	for i, path := range paths {
		d, seconds, err := a.read(ctx, path, format)
		if info, _ := os.Stat(path); err != nil && columns.Ignore != nil && info != nil && info.Mode().IsRegular() {
			// The fault may lie in a column that is ignored, such as one of Parquet's lists.
			ignoring := format
			ignoring.Ignore = columns.Ignore
			d, seconds, err = a.read(ctx, path, ignoring)
		}
		if err != nil {
			return err
		}
		sets[i], r.Seconds.Read, r.Notes = d, r.Seconds.Read+seconds, append(r.Notes, a.lines(d.Notes())...)
	}
	tell := func(notes ...string) {
		a.notes(notes)
		r.Notes = append(r.Notes, notes...)
	}
	if sets, err = chooseInEither(sets, columns); err != nil {
		return err
	}
	for i, d := range sets {
		if name := thinnedWeights(d, sets[1-i]); name != "" && !slices.Contains(columns.Ignore, name) {
			if sets[i], err = d.WithColumns(data.ReadOptions{WeightColumn: name}); err != nil {
				return err
			}
			tell(fmt.Sprintf("%s: column %q holds the rows' weights", d.Name(), name))
		}
		tell(labelNotes(d)...)
	}
	if rows := sets[0].Len() + sets[1].Len(); rows > 300_000 && f.settings.Sample == 0 {
		tell(fmt.Sprintf("every pair of %d rows takes long; --sample 50000 is quicker", rows))
	}

	start := time.Now()
	update, finish := a.progress("comparing")
	f.settings.Threads, f.settings.Progress = int(a.threads), update
	c, err := quadrature.Compare(ctx, sets[0], sets[1], f.settings)
	if finish(); err != nil {
		return err
	}
	tell(a.lines(c.Notes)...)
	r.MMD, r.Rows, r.Kernel, r.Seconds.Fit = c.MMD, c.Rows, c.Kernel, time.Since(start).Seconds()
	if r.Permutations = f.settings.Permutations; r.Permutations > 0 {
		r.PValue = c.PValue
	}
	return a.print(r)
}

// chooseInEither applies each choice of a column to whichever tables have it.
func chooseInEither(sets [2]*data.Dataset, o data.ReadOptions) ([2]*data.Dataset, error) {
	var choices []data.ReadOptions
	for _, name := range o.Ignore {
		choices = append(choices, data.ReadOptions{Ignore: []string{name}})
	}
	for _, name := range o.Keep {
		choices = append(choices, data.ReadOptions{Keep: []string{name}})
	}
	for _, name := range o.Categorical {
		choices = append(choices, data.ReadOptions{Categorical: []string{name}})
	}
	var reweighted [2]bool // thin has replaced the column, so its position is another's now
	if o.WeightColumn != "" {
		choices = append(choices, data.ReadOptions{WeightColumn: o.WeightColumn})
		for i, d := range sets {
			names, other := d.Columns(), sets[1-i]
			reweighted[i] = thinnedWeights(d, other) != "" && len(names) == len(other.Columns()) && !slices.Contains(names, o.WeightColumn)
		}
	}
	for _, choice := range choices {
		var absent [2]error
		for i, d := range sets {
			if choice.WeightColumn != "" && reweighted[i] {
				_, absent[i] = sets[1-i].WithColumns(choice)
				continue
			}
			chosen, err := d.WithColumns(choice)
			switch {
			case errors.Is(err, data.ErrNoColumn):
				absent[i] = err
			case err != nil:
				return sets, err
			default:
				sets[i] = chosen
			}
		}
		if absent[0] != nil && absent[1] != nil {
			return sets, absent[0]
		}
	}
	return sets, nil
}

// thinnedWeights returns the last column of d if thin would have added it to the other's, or else "".
func thinnedWeights(d, other *data.Dataset) string {
	names := d.Columns()
	if len(names) < 2 || d.Weights() != nil {
		return ""
	}
	last := names[len(names)-1]
	if last != weightName(names[:len(names)-1]) || slices.Contains(other.Columns(), last) {
		return ""
	}
	return last
}

type mmdReport struct {
	MMD          float64       `json:"mmd"`
	PValue       float64       `json:"p_value,omitempty"`
	Permutations int           `json:"permutations,omitempty"`
	Rows         [2]int        `json:"rows"`
	Kernel       kernel.Kernel `json:"kernel"`
	Seconds      seconds       `json:"seconds"`
	Notes        []string      `json:"notes,omitempty"`
}

func (r mmdReport) write(t *table) {
	t.row("rows\t%d and %d", r.Rows[0], r.Rows[1])
	t.row("kernel\t%v", r.Kernel)
	t.row("mmd\t%.6g", r.MMD)
	if r.Permutations > 0 {
		t.row("p-value\t%.3g, from %d permutations", r.PValue, r.Permutations)
	}
	t.row("time\t%.2f s to read, %.2f s to compare", r.Seconds.Read, r.Seconds.Fit)
}
