package libsvmcli

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/kernwright/kernwright/internal/format/atomicfile"
)

const standardOutput = "/dev/stdout"

// checkNotAnInput refuses a path that would take the place of an input.
func checkNotAnInput(path string, inputs ...string) error {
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

// write writes a file whole or not at all, and no more readable than its inputs. Standard
// output may lead to a file that the shell holds open, which must not be replaced.
func (c *console) write(ctx context.Context, path string, write func(io.Writer) error, inputs ...string) error {
	if path == standardOutput {
		return write(c.stdout)
	}
	options := atomicfile.Options{Unsynced: true}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil {
			options.Umask |= atomicfile.UmaskOf(info)
		}
	}
	return options.Write(ctx, atomicfile.File{Path: path, Write: write})
}
