package data

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/rows"
)

// libsvmLine matches the start of a line with an index:value pair, after a label or not.
var libsvmLine = newPattern(`^([-+.,\d]\S*\s+(-?\d+|qid):[^\s:,]*(,\d+)?|([^\s,;]+\s+)?(\d+|qid):[^\s:,;]+)(\s|$)`)

// isLIBSVM reports whether the first line that holds more than a label is LIBSVM's.
func isLIBSVM(head []byte) bool {
	for line := range bytes.Lines(head) {
		line = uncommented(line)
		if _, label := parseNumber(line, '.'); len(line) > 0 && !label {
			return libsvmLine().Match(line[:min(len(line), 1000)]) && !isDate(string(token(line))) // 12:30 may follow a date
		}
	}
	return false
}

func uncommented(line []byte) []byte {
	line, _, _ = bytes.Cut(line, []byte("#"))
	return bytes.TrimSpace(line)
}

// readLIBSVM reads lines of "label index:value ...".
func (r *reader) readLIBSVM(in input) error {
	r.kind, r.targetGiven, r.target = indexed, true, &column{name: "label", use: labels}
	if in.whole && len(in.head) < chunkSize { // it needs no threads, and none of their buffers
		p, err := r.parseLIBSVM(&chunk{text: in.head, line: 1, lines: 1 + bytes.Count(in.head, []byte("\n"))}, new(pairList))
		if err != nil {
			return err
		}
		return r.emit(p)
	}
	var spare par.FreeList[pairList]
	return r.parseChunks(&chunker{in: in, cut: afterLastLine, line: 1}, func(c *chunk) (piece, error) {
		pairs := spare.Get()
		defer spare.Put(pairs)
		return r.parseLIBSVM(c, pairs)
	})
}

// parseLIBSVM collects a chunk's pairs as they are written, and then copies them to a block of the right size.
func (r *reader) parseLIBSVM(c *chunk, pairs *pairList) (piece, error) {
	most := bytes.Count(c.text, []byte(":"))
	*pairs = pairList{values: slices.Grow(pairs.values[:0], most), index: slices.Grow(pairs.index[:0], most), start: append(pairs.start[:0], 0)}
	p, w := piece{firstIndex: 1}, newPageWriter([]*column{r.target}, c.lines)
	number, last := c.line-1, 0
	for line := range bytes.Lines(c.text) {
		if line, number = uncommented(line), number+1; len(line) == 0 {
			continue
		}
		label := token(line)
		if bytes.IndexByte(label, ':') >= 0 {
			label = nil
		} else if bytes.IndexByte(label, ',') >= 0 {
			return p, r.errorOnLine(number, "label %s: a row has one label, and numbers have a decimal point", clip(string(label)))
		}
		if err := pairs.addPairs(line[len(label):]); err != nil {
			return p, r.errorOnLine(number, "%w", err)
		}
		if index := pairs.row(w.rows).Index; len(index) > 0 {
			p.firstIndex, last = min(p.firstIndex, int(index[0])), max(last, int(index[len(index)-1]))
		}
		setText(w, 0, label, plainNotation)
		p.lines.add(w.rows, number)
		w.rows++
	}
	p.rows, p.page, p.entries = w.rows, w.page, len(pairs.values)
	columns := last - p.firstIndex + 1
	p.block = pairs.matrix(columns, -p.firstIndex)
	return p, nil
}

// A pairList holds sparse rows as they were written.
type pairList struct {
	rows   int
	values []float64
	index  []int32
	start  []int
}

func (b *pairList) row(i int) Row {
	from, to := b.start[i], b.start[i+1]
	return Row{Index: b.index[from:to:to], Values: b.values[from:to:to]}
}

// matrix returns a copy of the rows, with their columns moved by shift.
func (b *pairList) matrix(columns, shift int) *Matrix {
	out := rows.NewBuilder(b.rows, columns, len(b.values), rows.WorthSparse(b.rows, columns, len(b.values)))
	for i := range b.rows {
		out.AddShifted(b.row(i), shift)
	}
	return out.Matrix()
}

func isSpace(b byte) bool { return b == ' ' || b == '\t' }

// token returns s up to its first space.
func token(s []byte) []byte {
	if end := slices.IndexFunc(s, isSpace); end >= 0 {
		return s[:end]
	}
	return s
}

// addPairs appends the row of index:value pairs in s to a sparse block.
func (b *pairList) addPairs(s []byte) error {
	index, values := b.index, b.values
	previous, sorted := -1, true
	for at := 0; at < len(s); {
		if isSpace(s[at]) {
			at++
			continue
		}
		start, column := at, 0
		for ; at < len(s) && s[at]-'0' <= 9 && column <= math.MaxInt32; at++ {
			column = column*10 + int(s[at]-'0')
		}
		if at > start && at < len(s) && s[at] == ':' && column <= math.MaxInt32 {
			for at+1 < len(s) && isSpace(s[at+1]) { // as a format such as %d:%8.3f pads it
				at++
			}
			v, n := scanNumber(s[at+1:], '.')
			if at += 1 + n; n > 0 && (at == len(s) || isSpace(s[at])) {
				index, values = append(index, int32(column)), append(values, v)
				previous, sorted = column, sorted && column > previous
				continue
			}
		}
		word := token(s[start:])
		if !bytes.HasPrefix(word, []byte("qid:")) {
			return badPair(word)
		}
		at = start + len(word)
	}
	b.rows, b.index, b.values, b.start = b.rows+1, index, values, append(b.start, len(values))
	if sorted {
		return nil
	}
	row := b.row(b.rows - 1)
	sortEntries(row)
	for i := 1; i < len(row.Index); i++ {
		if row.Index[i] == row.Index[i-1] {
			return fmt.Errorf(`"%d:%v": index %[1]d appears twice`, row.Index[i], row.Values[i])
		}
	}
	return nil
}

func badPair(word []byte) error {
	key, value, paired := bytes.Cut(word, []byte(":"))
	if !paired || !isDigits(key) {
		return fmt.Errorf("%s is not index:value, with an index of 0 or more", clip(string(word)))
	}
	if _, ok := parseNumber(value, '.'); ok {
		return fmt.Errorf("%s: the index is above %d", clip(string(word)), math.MaxInt32)
	}
	return fmt.Errorf("%s: the value is not a finite number with a decimal point", clip(string(word)))
}

// sortEntries puts a sparse row's entries in order of index, in place.
func sortEntries(r Row) {
	type entry struct {
		index int32
		value float64
	}
	entries := make([]entry, len(r.Index))
	for i := range entries {
		entries[i] = entry{r.Index[i], r.Values[i]}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.index, b.index) })
	for i, e := range entries {
		r.Index[i], r.Values[i] = e.index, e.value
	}
}
