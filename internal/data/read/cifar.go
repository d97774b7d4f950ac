package read

import (
	"errors"
	"fmt"
	"io"

	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/data/table"
)

// A record of CIFAR-10 is a label, and then three planes of 32 x 32 bytes.
const (
	cifarPixels  = 3 * 32 * 32
	cifarRecord  = 1 + cifarPixels
	cifarClasses = 10
)

// isCIFAR goes by the labels, and by the length unless there are many of them.
func isCIFAR(head []byte) bool {
	const manyRecords = 8
	for at := 0; at < len(head); at += cifarRecord {
		if head[at] >= cifarClasses {
			return false
		}
	}
	return len(head) > 0 && len(head)%cifarRecord == 0 || len(head) > manyRecords*cifarRecord
}

// readCIFAR reads CIFAR-10's binary batches.
func (r *reader) readCIFAR(in input) error {
	const imagesInPart = 256
	r.setOwnLabels(dataset.Pixels, table.Categorical)
	record := make([]byte, cifarRecord)
	for imagesBefore := 0; ; imagesBefore += imagesInPart {
		labels := table.NewWriter([]*table.Column{r.shared.Target}, imagesInPart)
		p := part{pixels: make([]byte, 0, imagesInPart*cifarPixels)}
		for !labels.Full() {
			err := readCIFARRecord(in.stream, record)
			if errors.Is(err, io.EOF) {
				break
			}
			if err != nil {
				image := imagesBefore + labels.Rows() + 1
				return fmt.Errorf("image %d of what looks like a CIFAR-10 batch: %w", image, err)
			}
			labels.SetNumber(0, float64(record[0]))
			labels.EndRow()
			p.pixels = append(p.pixels, record[1:]...)
		}
		p.setCells(labels)
		if err := r.emit(p); err != nil || !labels.Full() {
			return err
		}
	}
}

func readCIFARRecord(source io.Reader, record []byte) error {
	if _, err := io.ReadFull(source, record); err != nil {
		return err
	}
	if record[0] >= cifarClasses {
		return fmt.Errorf("the label is %d", record[0])
	}
	return nil
}
