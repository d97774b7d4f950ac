package libsvmcli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/format/svmscale"
)

// Scale is svm-scale.
var Scale = Program{scaleUsage, scale}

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
		"-l": number(&f.to.Low), "-u": number(&f.to.High), "-s": word(&f.save), "-r": word(&f.restore),
		"-y": {2, func(flag string, words []string) error {
			f.labelsTo = new(svmscale.Interval)
			return cmp.Or(number(&f.labelsTo.Low).set(flag, words), number(&f.labelsTo.High).set(flag, words[1:]))
		}},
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
	var found extents
	rows := &twoPasses{file: input}
	if err := rows.first(ctx, found.add); err != nil {
		return err
	}
	r, err := f.ranges(ctx, c, &found)
	if err != nil {
		return err
	}
	s := newScaler(r, c.stdout)
	if err := rows.second(ctx, s.write); err != nil {
		return err
	}
	if s.nonzeros > found.nonzeros {
		c.say("WARNING: original #nonzeros %d\n       > new      #nonzeros %d", found.nonzeros, s.nonzeros)
		c.say("Sparse features that are not negative stay sparse under -l 0")
	}
	return nil
}

// ranges restores the ranges, or else takes those found and saves them if so asked.
func (f *scaleFlags) ranges(ctx context.Context, c *console, found *extents) (*svmscale.Range, error) {
	r := &svmscale.Range{To: f.to, Features: found.varying()}
	if f.labelsTo != nil {
		r.Target = &svmscale.Target{To: *f.labelsTo, From: found.labels.Interval}
	}
	if f.save != "" {
		err := checkOutput(f.save, f.input)
		if err == nil {
			err = c.write(ctx, f.save, r.Write)
		}
		if err != nil {
			return nil, cannot("open file", f.save, err)
		}
	}
	if f.restore == "" {
		return r, nil
	}
	file, err := os.Open(f.restore)
	if err != nil {
		return nil, cannot("open file", f.restore, err)
	}
	defer file.Close()
	restored, err := svmscale.Read(file)
	if err != nil {
		return nil, failuref("failed to read scaling parameters\n%s: %v", f.restore, err)
	}
	for _, feature := range r.Features {
		if _, known := slices.BinarySearchFunc(restored.Features, feature, func(a, b svmscale.Feature) int { return cmp.Compare(a.Index, b.Index) }); !known {
			c.warn(diag.Warnf("feature index %d appeared in file %s was not seen in the scaling factor file %s. The feature is scaled to 0.", feature.Index, f.input, f.restore))
		}
	}
	restored.Target = cmp.Or(restored.Target, r.Target)
	return restored, nil
}

// A batch is some rows of a file.
type batch struct {
	d          *data.Dataset
	x          *data.Matrix // nil if no row has a feature
	y          []float64
	firstIndex int // that of x's column 0
}

func (b batch) row(i int) data.Row {
	if b.x == nil {
		return data.Row{}
	}
	return b.x.Row(i)
}

// twoPasses goes through a file twice. It keeps the rows of a pipe, and those of
// a file until they are many, which it then reads again.
type twoPasses struct {
	file   *os.File
	kept   []batch
	reread bool
}

func (p *twoPasses) first(ctx context.Context, visit func(batch) error) error {
	const mostBatches = 8
	info, err := p.file.Stat()
	regular := err == nil && info.Mode().IsRegular()
	return p.read(ctx, func(b batch) error {
		if p.kept = append(p.kept, b); p.reread || regular && len(p.kept) > mostBatches {
			p.kept, p.reread = nil, true
		}
		return visit(b)
	})
}

func (p *twoPasses) second(ctx context.Context, visit func(batch) error) error {
	if p.reread {
		if _, err := p.file.Seek(0, io.SeekStart); err != nil {
			return failure(err)
		}
		return p.read(ctx, visit)
	}
	for _, b := range p.kept {
		if err := cmp.Or(ctx.Err(), visit(b)); err != nil {
			return err
		}
	}
	return nil
}

func (p *twoPasses) read(ctx context.Context, visit func(batch) error) error {
	return eachBatch(ctx, p.file, 0, func(d *data.Dataset, y []float64) error {
		b := batch{d: d, y: y}
		// Only rows without any feature have no encoding.
		if e, _, err := data.FitEncoding(d, data.NoScale); err == nil {
			layout, _ := e.Layout()
			if b.x, _, err = e.Apply(d); err != nil {
				return failure(err)
			}
			b.firstIndex = layout.FirstIndex
		}
		return visit(b)
	})
}
