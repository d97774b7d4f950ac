package data

import (
	"iter"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/seq"
)

// A page holds a run of a table's rows, column by column. A cell is a float64.
// NaN stands for a cell that is not a plain number: its payload is 0 if the cell
// is missing, or else 1 + an index into texts.
type page struct {
	rows, stride int
	cells        []float64
	texts        []text
}

// A text is a cell as it was written, and what that means.
type text struct {
	raw   string
	value Value
}

const (
	quietNaN = 0x7ff8 << 48
	// pageCells is the size of a page where nothing else sets it.
	pageCells = 1 << 17
)

func box(code int) float64 { return math.Float64frombits(quietNaN | uint64(code)) }

// text returns the text of a cell that is not a plain number.
func (p *page) text(cell float64) text {
	if code := math.Float64bits(cell) &^ quietNaN; code > 0 {
		return p.texts[code-1]
	}
	return text{}
}

// A pageWriter fills a page, row by row.
type pageWriter struct {
	page
	codes map[string]int
	// spellings is, for each column, how many more of its numbers may be kept as written.
	spellings []int
}

func newPageWriter(columns []*column, rows int) *pageWriter {
	w := &pageWriter{page: page{stride: rows, cells: make([]float64, rows*len(columns))}, codes: map[string]int{}}
	w.spellings = make([]int, len(columns))
	for j, c := range columns {
		if c.use&kept != 0 {
			w.spellings[j] = rows
		} else if c.use&labels != 0 {
			w.spellings[j] = maxClasses + 1
		}
	}
	return w
}

func (w *pageWriter) full() bool { return w.rows == w.stride }

// setNumber sets column j of the current row to a finite number.
func (w *pageWriter) setNumber(j int, x float64) { w.cells[j*w.stride+w.rows] = x }

// setText sets column j of the current row to what raw means in the given notation.
func setText[S string | []byte](w *pageWriter, j int, raw S, n notation) {
	if x, ok := parseNumber(raw, n.point); ok && (w.spellings[j] <= 0 || w.spellings[j] > maxClasses+1 && isUsual(x, raw)) {
		w.setNumber(j, x)
		return
	}
	code, seen := w.codes[string(raw)]
	if !seen && len(raw) > 0 {
		key := string(raw)
		t := text{raw: clean(key)}
		if t.value = n.cell(t.raw); t.value.isNumber && w.spellings[j] <= 0 {
			w.setNumber(j, t.value.number)
			return
		}
		w.texts, code = append(w.texts, t), len(w.texts)+1
		w.codes[key] = code
		w.spellings[j]--
	}
	w.setNumber(j, box(code))
}

// isUsual reports whether x would be written as raw anyway, so that a long
// column need not keep that spelling.
func isUsual[S string | []byte](x float64, raw S) bool { return Number(x).String() == string(raw) }

// A book is a list of pages.
type book struct {
	pages []page
	ends  seq.Ends
	// missing lists the values that the user says stand for a missing cell.
	missing []Value
}

func (b *book) add(p page) {
	b.pages = append(b.pages, p)
	b.ends.Add(p.rows)
}

func (b *book) value(p *page, cell float64) Value {
	v := Number(cell)
	if math.IsNaN(cell) {
		v = p.text(cell).value
	}
	if b.missing != nil && slices.Contains(b.missing, v) {
		return Value{}
	}
	return v
}

// column yields each row and its value in column j.
func (b *book) column(j int) iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		for i := range b.pages {
			p := &b.pages[i]
			for row, cell := range p.cells[j*p.stride:][:p.rows] {
				if !yield(b.ends[i]-p.rows+row, b.value(p, cell)) {
					return
				}
			}
		}
	}
}

// spelling returns a cell as it was written, where that was kept.
func (b *book) spelling(row, j int) string {
	i, row := b.ends.Find(row)
	p := &b.pages[i]
	if cell := p.cells[j*p.stride+row]; !math.IsNaN(cell) {
		return Number(cell).String()
	}
	return p.text(p.cells[j*p.stride+row]).raw
}

// pick returns a book of the given rows, which must rise.
func (b *book) pick(rows []int) *book {
	picked := &book{missing: b.missing}
	for i, p := range b.pages {
		n, _ := slices.BinarySearch(rows, b.ends[i])
		if n == 0 {
			continue
		}
		cells := make([]float64, 0, n*len(p.cells)/p.stride)
		for column := range slices.Chunk(p.cells, p.stride) {
			for _, row := range rows[:n] {
				cells = append(cells, column[row-(b.ends[i]-p.rows)])
			}
		}
		picked.add(page{n, n, cells, p.texts})
		rows = rows[n:]
	}
	return picked
}
