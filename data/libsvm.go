package data

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
)

// libsvmLine matches the start of a line with an index:value pair, after a label or not.
var libsvmLine = regexp.MustCompile(`^([-+.,\d]\S*\s+(-?\d+|qid):[^\s:,]*(,\d+)?|([^\s,;]+\s+)?(\d+|qid):[^\s:,;]+)(\s|$)`)

// isLIBSVM reports whether the first line that holds more than a label is LIBSVM's.
func isLIBSVM(head []byte) bool {
	for line := range bytes.Lines(head) {
		line = uncommented(line)
		if _, label := parseNumber(line); len(line) > 0 && !label {
			return libsvmLine.Match(line)
		}
	}
	return false
}

func uncommented(line []byte) []byte {
	line, _, _ = bytes.Cut(line, []byte("#"))
	return bytes.TrimSpace(line)
}

// readLIBSVM reads lines of "label index:value ...".
func (d *Dataset) readLIBSVM(r io.Reader) error {
	d.kind, d.targetGiven = indexed, true
	d.target = &column{name: "label", spelling: map[float64]string{}}
	m := newMatrix(0, 0, 0, true)
	var row Row
	last := 0
	err := d.eachLine(r, func(number int, line []byte) error {
		if line = uncommented(line); len(line) == 0 {
			return nil
		}
		label, rest := nextToken(line)
		if bytes.IndexByte(label, ':') >= 0 {
			label, rest = nil, line
		} else if bytes.IndexByte(label, ',') >= 0 {
			return fmt.Errorf("label %s: a row has one label, and numbers have a decimal point", clip(string(label)))
		}
		if err := parsePairs(&row, rest); err != nil {
			return err
		}
		if len(row.Index) > 0 {
			d.firstIndex, last = min(d.firstIndex, int(row.Index[0])), max(last, int(row.Index[len(row.Index)-1]))
		}
		text := string(label)
		d.target.add(Text(text), text)
		d.lines = append(d.lines, int32(number))
		m.add(row)
		return nil
	})
	if err != nil {
		return err
	}
	if last-d.firstIndex >= maxColumns {
		return d.errorf("indices from 0 to %d make more than %d columns", last, maxColumns)
	}
	for i := range m.index {
		m.index[i] -= int32(d.firstIndex)
	}
	m.columns = last - d.firstIndex + 1
	d.rows, d.array = m.rows, m
	if !worthSparse(m.rows, m.columns, len(m.values)) {
		dense := newMatrix(m.rows, m.columns, 0, false)
		for i := range m.rows {
			dense.add(m.Row(i))
		}
		d.array = dense
	}
	return nil
}

// nextToken splits off the first run of bytes that are not white space.
func nextToken(s []byte) (token, rest []byte) {
	blank := func(b byte) bool { return b == ' ' || b == '\t' }
	from := 0
	for from < len(s) && blank(s[from]) {
		from++
	}
	to := from
	for to < len(s) && !blank(s[to]) {
		to++
	}
	return s[from:to], s[to:]
}

// parsePairs reads the index:value pairs of one line into row, sorted by index.
func parsePairs(row *Row, line []byte) error {
	row.reset()
	sorted := true
	for token, rest := nextToken(line); len(token) > 0; token, rest = nextToken(rest) {
		key, value, paired := bytes.Cut(token, []byte(":"))
		if paired && string(key) == "qid" {
			continue
		}
		if !paired || !isDigits(key) {
			return fmt.Errorf("%s is not index:value, with an index of 0 or more", clip(string(token)))
		}
		index, ok := parseNumber(key)
		if !ok || index > math.MaxInt32 {
			return fmt.Errorf("%s: the index is above %d", clip(string(token)), math.MaxInt32)
		}
		v, ok := parseNumber(value)
		if !ok {
			return fmt.Errorf("%s: the value is not a finite number with a decimal point", clip(string(token)))
		}
		sorted = sorted && (len(row.Index) == 0 || row.Index[len(row.Index)-1] < int32(index))
		row.Index, row.Values = append(row.Index, int32(index)), append(row.Values, v)
	}
	if sorted {
		return nil
	}
	return sortPairs(row)
}

func sortPairs(row *Row) error {
	type pair struct {
		index int32
		value float64
	}
	pairs := make([]pair, len(row.Index))
	for i := range pairs {
		pairs[i] = pair{row.Index[i], row.Values[i]}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(a.index, b.index) })
	for i, p := range pairs {
		if i > 0 && p.index == pairs[i-1].index {
			return fmt.Errorf(`"%d:%v": index %[1]d appears twice`, p.index, p.value)
		}
		row.Index[i], row.Values[i] = p.index, p.value
	}
	return nil
}
