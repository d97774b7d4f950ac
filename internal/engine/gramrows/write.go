package gramrows

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strconv"
	"sync"

	"github.com/kernwright/kernwright/internal/format/npy"
	"github.com/kernwright/kernwright/internal/engine/par"
)

// A Format is a way to write a matrix. Text has the digits to restore each value.
type Format string

// The formats.
const (
	NPY    Format = "npy"
	CSV    Format = "csv"    // without a header
	LIBSVM Format = "libsvm" // label 0:row 1:value 2:value ..., for svm-train -t 4
)

// A File is a matrix as it is to be written.
type File struct {
	Matrix
	Format Format
	// Factor multiplies every value.
	Factor float64
	// Labels start the rows in LIBSVM's format.
	Labels []float64
	// Progress, if it is not nil, gets the share that is written. Calls do not overlap.
	Progress func(done float64)
}

// An OverflowError names the first value that is not finite.
type OverflowError struct{ Row, Column int }

func (e OverflowError) Error() string {
	return fmt.Sprintf("the kernel overflows in row %d and column %d", e.Row+1, e.Column+1)
}

// Write writes the file. Threads compute and format blocks side by side, and
// take turns to write them.
func (f File) Write(ctx context.Context, w io.Writer) error {
	rows, _ := f.Rows.Dims()
	width, _ := f.Columns.Dims()
	if f.Format == NPY {
		if err := npy.Write[float64](w, []int{rows, width}); err != nil { // the header alone
			return err
		}
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var (
		free    par.FreeList[[]byte]
		turn    = sync.NewCond(new(sync.Mutex))
		written int
	)
	err := f.Each(ctx, func(from, to int, block []float64) {
		buffer := free.Get()
		defer free.Put(buffer)
		var err error
		*buffer = (*buffer)[:0]
		for i := from; i < to && err == nil; i++ {
			*buffer, err = f.appendRow(*buffer, i, block[(i-from)*width:][:width])
		}

		turn.L.Lock()
		defer turn.L.Unlock()
		for written < from {
			turn.Wait()
		}
		if err == nil && ctx.Err() == nil {
			_, err = w.Write(*buffer)
		}
		if err != nil {
			stop(err)
		} else if f.Progress != nil {
			f.Progress(float64(to) / float64(rows))
		}
		written = to
		turn.Broadcast()
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (f File) appendRow(dst []byte, row int, values []float64) ([]byte, error) {
	if f.Format == LIBSVM {
		dst = fmt.Appendf(dst, "%v 0:%d", f.Labels[row], row+1)
	}
	for j, v := range values {
		if v *= f.Factor; math.IsNaN(v) || math.IsInf(v, 0) {
			return dst, OverflowError{row, j}
		}
		switch {
		case f.Format == NPY:
			dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(v))
			continue
		case f.Format == LIBSVM:
			if math.Abs(v) < 0x1p-1022 {
				v = 0 // LIBSVM takes a subnormal number for bad input
			}
			dst = append(strconv.AppendInt(append(dst, ' '), int64(j+1), 10), ':')
		case j > 0:
			dst = append(dst, ',')
		}
		dst = strconv.AppendFloat(dst, v, 'g', -1, 64)
	}
	if f.Format != NPY {
		dst = append(dst, '\n')
	}
	return dst, nil
}
