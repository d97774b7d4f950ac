package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/data"
	_ "github.com/kernwright/kernwright/data/parquet" // registers the format
	_ "github.com/kernwright/kernwright/data/xlsx"    // registers the format
	"github.com/kernwright/kernwright/model"
)

// addReadFlags adds the flags of any command that reads data.
func addReadFlags(command *cobra.Command, o *data.ReadOptions) {
	flags := command.Flags()
	flags.StringVar(&o.Target, "target", "", "the `column` to predict, by name or position from 1")
	flags.StringVar(&o.Labels, "labels", "", "a `file` with the target, for data that holds features only")
	flags.StringSliceVar(&o.Ignore, "ignore", nil, "`columns` that are not features")
	flags.StringSliceVar(&o.Missing, "missing", nil, "more `cells` that stand for a missing value, such as NaN or -999")
	flags.StringVar(&o.Sheet, "sheet", "", "a workbook's `sheet`, by name or position (default: the first with data)")
	flags.StringVar(&o.Array, "array", "", "the `name` of the features in an .npz file")
	command.MarkFlagsMutuallyExclusive("target", "labels")
	option(command, "header", "bool", "whether a table's first row names its columns (default: a guess)", func(s string) error {
		header, err := strconv.ParseBool(s)
		o.Header = &header
		return err
	})
	flags.Lookup("header").NoOptDefVal = "true"
	option(command, "delimiter", "character", "what splits a table's cells, or its name (default: a guess)", mark(&o.Delimiter, o), "comma", "semicolon", "tab", "space")
	option(command, "decimal", "character", "a table's decimal mark: point or comma (default: a guess)", mark(&o.Decimal, o), "point", "comma")
	option(command, "dates", "order", "how to read 01/02/2024: day-first or month-first (default: as other dates show)", text(o.Dates.UnmarshalText), "day-first", "month-first")
}

// addEncodingFlags adds the flags of a command that settles how columns become features.
func addEncodingFlags(command *cobra.Command, o *data.ReadOptions, scale *data.Scale) {
	flags := command.Flags()
	flags.StringSliceVar(&o.Keep, "keep", nil, "`columns` to use although they look like identifiers or are constant")
	flags.StringSliceVar(&o.Categorical, "categorical", nil, "`columns` whose values are categories, whatever they look like")
	option(command, "scale", "scale", "auto, none, minmax or standard (default auto)", text(scale.UnmarshalText), "auto", "none", "minmax", "standard")
}

// mark reads one character, or its name, into a field of the options.
func mark(dst *byte, o *data.ReadOptions) func(string) error {
	names := map[string]byte{"comma": ',', "point": '.', "semicolon": ';', "tab": '\t', `\t`: '\t', "space": ' '}
	return func(s string) error {
		if *dst = names[s]; len(s) == 1 {
			*dst = s[0]
		}
		if *dst == 0 {
			return errors.New("want one character, or comma, point, semicolon, tab or space")
		}
		return data.ReadOptions{Delimiter: o.Delimiter, Decimal: o.Decimal}.Check()
	}
}

func (a *app) readOptions(o data.ReadOptions) data.ReadOptions {
	o.Threads = int(a.threads)
	return o
}

// A source is an open DATA argument.
type source struct {
	io.Reader
	name  string
	close func()
}

// open opens a file, or standard input for "-".
func (a *app) open(path string) (source, error) {
	if path == "-" {
		return source{a.stdin, "stdin", func() {}}, nil
	}
	f, err := os.Open(path)
	return source{f, path, func() { _ = f.Close() }}, err // it is only read
}

// file returns the source and its size if it is a regular file, or else nil.
func (s source) file() (*os.File, int64) {
	if f, ok := s.Reader.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			return f, info.Size()
		}
	}
	return nil, 0
}

// share returns how much of the source has been read, or 0 if it cannot tell.
func (s source) share() float64 {
	f, size := s.file()
	if f == nil {
		return 0
	}
	at, _ := f.Seek(0, io.SeekCurrent) // 0 on an error
	return float64(at) / float64(max(size, 1))
}

// until returns a reader that ends with ctx even if it is waiting on a pipe, so
// that an output that is half written can be removed.
func (s source) until(ctx context.Context) io.Reader {
	if f, _ := s.file(); f != nil {
		return f
	}
	r, w := io.Pipe()
	go func() {
		_, err := io.Copy(w, s.Reader)
		w.CloseWithError(err)
	}()
	context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	return r
}

// read reads a DATA argument whole, and returns the seconds taken.
func (a *app) read(ctx context.Context, path string, options data.ReadOptions) (*data.Dataset, float64, error) {
	start := time.Now()
	d, err := within(ctx, func() (*data.Dataset, error) {
		source, err := a.open(path)
		if err != nil {
			return nil, err
		}
		defer source.close()
		return data.Read(source.Reader, source.name, a.readOptions(options))
	})
	if err != nil {
		return nil, 0, err
	}
	a.notes(a.lines(d.Notes()))
	return d, time.Since(start).Seconds(), nil
}

// A modelFile is a MODEL argument, with the flag that goes with it.
type modelFile struct{ rangePath string }

func (f *modelFile) add(command *cobra.Command) {
	command.Flags().StringVar(&f.rangePath, "range", "", "svm-scale's range `file` for the data that the model was trained on, so that it takes unscaled rows")
}

// load reads a model in any format, and folds the range file into it.
func (f *modelFile) load(path string) (*model.Model, error) {
	m, err := model.LoadFile(path)
	if err != nil || f.rangePath == "" {
		return m, err
	}
	file, err := os.Open(f.rangePath)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if m, err = m.WithRange(file); err != nil {
		return nil, fmt.Errorf("%s: %w", f.rangePath, err)
	}
	return m, nil
}

// modelUse holds the flags of a command that runs a model on data.
type modelUse struct {
	modelFile
	read     data.ReadOptions
	positive string
	limit    timeLimit
}

func (u *modelUse) add(command *cobra.Command) {
	u.modelFile.add(command)
	addReadFlags(command, &u.read)
	command.Flags().StringVar(&u.positive, "positive", "", "the `label` to treat as positive (default: as in training)")
	u.limit.add(command, "fail if the work takes longer")
}

func (u *modelUse) load(path string) (*model.Model, error) {
	m, err := u.modelFile.load(path)
	if err != nil || u.positive == "" {
		return m, err
	}
	return m.WithPositive(u.positive)
}
