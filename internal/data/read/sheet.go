package read

import (
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/sniff"
	"github.com/kernwright/kernwright/internal/format/tabular"
)

// addToSample holds back one of a sheet's first rows.
func (c *consumer) addToSample(line int, cells []tabular.Cell) error {
	record := sniff.Record{Line: line}
	for _, typed := range cells {
		record.Fields = append(record.Fields, cell.Clean(valueOf(typed).String()))
	}
	if record.Filled() > 0 {
		c.sample = append(c.sample, record)
		c.held = append(c.held, slices.Clone(cells[:record.Filled()]))
	}
	if len(c.sample) < sniff.SampleRecords {
		return nil
	}
	return c.endSample()
}

// endSample finds the table in any rows that were held back, and takes in those that hold data.
func (c *consumer) endSample() error {
	records, held := c.sample, c.held
	c.sample, c.held = nil, nil
	if len(records) == 0 {
		return nil
	}
	c.margin = crop(records)
	hints := sniff.Hints{Notation: cell.Plain()}
	if len(held) > 1 && areNumeralsOverNumbers(held[0][c.margin:], held[1][c.margin:]) {
		hints.Header = new(true)
	}
	layout, err := c.reader.findLayout(records, hints)
	if err != nil {
		return err
	}
	for _, column := range c.reader.shared.Columns {
		column.Epoch = c.epoch
	}
	for i := len(records) - len(layout.Data); i < len(records); i++ {
		if err := c.addRow(records[i].Line, held[i][c.margin:]); err != nil {
			return err
		}
	}
	return nil
}

// areNumeralsOverNumbers reports whether only the cells' types tell a row of names from the data below.
func areNumeralsOverNumbers(upper, lower []tabular.Cell) bool {
	isOther := func(c tabular.Cell) bool { return c.IsNumber() || !cell.Parse(c.Text).IsNumber() }
	return len(upper) >= len(lower) && !slices.ContainsFunc(upper, isOther) &&
		slices.ContainsFunc(lower, tabular.Cell.IsNumber)
}

// crop pads the records to one width, and cuts off and counts the empty columns on their left.
func crop(records []sniff.Record) (margin int) {
	width := 0
	margin = math.MaxInt
	for _, r := range records {
		width = max(width, len(r.Fields))
		margin = min(margin, slices.IndexFunc(r.Fields, func(field string) bool { return field != "" }))
	}
	for i, r := range records {
		padding := make([]string, width-len(r.Fields))
		records[i].Fields = slices.Concat(r.Fields, padding)[margin:]
	}
	return margin
}
