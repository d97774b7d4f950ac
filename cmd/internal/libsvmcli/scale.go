package libsvmcli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/format/svmscale"
)

// Scale is svm-scale.
var Scale = Program{usage: scaleUsage, run: scale}

const scaleUsage = `Usage: svm-scale [options] data_filename
options:
-l lower        what each feature's smallest value becomes (default -1)
-u upper        what its largest becomes (default 1)
-y lower upper  scale the labels too
-s file         save the ranges
-r file         restore saved ranges and limits
`

type scaleFlags struct {
	to                   svmscale.Interval
	labelsTo             *svmscale.Interval
	input, save, restore string
}

func parseScaleFlags(args []string) (*scaleFlags, error) {
	f := &scaleFlags{to: svmscale.Interval{Low: -1, High: 1}}
	files, err := options{
		"-l": numberOption(&f.to.Low),
		"-u": numberOption(&f.to.High),
		"-y": {words: 2, set: f.setLabelLimits},
		"-s": fileOption(&f.save),
		"-r": fileOption(&f.restore),
	}.parse(args)
	switch {
	case err != nil:
		return nil, err
	case f.to.Low >= f.to.High || f.labelsTo != nil && f.labelsTo.Low >= f.labelsTo.High:
		return nil, errors.New("inconsistent lower/upper specification")
	case f.save != "" && f.restore != "":
		return nil, errors.New("cannot use -r and -s simultaneously")
	case len(files) != 1:
		return nil, usageError("")
	}
	f.input = files[0]
	return f, nil
}

func (f *scaleFlags) setLabelLimits(_ string, words []string) error {
	low, lowErr := parseNumber(words[0])
	high, highErr := parseNumber(words[1])
	f.labelsTo = &svmscale.Interval{Low: low, High: high}
	return cmp.Or(lowErr, highErr)
}

func scale(ctx context.Context, c *console, args []string) error {
	f, err := parseScaleFlags(args)
	if err != nil {
		return err
	}
	input, err := os.Open(f.input)
	if err != nil {
		return cannot("open file", f.input, err)
	}
	defer input.Close()
	passes := &twoPasses{file: input}
	var found extents
	if err := passes.first(ctx, found.add); err != nil {
		return err
	}
	ranges := &svmscale.Range{To: f.to, Features: found.varying()}
	if f.labelsTo != nil {
		ranges.Target = &svmscale.Target{To: *f.labelsTo, From: found.labels.interval}
	}
	switch {
	case f.save != "":
		err = f.saveRanges(ctx, c, ranges)
	case f.restore != "":
		ranges, err = f.restoreRanges(c, ranges)
	}
	if err != nil {
		return err
	}
	s := newScaler(ranges, c.stdout)
	if err := passes.second(ctx, s.write); err != nil {
		return err
	}
	if s.nonzeros > found.nonzeros {
		c.say("WARNING: original #nonzeros %d", found.nonzeros)
		c.say("       > new      #nonzeros %d", s.nonzeros)
		c.say("Sparse features that are not negative stay sparse under -l 0")
	}
	return nil
}

func (f *scaleFlags) saveRanges(ctx context.Context, c *console, ranges *svmscale.Range) error {
	err := checkNotAnInput(f.save, f.input)
	if err == nil {
		err = c.write(ctx, f.save, ranges.Write, f.input)
	}
	if err != nil {
		return cannot("open file", f.save, err)
	}
	return nil
}

// restoreRanges returns the saved ranges in place of those found, and warns of the features that they lack.
func (f *scaleFlags) restoreRanges(c *console, found *svmscale.Range) (*svmscale.Range, error) {
	file, err := os.Open(f.restore)
	if err != nil {
		return nil, cannot("open file", f.restore, err)
	}
	defer file.Close()
	saved, err := svmscale.Read(file)
	if err != nil {
		return nil, explain(fmt.Errorf("%s: %w", f.restore, err), "ERROR: failed to read scaling parameters")
	}
	compareIndices := func(a, b svmscale.Feature) int { return cmp.Compare(a.Index, b.Index) }
	for _, feature := range found.Features {
		if _, ok := slices.BinarySearchFunc(saved.Features, feature, compareIndices); !ok {
			c.warn(diag.Warnf("feature index %d appeared in file %s was not seen in the scaling factor file %s. "+
				"The feature is scaled to 0.", feature.Index, f.input, f.restore))
		}
	}
	saved.Target = cmp.Or(saved.Target, found.Target)
	return saved, nil
}
