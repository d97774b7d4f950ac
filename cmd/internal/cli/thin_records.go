package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/kernwright/kernwright/cmd/internal/interrupt"
	"github.com/kernwright/kernwright/cmd/internal/report"
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/dataops"
)

// A recordSource is a dataset that can give a few rows back as they were written.
// Keeping every cell's spelling would take much memory, so it reads its input again.
type recordSource struct {
	dataset *data.Dataset
	name    string
	options data.ReadOptions
	rewound func() io.Reader
}

// readRecordSource reads an input, which must stay open while the source is used.
func readRecordSource(ctx context.Context, in input, o data.ReadOptions) (*recordSource, error) {
	s := &recordSource{name: in.name, options: o}
	err := interrupt.Await(ctx, func() (err error) {
		s.rewound, err = in.rereadable()
		if err != nil {
			return err
		}
		s.dataset, err = data.Read(s.rewound(), s.name, o)
		return err
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// records returns the header and the given rows, which must be in rising order.
func (s *recordSource) records(ctx context.Context, rows []int) ([]string, []report.Record, error) {
	options := s.options
	options.Keep = s.dataset.Columns()
	if options.Keep == nil { // an array, which has no spellings
		return recordsOf(s.dataset, rows)
	}
	weighted, _, err := dataops.WithAddedWeights(s.dataset)
	if err != nil {
		return nil, nil, err
	}
	if s.dataset.Weights() == nil && weighted.Weights() != nil { // the new weights replace them
		options.WeightColumn = options.Keep[len(options.Keep)-1]
	}
	var records []report.Record
	first := 0 // the batch's first row
	for batch, err := range data.Batches(s.rewound(), s.name, options) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, nil, err
		}
		var inBatch []int
		for len(rows) > 0 && rows[0] < first+batch.Len() {
			inBatch = append(inBatch, rows[0]-first)
			rows = rows[1:]
		}
		header, found, err := recordsOf(batch, inBatch)
		if err != nil {
			return nil, nil, err
		}
		records = append(records, found...)
		if len(rows) == 0 {
			return header, records, nil
		}
		first += batch.Len()
	}
	return nil, nil, fmt.Errorf("%s: the file changed while it was read", s.name)
}

func recordsOf(d *data.Dataset, rows []int) (header []string, records []report.Record, err error) {
	header, cells, err := d.Records(rows)
	for at := range cells {
		records = append(records, report.Record{Cells: cells[at], Quoted: dataops.QuotedCells(d, rows[at])})
	}
	return header, records, err
}
