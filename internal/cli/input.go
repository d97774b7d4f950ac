package cli

import (
	"context"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/model"
)

// addReadFlags adds the flags of any command that reads data.
func addReadFlags(command *cobra.Command, o *data.ReadOptions) {
	flags := command.Flags()
	flags.StringVar(&o.Target, "target", "", "the `column` to predict, by name or position from 1")
	flags.StringVar(&o.Labels, "labels", "", "a `file` with the target, for data that holds features only")
	flags.StringSliceVar(&o.Ignore, "ignore", nil, "`columns` that are not features")
	option(command, "header", "bool", "whether a table's first row names its columns (default: a guess)", func(s string) error {
		header, err := strconv.ParseBool(s)
		o.Header = &header
		return err
	})
	flags.Lookup("header").NoOptDefVal = "true"
}

// read reads a file, or standard input for "-", and returns the seconds taken.
func (a *app) read(ctx context.Context, path string, options data.ReadOptions) (*data.Dataset, float64, error) {
	start := time.Now()
	d, err := within(ctx, func() (*data.Dataset, error) {
		if path == "-" {
			return data.Read(a.stdin, "stdin", options)
		}
		return data.ReadFile(path, options)
	})
	if err != nil {
		return nil, 0, err
	}
	a.notes(d.Notes())
	return d, time.Since(start).Seconds(), nil
}

// modelUse holds the flags of a command that runs a model on data.
type modelUse struct {
	read     data.ReadOptions
	positive string
	limit    timeLimit
}

func (u *modelUse) add(command *cobra.Command) {
	addReadFlags(command, &u.read)
	command.Flags().StringVar(&u.positive, "positive", "", "the `label` to treat as positive (default: as in training)")
	u.limit.add(command, "fail if the work takes longer")
}

// open reads the arguments MODEL and DATA.
func (u *modelUse) open(ctx context.Context, a *app, args []string) (m *model.Model, d *data.Dataset, readSeconds float64, err error) {
	if m, err = model.LoadFile(args[0]); err == nil && u.positive != "" {
		m, err = m.WithPositive(u.positive)
	}
	if err == nil {
		d, readSeconds, err = a.read(ctx, args[1], u.read)
	}
	return m, d, readSeconds, err
}
