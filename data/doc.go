// Package data reads data files, and turns their raw columns into the rows of
// numbers that a kernel sees.
//
// A [Dataset] holds what a file says. An [Encoding], fitted to the training
// rows and stored in the model, turns any Dataset with the same columns into a
// [Matrix].
//
// An error about a file's contents is a *diag.Error, whose place has the file,
// the line or row, and for a bad cell the column.
//
// To read Parquet and Excel files too, import their readers:
//
//	import _ "github.com/kernwright/kernwright/data/parquet"
//	import _ "github.com/kernwright/kernwright/data/xlsx"
package data
