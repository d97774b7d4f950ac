package fit

import (
	"fmt"
	"math"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/kernel"
)

// A precomputed says how a problem's rows hold their own kernel matrix.
type precomputed struct {
	column []int // that has the values against each row
	// largest is the size of the largest value, and row is where it is.
	largest float64
	row     int
}

// findColumns recognises LIBSVM's layout, in which a row's first entry numbers
// its column, and else a square matrix of as many rows as were posed.
func (p *Problem) findColumns(posed int) error {
	column, stray := serials(p.X)
	k, first := &precomputed{column: column}, 1
	layout, _ := p.Encoding.Layout()
	switch _, columns := p.X.Dims(); {
	case columns == posed && (column == nil || p.symmetric(column) != nil):
		k.column, first = make([]int, p.Data.Len()), 0
		for row := range k.column {
			k.column[row] = p.Origin(row)
		}
	case column != nil:
	case layout.Indexed && layout.FirstIndex == 0:
		return fmt.Errorf("%s: the serial is %v, but a precomputed kernel's row starts with 0:SERIAL, the number from 1 to %d of its own column",
			p.Data.Place(stray), p.X.At(stray, 0), columns-1)
	default:
		return fmt.Errorf("%s: a precomputed kernel needs a column for each of the %d rows, not %d; or start each row with 0:SERIAL, the number from 1 of its own column",
			p.Data.Name(), posed, columns)
	}
	for row := range k.column {
		for j, v := range p.X.Row(row).All() {
			if j >= first && math.Abs(v) > k.largest {
				k.largest, k.row = math.Abs(v), row
			}
		}
	}
	p.precomputed = k
	return p.symmetric(k.column)
}

// serials returns the first column of x, or nil and a row at which it does not number the others.
func serials(x *data.Matrix) (numbers []int, stray int) {
	rows, columns := x.Dims()
	numbers = make([]int, rows)
	for row := range numbers {
		serial := x.At(row, 0)
		if serial < 1 || serial >= float64(columns) || serial != math.Trunc(serial) {
			return nil, row
		}
		numbers[row] = int(serial)
	}
	return numbers, 0
}

// symmetric checks a sample of the rows. It allows for values written with few digits.
func (p *Problem) symmetric(column []int) error {
	for i := 0; i < len(column); i += 1 + len(column)/64 {
		self := math.Abs(p.X.At(i, column[i]))
		for j := range column {
			if a, b := p.X.At(i, column[j]), p.X.At(j, column[i]); math.Abs(a-b) > 1e-3*max(self, math.Abs(a)) {
				return fmt.Errorf("%s: the precomputed kernel is not symmetric: its value against %s is %v, but the reverse is %v; check the order of the rows, or average the matrix with its transpose",
					p.Data.Place(i), p.Data.Place(j), a, b)
			}
		}
	}
	return nil
}

// rate leaves the values as they are, or brings them within [-1, 1] for layers.
func (m *precomputed) rate(k kernel.Kernel) float64 {
	if k.Depth() == 0 || m.largest == 0 {
		return 1
	}
	return 1 / m.largest
}

// bound bounds the size of k's values. It is NaN or +Inf if they overflow.
func (m *precomputed) bound(k kernel.Kernel) float64 {
	return max(math.Abs(k.At(m.largest)), math.Abs(k.At(-m.largest)))
}

// atoms returns the given rows as a model's atoms.
func (p *Problem) atoms(rows []int) (*data.Matrix, error) {
	if p.precomputed == nil {
		return p.X.Select(rows), nil
	}
	start, index, ones := []int{0}, make([]int32, len(rows)), make([]float64, len(rows))
	for j, row := range rows {
		start, index[j], ones[j] = append(start, j+1), int32(p.precomputed.column[row]), 1
	}
	return data.NewSparse(p.Encoding.Features(), start, index, ones)
}
