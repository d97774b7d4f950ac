package cli

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/cmd/internal/report"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/format/atomicfile"
	"github.com/kernwright/kernwright/internal/quote"
)

// stdio is the path that stands for standard input or output.
const stdio = "-"

// say writes a line to standard error, with its control characters escaped.
func (a *app) say(format string, args ...any) {
	_, _ = fmt.Fprintln(a.stderr, quote.Escape(fmt.Sprintf(format, args...))) // there is nowhere to report a failure
}

// tell shows notes on standard error, and returns them for the command's result.
// --quiet hides all but the warnings.
func (a *app) tell(notes ...diag.Note) []report.Note {
	spelled := a.spell(notes...)
	for _, note := range spelled {
		switch {
		case note.Warning:
			a.say("%v", note)
		case !a.quiet:
			a.say("note: %v", note)
		}
	}
	return spelled
}

// show writes a command's result to standard output, as JSON or as text.
func (a *app) show(r report.Result) error {
	if a.json {
		return report.WriteJSON(a.stdout, r)
	}
	return report.WriteText(a.stdout, r)
}

// write writes a file whole or not at all, or writes to standard output for "-".
func (a *app) write(ctx context.Context, path string, write func(io.Writer) error) error {
	if path == stdio {
		return write(a.stdout)
	}
	return atomicfile.Options{Umask: a.umask}.Write(ctx, outputFile{Path: path, Write: write})
}

// An outputFile is one of several files that a command writes.
type outputFile = atomicfile.File

// writeAll writes all of a command's files or none, and then any that is standard
// output. It passes over those without a path, which were not asked for.
func (a *app) writeAll(ctx context.Context, outputs ...outputFile) error {
	isNoFile := func(output outputFile) bool { return output.Path == "" || output.Path == stdio }
	files := slices.DeleteFunc(slices.Clone(outputs), isNoFile)
	if err := (atomicfile.Options{Umask: a.umask}).Write(ctx, files...); err != nil {
		return err
	}
	for _, output := range outputs {
		if output.Path == stdio {
			return output.Write(a.stdout)
		}
	}
	return nil
}

// pageFile returns the output of --report. The page is made only if it is written.
func pageFile(path string, page func() report.Page) outputFile {
	return outputFile{Path: path, Write: func(w io.Writer) error { return page().Write(w) }}
}

// isCSV reports whether an output's name asks for CSV.
func isCSV(path string) bool { return strings.EqualFold(filepath.Ext(path), ".csv") }

// writeBytes returns the function that writes b.
func writeBytes(b []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(b)
		return err
	}
}

// prepareOutputs fails before long work if a file could not be written after it, or
// would replace one of the inputs. From then on, what the command writes is no more
// readable than those inputs. Paths that are empty were not asked for.
func (a *app) prepareOutputs(outputs []string, inputs ...string) error {
	a.umask = a.umaskOf(inputs)
	for _, output := range outputs {
		if err := a.checkOutput(output, inputs); err != nil {
			return err
		}
	}
	return nil
}

// umaskOf returns the permissions that any of the inputs withholds.
func (a *app) umaskOf(inputs []string) (umask fs.FileMode) {
	for _, input := range inputs {
		if info, err := a.statInput(input); err == nil {
			umask |= atomicfile.UmaskOf(info)
		}
	}
	return umask
}

func (a *app) checkOutput(path string, inputs []string) error {
	if path == "" || path == stdio {
		return nil
	}
	if output, err := os.Stat(path); err == nil && output.Mode().IsRegular() {
		for _, input := range inputs {
			if info, err := a.statInput(input); err == nil && os.SameFile(info, output) {
				return fmt.Errorf("%s: the output would replace the input %s; choose another -o", path, input)
			}
		}
	}
	return atomicfile.Check(path)
}

func (a *app) statInput(path string) (os.FileInfo, error) {
	if stdin, isFile := a.stdin.(*os.File); isFile && path == stdio {
		return stdin.Stat()
	}
	return os.Stat(path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
