package parquet

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/format/unpack"
)

func damaged(cause error) error {
	return fmt.Errorf("the Parquet file is damaged or cut short: %w", cause)
}

// open opens a file, and checks the sizes that it declares, since the library
// allocates whatever they say.
func open(source *io.SectionReader) (*parquet.File, error) {
	var end [8]byte // the length of the index, and the magic word
	_, err := source.ReadAt(end[:], source.Size()-8)
	if err != nil || string(end[4:]) != "PAR1" || int64(binary.LittleEndian.Uint32(end[:])) > source.Size() {
		return nil, damaged(errors.New("it does not end in its index"))
	}
	file, err := parquet.OpenFile(source, source.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damaged(err)
	}
	left := unpack.Limit(source.Size())
	for _, group := range file.Metadata().RowGroups {
		for _, chunk := range group.Columns {
			unpacked, err := measurePages(source, &chunk.MetaData, left)
			if err != nil {
				return nil, damaged(err)
			}
			left -= unpacked
			if left < 0 {
				return nil, diag.Errorf("%d compressed bytes expand past the limit", source.Size()).
					Advise("save the data without compression")
			}
		}
	}
	return file, nil
}

// measurePages returns the bytes that a column chunk's pages unpack to. It stops past the limit.
func measurePages(source *io.SectionReader, chunk *format.ColumnMetaData, limit int64) (unpacked int64, err error) {
	start := chunk.DataPageOffset
	if chunk.DictionaryPageOffset > 0 {
		start = chunk.DictionaryPageOffset
	}
	if start < 0 || chunk.TotalCompressedSize < 0 || chunk.TotalCompressedSize > source.Size()-start {
		return 0, errors.New("a column lies outside the file")
	}
	pages := bufio.NewReader(io.NewSectionReader(source, start, chunk.TotalCompressedSize))
	decoder := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(pages))
	var body bytes.Buffer
	for {
		if _, err := pages.Peek(1); errors.Is(err, io.EOF) {
			return unpacked, nil
		}
		var h format.PageHeader
		if err := decoder.Decode(&h); err != nil {
			return 0, err
		}
		if h.UncompressedPageSize < 0 || h.CompressedPageSize < 0 {
			return 0, errors.New("a page has a negative size")
		}
		unpacked += int64(h.UncompressedPageSize)
		if unpacked > limit {
			return unpacked, nil
		}
		body.Reset()
		if _, err := io.CopyN(&body, pages, int64(h.CompressedPageSize)); err != nil {
			return 0, errors.New("a page is larger than its column")
		}
		if chunk.Codec == format.Lz4Raw && !isLZ4(body.Bytes(), &h) {
			return 0, errors.New("a page cannot be decompressed")
		}
	}
}

// isLZ4 reports whether a page decompresses within its declared size. The library
// takes any failure for a lack of room, and doubles its buffer without end.
func isLZ4(page []byte, h *format.PageHeader) bool {
	if v2 := h.DataPageHeaderV2.V; h.DataPageHeaderV2.Valid {
		if v2.IsCompressed.Valid && !v2.IsCompressed.V {
			return true
		}
		page = page[v2.RepetitionLevelsByteLength+v2.DefinitionLevelsByteLength:] // which are never compressed
	}
	_, err := lz4.UncompressBlock(page, make([]byte, h.UncompressedPageSize))
	return err == nil
}
