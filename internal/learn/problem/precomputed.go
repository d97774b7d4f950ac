package problem

import (
	"math"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
)

// readKernelValues encodes rows that hold a kernel matrix, in one of two layouts.
// In a square matrix, column j belongs to row j of the dataset, which had givenRows
// before any were left out. In LIBSVM's, a row's first entry is its serial: the
// number of its own column.
func (p *Problem) readKernelValues(givenRows int) error {
	if err := p.encode(p.Settings.Encoding, data.NoScale); err != nil {
		return err
	}
	serials, badRow := readSerials(p.X)
	_, width := p.X.Dims()
	layout, _ := p.Encoding.Layout()
	switch {
	case width == givenRows && (!layout.Indexed || serials == nil || p.checkSymmetry(serials) != nil):
		columns := make([]int, p.Data.Len())
		for row := range columns {
			columns[row] = p.Origin(row)
		}
		p.Precomputed = newPrecomputed(p.X, columns, 0)
	case serials != nil:
		p.Precomputed = newPrecomputed(p.X, serials, 1)
	case layout.Indexed && layout.FirstIndex == 0:
		return diag.Errorf("the serial is %v, but a precomputed kernel's row starts with 0:SERIAL, "+
			"the number from 1 to %d of its own column", p.X.At(badRow, 0), width-1).
			At(p.PlaceOf(badRow))
	default:
		return diag.Errorf("a precomputed kernel needs a column for each of the %d rows, not %d", givenRows, width).
			At(p.Place()).
			Advise("give the square matrix").
			Advise("start each row with 0:SERIAL, the number from 1 of its own column")
	}
	return p.checkSymmetry(p.Precomputed.Columns)
}

// newPrecomputed finds the largest of the values, which start in firstColumn.
func newPrecomputed(x *data.Matrix, columns []int, firstColumn int) *gram.Precomputed {
	m := &gram.Precomputed{Columns: columns}
	for row := range columns {
		for j, v := range x.Row(row).All() {
			if j >= firstColumn && math.Abs(v) > m.Largest {
				m.Largest = math.Abs(v)
				m.Row = row
			}
		}
	}
	return m
}

// readSerials returns the first column of x, or else nil and a row whose first
// entry is not the number of another column.
func readSerials(x *data.Matrix) (serials []int, badRow int) {
	n, width := x.Dims()
	serials = make([]int, n)
	for row := range serials {
		serial := x.At(row, 0)
		if serial < 1 || serial >= float64(width) || serial != math.Trunc(serial) {
			return nil, row
		}
		serials[row] = int(serial)
	}
	return serials, 0
}

// checkSymmetry checks that k(i, j) = k(j, i), on a sample of the rows i.
func (p *Problem) checkSymmetry(columns []int) error {
	const (
		sampleRows = 64
		tolerance  = 1e-3 // allows for values that were written with few digits
	)
	for i := 0; i < len(columns); i += 1 + len(columns)/sampleRows {
		diagonal := math.Abs(p.X.At(i, columns[i]))
		for j := range columns {
			value, reverse := p.X.At(i, columns[j]), p.X.At(j, columns[i])
			if math.Abs(value-reverse) > tolerance*max(diagonal, math.Abs(value)) {
				return diag.Errorf("the precomputed kernel is not symmetric: "+
					"its value against %v is %v, but the reverse is %v", p.PlaceOf(j), value, reverse).
					At(p.PlaceOf(i)).
					Advise("check the order of the rows").
					Advise("average the matrix with its transpose")
			}
		}
	}
	return nil
}

// precomputedRate leaves the values as they are, or brings them within [-1, 1] for layers.
func precomputedRate(k kernel.Kernel, m *gram.Precomputed) float64 {
	if k.Depth() == 0 || m.Largest == 0 {
		return 1
	}
	return 1 / m.Largest
}

// Atoms returns the given rows as a model's atoms. Under a precomputed kernel,
// an atom is the unit vector that picks its row's column.
func (p *Problem) Atoms(chosen []int) *data.Matrix {
	if p.Precomputed == nil {
		return rows.Gather(p.pool(), p.X, chosen)
	}
	index := make([]int32, len(chosen))
	ones := make([]float64, len(chosen))
	for j, row := range chosen {
		index[j] = int32(p.Precomputed.Columns[row])
		ones[j] = 1
	}
	return rows.Sparse(p.Encoding.Features(), seq.Range(0, len(chosen)+1), index, ones)
}
