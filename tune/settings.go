package tune

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/svm"
)

// Settings control a search. The zero value is a good default.
type Settings struct {
	// SVM holds what the cells have in common. A rate, a depth above 0, a cost or
	// an epsilon fixes that axis. The threads, memory, time limit and progress
	// cover the whole search, and the seed also deals the folds.
	SVM svm.Settings

	// Depths lists the depths to try. Nil means 0 to 3, or those that the kernel allows.
	Depths []int
	// A range is searched in full, and is in the units of [svm.Settings]. With none,
	// the search adapts its grid to the scores. With some, a rate or cost that has
	// none gets a fixed range that suits the data, and epsilon training's default.
	Log2Rate, Log2Cost, Log2Epsilon *Range

	// Folds is the number of folds, which are stratified by class or by target. Zero means 5.
	Folds int
	// Groups, if it is not nil, names each row's group. No group is split between folds.
	Groups []string
	// FoldOf, in place of Folds, gives each row's fold as any integer.
	FoldOf []int
	// Validation, in place of folds, holds the rows to score on.
	Validation *data.Dataset
	// OuterFolds, if it is not zero, repeats the search without each of so many
	// folds, and scores its choice there. See [Result.Outer].
	OuterFolds int
	Metric     Metric

	// Work names a folder that keeps finished work, from which a search resumes.
	Work string
	// Predictions asks for [Result.Predictions].
	Predictions bool
	// NoRefit leaves out the model of the best cell.
	NoRefit bool
}

// Check says which setting, if any, is out of range or contradicts another. [Search] calls it too.
func (s Settings) Check() error {
	errs := []error{s.SVM.Check()}
	refuse := func(wrong bool, format string, args ...any) {
		if wrong {
			errs = append(errs, fmt.Errorf(format, args...))
		}
	}
	k, cells := s.SVM.Kernel, max(len(s.Depths), 1)
	for _, a := range []struct {
		name  string
		r     *Range
		fixed bool
	}{{"rate", s.Log2Rate, k.Rate() != 0}, {"cost", s.Log2Cost, s.SVM.Cost != 0}, {"epsilon", s.Log2Epsilon, s.SVM.Epsilon != nil}} {
		if a.r != nil {
			errs, cells = append(errs, a.r.check()), cells*len(a.r.values())
			refuse(a.fixed, "the %s is both fixed and given a range by --log2-%[1]s; drop one", a.name)
		}
	}
	refuse(cells > maxCells, "the ranges make %d cells, more than %d; take larger steps", cells, maxCells)
	refuse(s.Depths != nil && len(s.Depths) == 0, "the list of depths is empty")
	// A polynomial layer brings a depth of 1 with it, which the user may not have meant.
	refuse(k.Depth() > 0 && k.Layer() == nil && s.Depths != nil && !slices.Equal(s.Depths, []int{k.Depth()}), "the depth is both fixed by the kernel and given by --depths; drop one")
	for _, depth := range s.Depths {
		if _, err := k.WithDepth(depth); err != nil {
			errs = append(errs, err)
			break
		}
	}

	refuse(s.Folds < 0 || s.Folds == 1, "cross-validation needs 2 folds or more, not %d", s.Folds)
	refuse(s.OuterFolds < 0 || s.OuterFolds == 1, "there must be 2 outer folds or more, not %d", s.OuterFolds)
	refuse(s.FoldOf != nil && s.Validation != nil || (s.FoldOf != nil || s.Validation != nil) && (s.Folds != 0 || s.Groups != nil),
		"choose one way to hold rows out: --folds (with or without --group), --fold-file or --validation")
	refuse(!metricNames.Has(s.Metric), "unknown metric %v", s.Metric)
	return errors.Join(errs...)
}

// A Range runs from Low to High, both included. A Step of zero means 1.
type Range struct{ Low, High, Step float64 }

const (
	maxRange = 1000
	maxCells = 1_000_000
	maxLog2  = 1000
)

// UnmarshalText reads LO:HI, LO:HI:STEP or a single number.
func (r *Range) UnmarshalText(text []byte) error {
	var numbers []float64
	for part := range strings.SplitSeq(string(text), ":") {
		x, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if numbers = append(numbers, x); err != nil || len(numbers) > 3 {
			return errors.New("want LO:HI or LO:HI:STEP, such as -5:3 or -5:3:2")
		}
	}
	*r = Range{Low: numbers[0], High: numbers[min(1, len(numbers)-1)]}
	if len(numbers) == 3 {
		if r.Step = numbers[2]; r.Step == 0 {
			return errors.New("the step of a range must be above 0")
		}
	}
	return r.check()
}

func (r Range) check() error {
	switch {
	case !(math.Abs(r.Low) <= maxLog2 && math.Abs(r.High) <= maxLog2):
		return fmt.Errorf("the range %v:%v holds powers of two, which must lie between -%d and %[3]d", r.Low, r.High, maxLog2)
	case r.Low > r.High:
		return fmt.Errorf("the range %v:%v is empty; put the lower end first, as in %[2]v:%[1]v", r.Low, r.High)
	case !(r.Step >= 0) || math.IsInf(r.Step, 0):
		return fmt.Errorf("the step of a range must be finite and above 0, not %v", r.Step)
	case len(r.values()) > maxRange:
		return fmt.Errorf("the range %v:%v has more than %d values; take larger steps", r.Low, r.High, maxRange)
	}
	return nil
}

// values lists the range, rounded so that steps of 0.1 reach 0.3. It stops once there are too many.
func (r Range) values() (values []float64) {
	const grain = 1e9
	if r.Step == 0 {
		r.Step = 1
	}
	for x := r.Low; x <= r.High+1/grain && len(values) <= maxRange; x = r.Low + float64(len(values))*r.Step {
		values = append(values, math.Round(x*grain)/grain+0) // not -0
	}
	return values
}
