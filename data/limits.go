package data

import "math"

// The limits are listed in docs/data.md.
const (
	// maxLine is the most bytes in a line of text, or in a row with quoted line breaks.
	maxLine = 64 << 20
	// maxDenseColumns is the most columns in a table or a dense array.
	maxDenseColumns = 1 << 20
	// maxColumns keeps every sparse index within an int32.
	maxColumns = math.MaxInt32
	// maxClasses is the most classes that a target may have.
	maxClasses = 1000
)
