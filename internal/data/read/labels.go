package read

import (
	"os"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/data/table"
	"github.com/kernwright/kernwright/internal/seq"
)

// A labelList is the target of a whole file, where that comes from elsewhere.
type labelList struct {
	column *table.Column // nil if there is none
	// doubtfulHeader is a word above labels that are words too. It is a header or
	// a label, which only the number of rows can tell.
	doubtfulHeader string
	// headless is set for lines of text with no header that could be told.
	headless bool
}

// readLabelFile reads the file that the options name for the labels, if they do.
func (r *reader) readLabelFile() error {
	if r.options.Labels == "" {
		return nil
	}
	f, err := os.Open(r.options.Labels)
	if err != nil {
		return err
	}
	defer f.Close()
	inner := newReader(r.options.Labels, Options{
		NotMissing: r.options.NotMissing,
		Encoding:   r.options.Encoding,
		Dialect:    r.options.Dialect,
		Threads:    r.options.Threads,
	})
	inner.isLabelFile = true
	d, err := inner.all(func() error { return inner.readAnyFormat(f) })
	if err != nil {
		return err
	}
	return r.setLabels(d)
}

// setLabels takes the target from a dataset of one column, which may follow an index.
func (r *reader) setLabels(d *dataset.Dataset) error {
	r.shared.TargetGiven = true
	switch {
	case len(d.Columns) == 1, len(d.Columns) == 2 && d.HasIndex():
		c := d.Columns[len(d.Columns)-1]
		r.labels = labelList{column: c, headless: d.Places.AreLines && !d.HasHeader}
		if len(d.Columns) == 1 && d.HeaderLine > 0 && c.CountTypes().Textual() {
			r.labels.doubtfulHeader = c.Name
		}
	case d.Array != nil && d.Target == nil && d.Array.Width() == 1:
		var buffer []float64
		numbers := make([]float64, d.Rows)
		for i := range numbers {
			for _, x := range d.Array.Row(i, &buffer).All() {
				numbers[i] = x
			}
		}
		r.labels = labelList{column: table.NumberColumn("", numbers)}
	default:
		return d.Errorf("labels must be a single column")
	}
	return nil
}

// attach gives a batch that follows so many rows its share of the labels.
func (l labelList) attach(d *dataset.Dataset, rowsBefore int, last bool) error {
	if l.column == nil {
		return nil
	}
	count := l.column.Len()
	end := rowsBefore + d.Rows
	wholeFile := rowsBefore == 0 && last
	first := rowsBefore // the label of the batch's first row; -1 is the header
	switch {
	case wholeFile && end == count+1 && l.doubtfulHeader != "":
		first = -1
	case wholeFile && end == count-1 && l.headless && l.column.Spelling(0) == "0":
		first = 1
		d.Notes.Add(diag.Notef("the first line of the labels, 0, is taken for the header that pandas writes").
			At(d.FilePlace()))
	case count < end || last && count > end:
		return d.Errorf("%d rows have been read, but there are %d labels", end, count)
	}
	store := &table.Store{Missing: cell.MissingValues(d.Missing)}
	if first < 0 {
		store.AddColumns([]*table.Column{table.LabelColumn([]string{l.doubtfulHeader})})
	}
	share := *l.column
	share.Store = l.column.Store.Select(seq.Range(max(first, 0), first+d.Rows))
	store.AddColumns([]*table.Column{&share})
	d.Target = &table.Column{Name: "label", Use: table.Labels | l.column.Use&table.Guessed, Store: store}
	return nil
}
