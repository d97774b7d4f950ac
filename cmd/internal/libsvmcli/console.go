package libsvmcli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/quote"
)

const (
	outputBufferBytes = 1 << 16

	// maxWarnings is small because LIBSVM's grid script never reads standard error,
	// so a full pipe would hang it.
	maxWarnings = 10
)

// A console holds a program's streams.
type console struct {
	stdout *bufio.Writer // keeps its first error for Flush
	stderr io.Writer
	quiet  bool
	warned []string
}

func newConsole(stdout, stderr io.Writer) *console {
	return &console{stdout: bufio.NewWriterSize(stdout, outputBufferBytes), stderr: stderr}
}

// print writes to standard output.
func (c *console) print(format string, args ...any) {
	_, _ = fmt.Fprintf(c.stdout, format, args...)
}

// info prints what -q silences.
func (c *console) info(format string, args ...any) {
	if !c.quiet {
		c.print(format, args...)
	}
}

// say writes a line to standard error, with its control characters escaped.
func (c *console) say(format string, args ...any) {
	_, _ = fmt.Fprintln(c.stderr, quote.Escape(fmt.Sprintf(format, args...))) // there is nowhere left to report to
}

// sayError shows an error, if it has any words.
func (c *console) sayError(err error) {
	if e, ok := errors.AsType[explainedError](err); ok {
		c.say("%s", e.line)
		err = e.cause
	}
	if message := diag.Spell(err, spell); message != "" {
		c.say("%s", message)
	}
}

// warn shows the warnings among some notes, each of them once.
func (c *console) warn(notes ...diag.Note) {
	for _, note := range notes {
		if !note.Warning || len(c.warned) == maxWarnings {
			continue
		}
		text := note.Spell(spell)
		if !slices.Contains(c.warned, text) {
			c.warned = append(c.warned, text)
			c.say("WARNING: %s", text)
		}
	}
}
