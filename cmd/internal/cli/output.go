package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/kernwright/kernwright/internal/format/atomicfile"
)

// say writes a line to standard error, where a failure has nobody to be told to.
func (a *app) say(format string, args ...any) {
	_, _ = fmt.Fprintf(a.stderr, format+"\n", args...)
}

// notes shows a library's notes. Those that are warnings outlast --quiet.
func (a *app) notes(notes []string) {
	for _, note := range notes {
		if strings.HasPrefix(note, "warning: ") {
			a.say("%s", note)
		} else if !a.quiet {
			a.say("note: %s", note)
		}
	}
}

// A report is a command's result. Its fields are the JSON keys.
type report interface {
	write(t *table)
}

// print writes a report to standard output, as JSON or as text.
func (a *app) print(r report) error {
	if a.json {
		return a.encoder().Encode(r)
	}
	var t table
	r.write(&t)
	aligned := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	if _, err := aligned.Write([]byte(t.String())); err != nil {
		return err
	}
	return aligned.Flush()
}

func (a *app) encoder() *json.Encoder {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	return encoder
}

// A table is text whose tab-separated cells are aligned between blank lines.
type table struct{ strings.Builder }

func (t *table) row(format string, args ...any) { fmt.Fprintf(&t.Builder, format+"\n", args...) }

// grid writes a header and lines of cells.
func (t *table) grid(header []string, lines [][]string) {
	for _, line := range append([][]string{header}, lines...) {
		t.row("%s", strings.TrimRight(strings.Join(line, "\t"), "\t"))
	}
}

// seconds is the JSON key of that name.
type seconds struct {
	Read    float64 `json:"read"`
	Fit     float64 `json:"fit,omitempty"`
	Predict float64 `json:"predict,omitempty"`
}

// progress returns a function that draws a bar, or nil off a terminal, and one
// that clears it. Short work draws nothing.
func (a *app) progress(doing string, more ...progressbar.Option) (update func(done float64), finish func()) {
	f, isFile := a.stderr.(*os.File)
	if a.quiet || !isFile || !term.IsTerminal(int(f.Fd())) {
		return nil, func() {}
	}
	const steps = 1000
	var bar *progressbar.ProgressBar
	start := time.Now()
	update = func(done float64) {
		if bar == nil && time.Since(start) > 300*time.Millisecond {
			// One step more than is ever taken keeps the bar up until the work returns.
			bar = progressbar.NewOptions(steps+1, append([]progressbar.Option{
				progressbar.OptionSetWriter(f), progressbar.OptionSetDescription(doing), progressbar.OptionThrottle(100 * time.Millisecond),
				progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(true),
			}, more...)...)
		}
		if bar != nil {
			_ = bar.Set(int(done * steps)) // a bar that cannot be drawn is no reason to stop
		}
	}
	return update, func() {
		if bar != nil {
			_ = bar.Clear()
		}
	}
}

// checkOutput fails before long work if its result would have nowhere to go, or
// would replace one of the inputs.
func (a *app) checkOutput(path string, inputs ...string) error {
	if output, err := os.Stat(path); err == nil && output.Mode().IsRegular() {
		for _, input := range inputs {
			info, err := os.Stat(input)
			if stdin, isFile := a.stdin.(*os.File); isFile && input == "-" {
				info, err = stdin.Stat()
			}
			if err == nil && os.SameFile(info, output) {
				return fmt.Errorf("%s: the output would replace the input %s; choose another -o", path, input)
			}
		}
	}
	return atomicfile.Check(path)
}
