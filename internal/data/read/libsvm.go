package read

import (
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/data/table"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/format/libsvmfile"
	"github.com/kernwright/kernwright/internal/format/textfile"
)

func isLIBSVM(head []byte) bool {
	firstWord, ok := libsvmfile.IsRows(head)
	return ok && !cell.Text(firstWord).IsDate() // 12:30 may follow a date
}

// readLIBSVM reads lines of "label index:value ...".
func (r *reader) readLIBSVM(in input) error {
	r.setOwnLabels(dataset.Indexed, table.Labels)
	if in.whole && len(in.head) < textfile.ChunkSize { // it needs no threads, and none of their buffers
		chunk := textfile.Chunk{Text: in.head, FirstLine: 1, Lines: 1 + textfile.CountLines(in.head)}
		p, err := r.parseLIBSVM(&chunk, new(libsvmfile.Rows))
		if err != nil {
			return err
		}
		return r.emit(p)
	}
	var spare par.FreeList[libsvmfile.Rows]
	chunker := textfile.NewChunker(in.stream, 1, textfile.WholeLines)
	return r.parseChunks(chunker, func(chunk *textfile.Chunk) (part, error) {
		written := spare.Get()
		defer spare.Put(written)
		return r.parseLIBSVM(chunk, written)
	})
}

// setOwnLabels prepares for a kind of array whose format holds a label for each row.
func (r *reader) setOwnLabels(kind dataset.Kind, use table.Use) {
	r.shared.Kind = kind
	r.shared.Target = &table.Column{Name: "label", Use: use}
	r.shared.TargetGiven = true
}

// parseLIBSVM collects a chunk's rows as they are written, and then copies them to
// a matrix of the right size.
func (r *reader) parseLIBSVM(chunk *textfile.Chunk, written *libsvmfile.Rows) (part, error) {
	p := part{firstIndex: 1}
	labels := table.NewWriter([]*table.Column{r.shared.Target}, chunk.Lines)
	err := written.Parse(chunk.Text, chunk.FirstLine, func(line int, label []byte) {
		table.SetField(labels, 0, label, cell.Plain())
		p.lines.Add(labels.Rows(), line)
		labels.EndRow()
	})
	if err != nil {
		return part{}, err
	}
	p.setCells(labels)
	p.entries = written.Entries()

	lastIndex := 0
	for i := range p.rows {
		if index, _ := written.Row(i); len(index) > 0 {
			p.firstIndex = min(p.firstIndex, int(index[0]))
			lastIndex = max(lastIndex, int(index[len(index)-1]))
		}
	}
	width := lastIndex - p.firstIndex + 1
	builder := rows.NewBuilder(p.rows, width, p.entries, rows.WorthSparse(p.rows, width, p.entries))
	for i := range p.rows {
		index, values := written.Row(i)
		builder.AddShifted(rows.Row{Index: index, Values: values}, -p.firstIndex)
	}
	p.matrix = builder.Matrix()
	return p, nil
}
