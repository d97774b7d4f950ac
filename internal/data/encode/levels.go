package encode

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kernwright/kernwright/internal/data/cell"
)

// A levelIndex finds the category of a cell.
type levelIndex struct {
	written cell.Index
	// folded has the levels in small letters, with ambiguous for what several become.
	// It is nil in a version 1 model, to which letter case always counts.
	folded map[string]int
}

const ambiguous = -1

func newLevelIndex(levels []string, exact bool) levelIndex {
	if !exact {
		return levelIndex{written: cell.NewLooseIndex(levels)}
	}
	ix := levelIndex{written: cell.NewIndex(levels), folded: make(map[string]int, len(levels))}
	for k, level := range levels {
		key := string(appendFolded(nil, level))
		if _, taken := ix.folded[key]; taken {
			k = ambiguous
		}
		ix.folded[key] = k
	}
	return ix
}

// find returns the level that is written as v is, or else the only one that differs just in letter case.
func (ix levelIndex) find(v cell.Value) (level int, found bool) {
	level, found = ix.written.Find(v)
	if found || cell.IsUsualMissingMark(v.Text()) {
		return level, found
	}
	if ix.folded == nil {
		if text, isBytes := bytesAsText(v); isBytes {
			return ix.written.Find(text)
		}
	}
	var buffer [256]byte // on the stack
	level, found = ix.folded[string(appendFolded(buffer[:0], v.Text()))]
	return level, found && level != ambiguous
}

func appendFolded(dst []byte, s string) []byte {
	for _, r := range s {
		dst = utf8.AppendRune(dst, unicode.ToLower(r))
	}
	return dst
}

// spellings maps texts that find knows to their levels. Of the letter cases, it has the usual ones.
func (ix levelIndex) spellings() map[string]int {
	spellings := ix.written.Spellings()
	for lower := range ix.folded {
		_, initial := utf8.DecodeRuneInString(lower)
		capitalised := strings.ToUpper(lower[:initial]) + lower[initial:]
		for _, spelling := range []string{lower, capitalised, strings.ToUpper(lower)} {
			if level, found := ix.find(cell.Text(spelling)); found {
				spellings[spelling] = level
			}
		}
	}
	return spellings
}
