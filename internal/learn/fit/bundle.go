package fit

import (
	"slices"
	"sync"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/engine/smo"
)

// bundleRows is the most rows in a bundle of several classes.
const bundleRows = 64

// A bundle is the classes from one up to another: small ones, or a single large one.
type bundle struct {
	from, to int
	rows     []int // class by class
	starts   []int // of each class among those
	// square returns the kernel values among the rows. It is nil for a large class.
	square func() smo.Block
}

// smallClassRows returns the most rows of a small class. Its duals have all their
// values in float64, which sooner costs more than it saves if the rows are long.
func smallClassRows(x *data.Matrix) int {
	const shortRow = 32
	if _, columns := x.Dims(); columns <= shortRow {
		return gram.MostBlockRows
	}
	return bundleRows
}

// bundles cuts the classes into bundles. The last, which most tiles need, keep their squares.
func (s *Session) bundles() []*bundle {
	const keptValues = 2 << 20
	var all []*bundle
	for class, members := range s.problem.Groups {
		if class == 0 || len(all[len(all)-1].rows)+len(members) > bundleRows {
			all = append(all, &bundle{from: class})
		}
		b := all[len(all)-1]
		b.to = class + 1
		b.starts = append(b.starts, len(b.rows))
		b.rows = append(b.rows, members...)
	}

	room := keptValues
	for _, b := range slices.Backward(all) {
		n := len(b.rows)
		if n > smallClassRows(s.problem.X) {
			continue
		}
		b.square = func() smo.Block { return s.block(nil, b, b) }
		room -= n * simd.Pad(n)
		if room >= 0 {
			b.square = sync.OnceValue(b.square)
		}
	}
	return all
}

// start returns where a class's rows start among the bundle's.
func (b *bundle) start(class int) int { return b.starts[class-b.from] }

// block returns the kernel values between two bundles, in the given memory if that is enough.
func (s *Session) block(memory []float64, first, second *bundle) smo.Block {
	b := newBlock(memory, len(first.rows), len(second.rows))
	s.source.Block(b.Values, first.rows, second.rows)
	return b
}

// transposed returns the transpose of a block of the given size, in the given memory if that is enough.
func transposed(memory []float64, b smo.Block, height, width int) smo.Block {
	const band = 8 // rows at a time, which fill a line of the processor's cache
	t := newBlock(memory, width, height)
	for top := 0; top < height; top += band {
		values := b.Values[top*b.Stride:]
		for j := range width {
			row := t.Values[j*t.Stride+top:][:min(band, height-top)]
			for i := range row {
				row[i] = values[i*b.Stride+j]
			}
		}
	}
	return t
}

func newBlock(memory []float64, height, width int) smo.Block {
	stride := simd.Pad(width)
	return smo.Block{Values: slices.Grow(memory[:0], height*stride)[:height*stride], Stride: stride}
}
