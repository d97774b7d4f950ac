// Package svmscale reads and writes the range files of LIBSVM's svm-scale.
package svmscale

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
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
}

// Write writes the file as svm-scale does, without the constant features.
func (r *Range) Write(w io.Writer) error {
	var text []byte
	if t := r.Target; t != nil {
		text = fmt.Appendf(text, "y\n%.17g %.17g\n%.17g %.17g\n", t.To.Low, t.To.High, t.From.Low, t.From.High)
	}
	text = fmt.Appendf(text, "x\n%.17g %.17g\n", r.To.Low, r.To.High)
	for _, f := range r.Features {
		if f.Low != f.High {
			text = fmt.Appendf(text, "%d %.17g %.17g\n", f.Index, f.Low, f.High)
		}
	}
	_, err := w.Write(text)
	return err
}

// Read reads a range file. It leaves out the constant features, which svm-scale drops.
func Read(r io.Reader) (*Range, error) {
	p := parser{in: bufio.NewReader(r)}
	ranges := p.file()
	if p.err != nil {
		return nil, fmt.Errorf("line %d: %w; a range file is what svm-scale -s writes", p.line, p.err)
	}
	slices.SortStableFunc(ranges.Features, func(a, b Feature) int { return cmp.Compare(a.Index, b.Index) })
	return ranges, nil
}

// A parser keeps its first error, and then has no more lines.
type parser struct {
	in   *bufio.Reader
	line int
	err  error
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

// next returns the words of the next line that has any, or nil at the end.
func (p *parser) next() []string {
	for p.err == nil {
		line, err := p.in.ReadSlice('\n')
		p.line++
		words := strings.Fields(strings.TrimPrefix(string(line), "\ufeff"))
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			p.fail("the line is too long")
		case err != nil && !errors.Is(err, io.EOF):
			p.err = err
		case err != nil && len(words) > 0:
			p.fail("the last line has no line feed, so the file may be cut short (add one if it is whole)")
		case err != nil:
			return nil
		case len(words) > 0:
			return words
		}
	}
	return nil
}

func (p *parser) file() *Range {
	var r Range
	section := strings.Join(p.next(), " ")
	if section == "y" {
		r.Target = &Target{To: p.limits(), From: p.interval(p.next())}
		section = strings.Join(p.next(), " ")
	}
	if section != "x" {
		p.fail(`want the line "x", not %.40q`, section)
	}
	r.To = p.limits()
	seen := map[int64]bool{}
	for words := p.next(); words != nil; words = p.next() {
		index, err := strconv.ParseInt(words[0], 10, 32)
		if err != nil || index < 0 || seen[index] {
			p.fail("%.40q is not a new index from 0 to %d", words[0], math.MaxInt32)
		}
		seen[index] = true
		if from := p.interval(words[1:]); from.Low != from.High {
			r.Features = append(r.Features, Feature{int32(index), from})
		}
	}
	return &r
}

// limits reads an interval that values are mapped to.
func (p *parser) limits() Interval {
	to := p.interval(p.next())
	if to.Low == to.High {
		p.fail("the lower and upper limits are the same")
	}
	return to
}

func (p *parser) interval(words []string) Interval {
	if len(words) == 2 {
		low, lowError := strconv.ParseFloat(words[0], 64)
		high, highError := strconv.ParseFloat(words[1], 64)
		if lowError == nil && highError == nil && low <= high && !math.IsInf(low, 0) && !math.IsInf(high, 0) {
			return Interval{low, high}
		}
	}
	p.fail("want two finite numbers, the lower first, not %.60q", strings.Join(words, " "))
	return Interval{}
}
