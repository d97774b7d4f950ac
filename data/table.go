package data

import (
	"encoding/csv"
	"errors"
	"io"
)

// readTable reads delimited text.
func (d *Dataset) readTable(in input, options ReadOptions) error {
	t, sample := guessDialect(in)
	next := t.records(in)
	if len(sample) == 0 {
		if _, _, err := next(); err != nil {
			return d.tableError(err)
		}
		return d.errorf("the first line is too long to be a table's")
	}
	l := guessLayout(t, sample, options.Header)
	first := sample[l.titles]
	for _, guess := range l.guesses(first, options.Header != nil) {
		d.note("%s", guess)
	}
	if err := d.setColumns(l.names(first), options); err != nil {
		return err
	}
	skip := l.titles
	if d.header = l.header; l.header {
		skip++
	}
	for ; ; skip-- {
		fields, line, err := next()
		switch {
		case err != nil:
			return d.tableError(err)
		case skip > 0:
			d.headerLine = line
			continue
		case len(fields) < l.width || filled(fields) > l.width || len(fields) > l.fields:
			return d.errorOnLine(line, "the row has %d cells, but the table has %d columns", len(fields), l.width)
		}
		for j, c := range d.columns {
			c.add(t.cell(fields[j]), fields[j])
		}
		d.lines = append(d.lines, int32(line))
		d.rows++
	}
}

// tableError places the error that ended a table. The end of the file is none.
func (d *Dataset) tableError(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	if parse, ok := errors.AsType[*csv.ParseError](err); ok {
		return d.errorOnLine(parse.StartLine, `%w; put the cell in quotes, and write each " inside it twice`, parse.Err)
	}
	return d.errorf("%w", explain(err))
}
