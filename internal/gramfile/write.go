package gramfile

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strconv"
	"sync"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/format/npy"
	"github.com/kernwright/kernwright/internal/number"
)

// A Format is a way to write a matrix. Text has the digits to restore each value.
type Format string

// The formats.
const (
	NPY    Format = "npy"
	CSV    Format = "csv"    // without a header
	LIBSVM Format = "libsvm" // label 0:row 1:value 2:value ..., for svm-train -t 4
)

// Write writes the matrix a few rows at a time, so that memory grows with its width
// and not with its size. Threads compute and format blocks side by side, and take
// turns to write them. Progress may be nil.
func (m *Matrix) Write(ctx context.Context, w io.Writer, progress func(done float64)) error {
	host, err := gram.NewHost(m.settings.Threads)
	if err != nil {
		return err
	}
	height, width := m.Dims()
	if m.settings.Format == NPY {
		if err := npy.Write[float64](w, []int{height, width}); err != nil { // the header alone
			return err
		}
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var buffers par.FreeList[[]byte]
	turn := sync.NewCond(new(sync.Mutex))
	written := 0 // rows
	writeBlock := func(from, to int, block []float64) {
		buffer := buffers.Get()
		defer buffers.Put(buffer)
		var err error
		*buffer, err = m.appendRows((*buffer)[:0], from, to, block)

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
		} else if progress != nil {
			progress(float64(to) / float64(height))
		}
		written = to
		turn.Broadcast()
	}
	operator := host.Operator(gram.Map{Kernel: m.Kernel}, gram.Points{X: m.columns.x})
	err = operator.Stream(ctx, gram.Points{X: m.rows.x}, writeBlock)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// appendRows scales and formats the rows from up to to, which lie one after another in block.
func (m *Matrix) appendRows(dst []byte, from, to int, block []float64) ([]byte, error) {
	_, width := m.Dims()
	for i := from; i < to; i++ {
		values := block[(i-from)*width:][:width]
		for j := range values {
			values[j] *= m.factor
			if !number.Finite(values[j]) {
				return dst, m.overflow(i, j)
			}
		}
		switch m.settings.Format {
		case NPY:
			dst = appendBinary(dst, values)
		case CSV:
			dst = appendCSV(dst, values)
		case LIBSVM:
			dst = appendLIBSVM(dst, m.labels[i], i+1, values)
		}
	}
	return dst, nil
}

func (m *Matrix) overflow(row, column int) error {
	return diag.Errorf("kernel %v overflows on this row and %v", m.Kernel, dataops.Place(m.columns.data, column)).
		At(dataops.Place(m.rows.data, row)).
		Advise("scale the features with %v", diag.Scale.To("minmax")).
		Advise("lower the %v, %v or %v", diag.Rate, diag.Degree, diag.Depth)
}

func appendBinary(dst []byte, values []float64) []byte {
	for _, v := range values {
		dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(v))
	}
	return dst
}

func appendCSV(dst []byte, values []float64) []byte {
	for j, v := range values {
		if j > 0 {
			dst = append(dst, ',')
		}
		dst = strconv.AppendFloat(dst, v, 'g', -1, 64)
	}
	return append(dst, '\n')
}

func appendLIBSVM(dst []byte, label float64, serial int, values []float64) []byte {
	const smallestNormal = 0x1p-1022
	dst = fmt.Appendf(dst, "%v 0:%d", label, serial)
	for j, v := range values {
		if math.Abs(v) < smallestNormal {
			v = 0 // LIBSVM takes a subnormal number for bad input
		}
		dst = append(dst, ' ')
		dst = strconv.AppendInt(dst, int64(j+1), 10)
		dst = append(dst, ':')
		dst = strconv.AppendFloat(dst, v, 'g', -1, 64)
	}
	return append(dst, '\n')
}
