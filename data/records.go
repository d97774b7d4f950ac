package data

import (
	"slices"
	"strconv"
)

// Columns returns the names of a table's columns, or their positions from 1 if
// it has no header. It is nil for an array.
func (d *Dataset) Columns() (names []string) {
	for _, c := range d.columns {
		names = append(names, d.title(c))
	}
	return names
}

// WithColumns returns a table with more columns chosen, as if it had been read
// with the WeightColumn, Ignore, Keep and Categorical of these options too. No
// other option applies.
func (d *Dataset) WithColumns(options ReadOptions) (*Dataset, error) {
	changed := d.rebound(func(b *book) *book { return b })
	if !d.targetGiven {
		changed.target = nil
	}
	changed.options = options
	changed.options.Target = ""
	if err := changed.chooseColumns(); err != nil {
		return nil, err
	}
	changed.options = d.options
	return changed, changed.checkWeights()
}

// Records returns the given rows as text, under a header, with every column but
// that of the weights. Cells in [ReadOptions.Keep] come as they were written,
// except that numbers have a decimal point. An array's columns are named by
// position, and any labels follow them.
func (d *Dataset) Records(rows []int) (header []string, records [][]string, err error) {
	width, columns := 0, slices.DeleteFunc(slices.Clone(d.columns), func(c *column) bool { return c == d.weight })
	if d.array != nil {
		_, width = d.array.Dims()
	}
	if width > maxDenseColumns {
		return nil, nil, d.errorf("%d features are too many for a table, which has at most %d columns", width, maxDenseColumns)
	}
	if d.target != nil && !slices.Contains(columns, d.target) {
		columns = append(columns, d.target)
	}
	for j := range width {
		header = append(header, strconv.Itoa(j+d.firstIndex))
	}
	for _, c := range columns {
		if header = append(header, d.title(c)); c.unnamed {
			header[len(header)-1] = ""
		}
	}
	var buffer []float64
	for _, i := range rows {
		if i < 0 || i >= d.rows {
			return nil, nil, d.errorf("no row has the index %d", i)
		}
		record := slices.Repeat([]string{"0"}, width)
		if d.array != nil {
			for j, v := range d.array.view(i, &buffer).All() {
				record[j] = Number(v).String()
			}
		}
		for _, c := range columns {
			record = append(record, c.book.plain(i, c.index))
		}
		records = append(records, record)
	}
	return header, records, nil
}

// plain returns a cell's spelling, unless that means something else outside its
// own file, as 1,5 does.
func (b *book) plain(row, j int) string {
	spelling := b.spelling(row, j)
	i, row := b.ends.Find(row)
	p := &b.pages[i]
	if v := b.value(p, p.cells[j*p.stride+row]); v.isNumber && Text(spelling) != v {
		return v.String()
	}
	return spelling
}
