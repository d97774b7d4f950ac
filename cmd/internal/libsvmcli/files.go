package libsvmcli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/format/atomicfile"
)

func readOptions(threads int) data.ReadOptions {
	return data.ReadOptions{LIBSVM: true, Threads: threads}
}

// badInput puts LIBSVM's line before an error that is placed on a line of the file.
func badInput(path string, err error) error {
	if line := regexp.MustCompile(`^:(\d+): `).FindStringSubmatch(strings.TrimPrefix(err.Error(), path)); line != nil {
		return fmt.Errorf("Wrong input format at line %s\n%w", line[1], err) //nolint:staticcheck // LIBSVM's capital
	}
	return failure(err)
}

// labelsOf returns the rows' labels, each of which must be a number.
func labelsOf(d *data.Dataset) ([]float64, error) {
	target, err := d.Target()
	var y []float64
	if err == nil {
		y, err = target.Numbers()
	}
	if err == nil && len(y) == d.Len() {
		return y, nil
	}
	row := 0
	for row < len(y) && target.Origin(row) == row {
		row++
	}
	place := d.Place(row)
	if err != nil {
		place, _, _ = strings.Cut(strings.TrimPrefix(err.Error(), d.Name()), ": ")
		place = d.Name() + place
	}
	return nil, badInput(d.Name(), fmt.Errorf("%s: a row must start with its label, a finite number", place))
}

// eachBatch calls visit on the rows of a file, some at a time.
func eachBatch(ctx context.Context, f *os.File, threads int, visit func(d *data.Dataset, y []float64) error) error {
	for d, err := range data.Batches(f, f.Name(), readOptions(threads)) {
		if err != nil {
			return badInput(f.Name(), err)
		}
		y, err := labelsOf(d)
		if err == nil {
			err = visit(d, y)
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

const standardOutput = "/dev/stdout"

// checkOutput refuses a path that would take the place of an input.
func checkOutput(path string, inputs ...string) error {
	if out, err := os.Stat(path); err == nil && out.Mode().IsRegular() {
		for _, input := range inputs {
			if in, err := os.Stat(input); err == nil && os.SameFile(in, out) {
				return fmt.Errorf("that would overwrite the input %s; name another file", input)
			}
		}
	}
	return nil
}

// checkWritable fails before long work if its file could not be written afterwards.
func checkWritable(path string) error {
	if path == standardOutput {
		return nil
	}
	return atomicfile.Check(path)
}

// write writes a file whole or not at all. Standard output may lead to a file that
// the shell holds open, which must not be replaced.
func (c *console) write(ctx context.Context, path string, write func(io.Writer) error) error {
	if path == standardOutput {
		return write(c.stdout)
	}
	return atomicfile.WriteUnsynced(ctx, path, write)
}
