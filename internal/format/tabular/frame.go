package tabular

// A Frame is a table in memory.
type Frame struct {
	// Name is what messages call it.
	Name    string
	Columns []Column
	// HasHeader is false if the columns have no names, and go by position.
	HasHeader bool
	Rows      int
	// AppendRow appends the cells of row i.
	AppendRow func(cells []Cell, i int) []Cell
}
