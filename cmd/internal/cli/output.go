package cli

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/kernwright/kernwright/cmd/internal/report"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/format/atomicfile"
)

// stdio is the path that stands for standard input or output.
const stdio = "-"

// say writes a line to standard error.
func (a *app) say(format string, args ...any) {
	_, _ = fmt.Fprintf(a.stderr, format+"\n", args...) // there is nowhere left to report a failure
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
	return atomicfile.Write(ctx, path, write)
}

// An outputFile is one of several files that a command writes.
type outputFile struct {
	path  string
	write func(io.Writer) error
}

// writeBytes returns the function that writes b.
func writeBytes(b []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(b)
		return err
	}
}

// checkOutputs is [app.checkOutput] for several files.
func (a *app) checkOutputs(paths []string, inputs ...string) error {
	for _, path := range paths {
		if err := a.checkOutput(path, inputs...); err != nil {
			return err
		}
	}
	return nil
}

// checkOutput fails before long work if a file could not be written after it, or
// would replace one of the inputs. An output that was not asked for passes, as
// does standard output.
func (a *app) checkOutput(path string, inputs ...string) error {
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
