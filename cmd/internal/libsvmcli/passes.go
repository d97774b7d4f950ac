package libsvmcli

import (
	"context"
	"io"
	"os"

	"github.com/kernwright/kernwright/data"
)

// A batch is some rows of a file.
type batch struct {
	dataset    *data.Dataset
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
	const maxKept = 8
	info, err := p.file.Stat()
	canReread := err == nil && info.Mode().IsRegular()
	return p.read(ctx, func(b batch) error {
		if canReread && len(p.kept) == maxKept {
			p.kept = nil
			p.reread = true
		}
		if !p.reread {
			p.kept = append(p.kept, b)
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
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := visit(b); err != nil {
			return err
		}
	}
	return nil
}

func (p *twoPasses) read(ctx context.Context, visit func(batch) error) error {
	const everyCore = 0
	return eachBatch(ctx, p.file, everyCore, func(d *data.Dataset, y []float64) error {
		encoding, _, err := data.FitEncoding(d, data.NoScale)
		if err != nil { // only rows without any feature have no encoding
			return visit(batch{dataset: d, y: y})
		}
		x, _, err := encoding.Apply(d)
		if err != nil {
			return failure(err)
		}
		layout, _ := encoding.Layout()
		return visit(batch{dataset: d, x: x, y: y, firstIndex: layout.FirstIndex})
	})
}
