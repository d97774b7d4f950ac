// Package svmscale reads and writes the range files of LIBSVM's svm-scale.
package svmscale

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/format/words"
	"github.com/kernwright/kernwright/internal/number"
)

// An Interval is the numbers from Low to High.
type Interval struct{ Low, High float64 }

// Map takes x from one interval to another, and is exact at both ends. It does
// not clip. The order of the operations is svm-scale's, and so is the rounding.
func (from Interval) Map(x float64, to Interval) float64 {
	switch x {
	case from.Low:
		return to.Low
	case from.High:
		return to.High
	}
	return to.Low + (to.High-to.Low)*(x-from.Low)/(from.High-from.Low)
}

// A Feature is the interval that one index took in the training data.
type Feature struct {
	Index int32
	Interval
}

// A Target is the scaling of the labels.
type Target struct{ To, From Interval }

// A Range is what a range file holds. A feature that it lacks is dropped.
type Range struct {
	Target   *Target // nil if the labels stay as they are
	To       Interval
	Features []Feature // by rising index
	// Exported marks a file that goes with an exported model, and that another export may
	// replace. The format has no comments, so the mark is in how the limits are spelled.
	Exported bool
}

// exportedLimits are 0 and 1, as svm-scale never writes them.
const exportedLimits = "0.0 1.0"

// Write writes the file as svm-scale does, without the constant features.
func (r *Range) Write(w io.Writer) error {
	var text []byte
	if t := r.Target; t != nil {
		text = fmt.Appendf(text, "y\n%.17g %.17g\n%.17g %.17g\n", t.To.Low, t.To.High, t.From.Low, t.From.High)
	}
	limits := fmt.Sprintf("%.17g %.17g", r.To.Low, r.To.High)
	if r.Exported && limits == "0 1" {
		limits = exportedLimits
	}
	text = fmt.Appendf(text, "x\n%s\n", limits)
	for _, f := range r.Features {
		if f.Low != f.High {
			text = fmt.Appendf(text, "%d %.17g %.17g\n", f.Index, f.Low, f.High)
		}
	}
	_, err := w.Write(text)
	return err
}

// longestLine is far more bytes than an index and two numbers take.
const longestLine = 4096

// Read reads a range file. It leaves out the constant features, which svm-scale drops.
func Read(file io.Reader) (*Range, error) {
	lines := words.NewScanner(file, longestLine)
	r := new(Range)
	section := strings.Join(lines.Next(), " ")
	if section == "y" {
		r.Target = new(Target)
		r.Target.To = parseLimits(lines, lines.Next())
		r.Target.From = parseInterval(lines, lines.Next())
		section = strings.Join(lines.Next(), " ")
	}
	if section != "x" {
		lines.Fail(`want the line "x", not %.40q`, section)
	}
	limits := lines.Next()
	r.Exported = strings.Join(limits, " ") == exportedLimits
	r.To = parseLimits(lines, limits)
	r.Features = readFeatures(lines)
	if e, failed := errors.AsType[*diag.Error](lines.Err()); failed {
		return nil, e.Advise("a range file is what svm-scale -s writes")
	}
	return r, nil
}

func readFeatures(lines *words.Scanner) []Feature {
	var features []Feature
	seen := map[int64]bool{}
	for line := lines.Next(); line != nil; line = lines.Next() {
		index, err := strconv.ParseInt(line[0], 10, 32)
		if err != nil || index < 0 || seen[index] {
			lines.Fail("%.40q is not a new index from 0 to %d", line[0], math.MaxInt32)
		}
		seen[index] = true
		from := parseInterval(lines, line[1:])
		if from.Low != from.High {
			features = append(features, Feature{Index: int32(index), Interval: from})
		}
	}
	slices.SortFunc(features, func(a, b Feature) int { return cmp.Compare(a.Index, b.Index) })
	return features
}

// parseLimits reads an interval that values are mapped to.
func parseLimits(lines *words.Scanner, ends []string) Interval {
	to := parseInterval(lines, ends)
	if to.Low == to.High {
		lines.Fail("the lower and upper limits are the same")
	}
	return to
}

func parseInterval(lines *words.Scanner, ends []string) Interval {
	if len(ends) == 2 {
		low, lowError := strconv.ParseFloat(ends[0], 64)
		high, highError := strconv.ParseFloat(ends[1], 64)
		if lowError == nil && highError == nil && number.AllFinite(low, high) && low <= high {
			return Interval{Low: low, High: high}
		}
	}
	lines.Fail("want two finite numbers, the lower first, not %.60q", strings.Join(ends, " "))
	return Interval{}
}
