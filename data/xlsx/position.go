package xlsx

import (
	"fmt"
	"strconv"
	"strings"
)

// The size of a sheet.
const (
	maxRows    = 1 << 20
	maxColumns = 1 << 14
)

const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// A position is a cell's, counted from 1.
type position struct{ row, column int }

// parsePosition reads a reference such as AB12.
func parsePosition(reference string) (position, error) {
	var at position
	digits := strings.TrimLeft(reference, letters)
	for _, letter := range strings.TrimSuffix(reference, digits) {
		at.column = min(at.column*len(letters)+int(letter-'A')+1, maxColumns+1)
	}
	at.row, _ = strconv.Atoi(digits) // out of range on an error
	if !at.isOnSheet() {
		return at, fmt.Errorf("a sheet has no cell %.40q", reference)
	}
	return at, nil
}

func (p position) isOnSheet() bool {
	return p.row >= 1 && p.row <= maxRows && p.column >= 1 && p.column <= maxColumns
}

func (p position) isAfter(other position) bool {
	return p.row > other.row || p.row == other.row && p.column > other.column
}

// String returns a reference such as AB12.
func (p position) String() string {
	reference := strconv.Itoa(p.row)
	for n := p.column; n > 0; n = (n - 1) / len(letters) {
		reference = string(letters[(n-1)%len(letters)]) + reference
	}
	return reference
}
