package table

import (
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/format/decimal"
	"github.com/kernwright/kernwright/internal/number"
)

// MaxClasses is the most classes that a target may have.
const MaxClasses = 1000

// labelSpellings is how many spellings a column of labels keeps in a block: enough
// for every class, and few enough that a regression's target costs little.
const labelSpellings = MaxClasses + 1

// A Writer fills a block, row by row. The caller sets each cell of a row, and then ends it.
type Writer struct {
	block    Block
	payloads map[string]int // of the texts so far
	// spellingsLeft is, for each column, how many more of its numbers may be kept as written.
	spellingsLeft []int
}

// NewWriter returns a writer with room for so many rows of the columns.
func NewWriter(columns []*Column, rows int) *Writer {
	w := &Writer{
		block:         Block{stride: rows, cells: make([]float64, rows*len(columns))},
		payloads:      map[string]int{},
		spellingsLeft: make([]int, len(columns)),
	}
	for j, c := range columns {
		if c.Is(Kept) {
			w.spellingsLeft[j] = rows
		} else if c.Is(Labels) {
			w.spellingsLeft[j] = labelSpellings
		}
	}
	return w
}

// Rows returns the number of rows that have been ended.
func (w *Writer) Rows() int { return w.block.rows }

// Full reports whether there is no room for another row.
func (w *Writer) Full() bool { return w.block.rows == w.block.stride }

// EndRow moves on to the next row. Without it, the row is written over.
func (w *Writer) EndRow() { w.block.rows++ }

// Block returns the rows that have been ended.
func (w *Writer) Block() Block { return w.block }

// WantsSpelling reports whether the numbers of column j should come as text, to be kept as written.
func (w *Writer) WantsSpelling(j int) bool { return w.spellingsLeft[j] > 0 }

// SetNumber sets column j to a finite number.
func (w *Writer) SetNumber(j int, x float64) { w.block.cells[j*w.block.stride+w.block.rows] = x }

// SetValue sets column j to a cell of a source with types: every source but
// delimited and LIBSVM text comes through here. A text is parsed as theirs are. A
// number that is not finite becomes its text, which is an error if the column is used.
func (w *Writer) SetValue(j int, v cell.Value) {
	if v.IsNumber() && number.Finite(v.Number()) {
		w.SetNumber(j, v.Number())
		return
	}
	SetText(w, j, v.String(), cell.Plain())
}

// SetText sets column j to what a field means in the given notation.
func SetText[S string | []byte](w *Writer, j int, field S, notation cell.Notation) {
	if x, ok := decimal.Parse(field, notation.Point); ok && !needsSpelling(w, j, x, field) {
		w.SetNumber(j, x)
		return
	}
	if payload, seen := w.payloads[string(field)]; seen || len(field) == 0 {
		w.SetNumber(j, nanWith(payload))
		return
	}
	w.setNewText(j, string(field), notation)
}

// needsSpelling is false, in a long column, for a number that would be written the same way anyway.
func needsSpelling[S string | []byte](w *Writer, j int, x float64, field S) bool {
	if w.spellingsLeft[j] > labelSpellings {
		return cell.Number(x).String() != string(field)
	}
	return w.WantsSpelling(j)
}

func (w *Writer) setNewText(j int, field string, notation cell.Notation) {
	spelling := cell.Clean(field)
	value := notation.Parse(spelling)
	if value.IsNumber() && !w.WantsSpelling(j) {
		w.SetNumber(j, value.Number())
		return
	}
	w.block.texts = append(w.block.texts, text{spelling: spelling, value: value})
	payload := len(w.block.texts)
	w.payloads[field] = payload
	w.spellingsLeft[j]--
	w.SetNumber(j, nanWith(payload))
}
