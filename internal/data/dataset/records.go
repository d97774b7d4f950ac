package dataset

import (
	"slices"
	"strconv"

	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/table"
)

// Cells returns a column, given by name or position, as text.
func (d *Dataset) Cells(name string) ([]string, error) {
	c := d.Column(name)
	if c == nil {
		return nil, d.Errorf("column %s: %w; the columns are %s", name, errNoColumn, d.ListColumns())
	}
	cells := make([]string, d.Rows)
	for i := range cells {
		cells[i] = c.Spelling(i)
	}
	return cells, nil
}

// Records returns the given rows as text, under a header: an array's numbers, and
// then every column but that of the weights.
func (d *Dataset) Records(indices []int) (header []string, records [][]string, err error) {
	width := 0
	if d.Array != nil {
		width = d.Array.Width()
	}
	if width > MaxDenseColumns {
		return nil, nil, d.Errorf("%d features are too many for a table, which has at most %d columns",
			width, MaxDenseColumns)
	}
	columns := d.recordColumns()
	for j := range width {
		header = append(header, strconv.Itoa(j+d.FirstIndex))
	}
	for _, c := range columns {
		if c.Unnamed {
			header = append(header, "")
		} else {
			header = append(header, c.Title())
		}
	}

	var buffer []float64
	for _, i := range indices {
		if i < 0 || i >= d.Rows {
			return nil, nil, d.Errorf("no row has the index %d", i)
		}
		record := slices.Repeat([]string{"0"}, width)
		if d.Array != nil {
			for j, x := range d.Array.Row(i, &buffer).All() {
				record[j] = cell.Number(x).String()
			}
		}
		for _, c := range columns {
			record = append(record, c.PortableSpelling(i))
		}
		records = append(records, record)
	}
	return header, records, nil
}

// recordColumns returns the columns that a record has after an array's numbers.
func (d *Dataset) recordColumns() []*table.Column {
	columns := slices.DeleteFunc(slices.Clone(d.Columns), func(c *table.Column) bool { return c == d.Weight })
	if d.Target != nil && !slices.Contains(columns, d.Target) {
		columns = append(columns, d.Target)
	}
	return columns
}

// QuotedCells says which cells of row i's record need quotes in delimited text, because
// they are texts such as NA, 007 and 2.10, which would be read as missing or as numbers.
func (d *Dataset) QuotedCells(i int) []bool {
	var quoted []bool
	if d.Array != nil {
		quoted = make([]bool, d.Array.Width())
	}
	for _, c := range d.recordColumns() {
		row := c.Store.Row(i)
		text := row.Value(c.Index).Text()
		isMisread := text != "" && cell.Parse(text).Text() == ""
		quoted = append(quoted, isMisread || row.IsQuotedNumber(c.Index))
	}
	return quoted
}
