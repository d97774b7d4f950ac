package data

// A labelFile is the target of a whole file, where it comes from elsewhere.
type labelFile struct {
	cells *book // nil if there is none
	// first is a word above labels that are words too. It is a header or a
	// label, which only the number of rows can tell.
	first string
	// text is set for lines of text with no header that could be told.
	text bool
}

func (r *reader) readLabels() error {
	if r.options.Labels == "" {
		return nil
	}
	d, err := ReadFile(r.options.Labels, ReadOptions{Threads: r.options.Threads})
	if err != nil || d.options.Delimiter == ' ' { // labels may have spaces in them
		if whole, again := ReadFile(r.options.Labels, ReadOptions{Threads: r.options.Threads, Delimiter: ','}); again == nil {
			d, err = whole, nil
		}
	}
	if err != nil {
		return err
	}
	return r.setLabels(d)
}

// setLabels takes the target from a dataset of one column, which may follow an index.
func (r *reader) setLabels(d *Dataset) error {
	r.targetGiven = true
	if n := len(d.columns); n == 1 || n == 2 && d.hasIndex() {
		c := d.columns[n-1]
		r.labels.cells = labelColumn(d.rows, func(i int) string { return c.book.spelling(i, c.index) }).book
		r.labels.text = d.places.lines && !d.header
		if n == 1 && d.headerLine > 0 && takeCensus(c.all()).textual() {
			r.labels.first = c.name
		}
		return nil
	}
	if d.array != nil && d.target == nil {
		if _, width := d.array.Dims(); width == 1 {
			var buffer []float64
			r.labels.cells = labelColumn(d.rows, func(i int) string { return Number(d.array.view(i, &buffer).Values[0]).String() }).book
			return nil
		}
	}
	return d.errorf("labels must be a single column")
}

func labelColumn(rows int, label func(i int) string) *column {
	return newColumn("label", labels, rows, func(w *pageWriter, i int) { setText(w, 0, label(i), plainNotation) })
}

// attachLabels gives a batch its part of the labels.
func (r *reader) attachLabels(d *Dataset, last bool) error {
	cells := r.labels.cells
	if cells == nil {
		return nil
	}
	count, end, offset := cells.ends.Total(), r.done+d.rows, r.done
	if r.labels.first != "" && r.done == 0 && last && end == count+1 {
		count, offset = end, -1
	}
	if r.done == 0 && last && end == count-1 && cells.spelling(0, 0) == "0" && r.labels.text {
		count, offset = end, 1
		d.note("the first line of the labels, 0, is taken for the header that pandas writes")
	}
	if count < end || last && count > end {
		return r.errorf("%d rows have been read, but there are %d labels", end, count)
	}
	d.target = labelColumn(d.rows, func(i int) string {
		if offset+i < 0 {
			return r.labels.first
		}
		return cells.spelling(offset+i, 0)
	})
	d.target.book.missing = r.options.missing()
	return nil
}
