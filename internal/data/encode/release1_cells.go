package encode

import (
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/data/table"
)

// These give the first release's models the cells that it read.

func (e *Encoding) isRelease1Table() bool { return !e.rules.Exact && e.rules.Array == nil }

// withMarksMissing returns a table in which a mark such as NA is missing, even as a quoted or typed text.
func withMarksMissing(d *dataset.Dataset) *dataset.Dataset {
	return d.WithStores(func(old *table.Store) *table.Store {
		marked := *old
		marked.Missing = append(cell.MissingValues(cell.UsualMissingMarks()), old.Missing...)
		return &marked
	})
}

// bytesAsText returns the bytes of a UUID or of a hexadecimal cell, read as UTF-8 or else as Windows-1252.
func bytesAsText(v cell.Value) (text cell.Value, ok bool) {
	const uuidLength, uuidHyphens = 36, 4
	digits, isBytes := strings.CutPrefix(v.Text(), `\x`)
	isUUID := len(digits) == uuidLength && strings.Count(digits, "-") == uuidHyphens
	if !isBytes && !isUUID {
		return v, false
	}
	raw, err := hex.DecodeString(strings.ReplaceAll(digits, "-", ""))
	if err == nil && !utf8.Valid(raw) {
		raw, err = charmap.Windows1252.NewDecoder().Bytes(raw)
	}
	return cell.Text(string(raw)), err == nil
}
