package libsvmcli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/learn/fit"
)

// spellings are these programs' names for the library's settings.
var spellings = map[diag.Setting]string{
	diag.Rate:         "gamma",
	diag.Offset:       "coef0",
	diag.Degree:       "degree",
	diag.Depth:        "depth",
	diag.Kernel:       "-t",
	diag.Cost:         "-c",
	diag.Epsilon:      "-p",
	diag.Nu:           "-n",
	diag.Tolerance:    "-e",
	diag.Memory:       "-m",
	diag.ClassWeights: "-w",
	diag.Probability:  "-b 1",
	diag.Scale:        "svm-scale",
}

// spell is these programs' [diag.Speller].
func spell(choice diag.Choice) string {
	if choice == diag.Task.To("regress") {
		return "-s 3"
	}
	return spellings[choice.Setting]
}

// A usageError comes with the program's usage. It may be empty.
type usageError string

func (e usageError) Error() string { return string(e) }

// An explainedError is LIBSVM's line for an error, and then the cause on a line of its own.
type explainedError struct {
	line  string
	cause error
}

func (e explainedError) Error() string { return e.line + ": " + e.cause.Error() }
func (e explainedError) Unwrap() error { return e.cause }

// explain returns an [explainedError] with a formatted line.
func explain(cause error, format string, args ...any) error {
	return explainedError{line: fmt.Sprintf(format, args...), cause: cause}
}

// failure words an error as LIBSVM does.
func failure(err error) error {
	switch {
	case errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, fit.ErrInfeasible):
		return explain(err, "ERROR: %v", fit.ErrInfeasible)
	}
	return fmt.Errorf("ERROR: %w", err)
}

// failuref is failure for an error of these programs' own.
func failuref(format string, args ...any) error { return failure(fmt.Errorf(format, args...)) }

// cannot puts LIBSVM's line for a file before the cause.
func cannot(action, path string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return explain(err, "can't %s %s", action, path)
}

// badInput puts LIBSVM's line before an error that is placed on a line of the input.
func badInput(err error) error {
	line := lineOf(err)
	if line == 0 {
		return failure(err)
	}
	return explain(err, "Wrong input format at line %d", line)
}

// lineOf returns the line that an error is placed on, or 0.
func lineOf(err error) int {
	if placed, ok := errors.AsType[*diag.Error](err); ok {
		return placed.Place.Line
	}
	return 0
}
