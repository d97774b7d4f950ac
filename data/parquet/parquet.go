// Package parquet lets package data read Parquet files. Import it for that effect:
//
//	import _ "github.com/kernwright/kernwright/data/parquet"
package parquet

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/kernwright/kernwright/internal/npy"
	"github.com/kernwright/kernwright/internal/tabular"
)

func init() { tabular.Parquet = read }

func read(source *io.SectionReader, _ string, sink tabular.Sink) error {
	if err := checkFooter(source); err != nil {
		return err
	}
	file, err := parquet.OpenFile(source, source.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return fmt.Errorf("the Parquet file is damaged: %w", err)
	}
	var unpacked float64
	for _, group := range file.Metadata().RowGroups {
		unpacked += float64(group.TotalByteSize)
	}
	if unpacked > float64(tabular.MaxUnpacked(source.Size())) {
		return fmt.Errorf("%d compressed bytes expand to %.0f, which is past the limit; save the data without compression", source.Size(), unpacked)
	}

	columns := leaves(file.Root())
	names := make([]string, len(columns))
	for j, c := range columns {
		if names[j] = strings.Join(c.Path(), "."); c.MaxRepetitionLevel() > 0 {
			names[j] = strings.TrimSuffix(strings.TrimSuffix(names[j], ".list.element"), ".list.item")
		}
	}
	wanted, err := sink.Columns(names)
	if err != nil {
		return err
	}
	// The library's own types leave out float16, so that comes from the schema.
	declared := slices.DeleteFunc(slices.Clone(file.Metadata().Schema), func(e format.SchemaElement) bool { return !e.Type.Valid })
	converters := make([]converter, len(columns))
	for j, c := range columns {
		if wanted[j] && c.MaxRepetitionLevel() > 0 {
			return fmt.Errorf("column %q holds lists; spread them over columns, or pass --ignore %[1]s", names[j])
		} else if wanted[j] {
			converters[j] = converterFor(c.Type(), declared[j].LogicalType.Value)
		}
	}
	for _, group := range file.RowGroups() {
		if err := readGroup(group, converters, sink); err != nil {
			return err
		}
	}
	return nil
}

// checkFooter makes sure that the index's declared length, which gets allocated, is within the file.
func checkFooter(source *io.SectionReader) error {
	var end [8]byte
	_, err := source.ReadAt(end[:], source.Size()-8)
	if err != nil || string(end[4:]) != "PAR1" || int64(binary.LittleEndian.Uint32(end[:])) > source.Size() {
		return errors.New("the Parquet file is cut short or damaged: it does not end in its index")
	}
	return nil
}

func leaves(c *parquet.Column) (found []*parquet.Column) {
	if c.Leaf() {
		return []*parquet.Column{c}
	}
	for _, child := range c.Columns() {
		found = append(found, leaves(child)...)
	}
	return found
}

func readGroup(group parquet.RowGroup, converters []converter, sink tabular.Sink) error {
	rows := group.Rows()
	defer rows.Close()
	buffer, cells := make([]parquet.Row, 1+1<<14/len(converters)), make([]tabular.Cell, len(converters))
	for left := group.NumRows(); left > 0; {
		n, err := rows.ReadRows(buffer)
		if left -= int64(n); err != nil && (left != 0 || !errors.Is(err, io.EOF)) || n == 0 {
			return fmt.Errorf("the Parquet file is damaged: %w", cmp.Or(err, io.ErrNoProgress))
		}
		for _, row := range buffer[:n] {
			clear(cells)
			for _, v := range row {
				if convert := converters[v.Column()]; convert != nil && !v.IsNull() {
					cells[v.Column()] = convert(v)
				}
			}
			if err := sink.Row(0, cells); err != nil {
				return err
			}
		}
	}
	return nil
}

// A converter turns a value into the cell that a CSV file of the table would have.
type converter func(parquet.Value) tabular.Cell

func converterFor(t parquet.Type, logical format.LogicalTypeValue) converter {
	if l := t.LogicalType(); logical == nil && l != nil { // an older file has only converted types
		logical = l.Value
	}
	switch l := logical.(type) {
	case *format.DateType:
		return func(v parquet.Value) tabular.Cell { return instant(int64(v.Int32())*secondsInDay, 0) }
	case *format.TimestampType:
		unit := l.Unit.Value.Duration()
		perSecond := int64(time.Second / unit)
		return func(v parquet.Value) tabular.Cell {
			return instant(v.Int64()/perSecond, v.Int64()%perSecond*int64(unit))
		}
	case *format.DecimalType:
		return func(v parquet.Value) tabular.Cell {
			return tabular.Cell{Text: fmt.Sprintf("%ve%d", unscaled(v), -l.Scale)}
		}
	case *format.Float16Type:
		return func(v parquet.Value) tabular.Cell { return number(npy.Half(binary.LittleEndian.Uint16(v.ByteArray()))) }
	case *format.IntType:
		if !l.IsSigned {
			mask := ^uint64(0) >> (64 - max(l.BitWidth, 32))
			return func(v parquet.Value) tabular.Cell { return tabular.Cell{Text: strconv.FormatUint(v.Uint64()&mask, 10)} }
		}
	}
	return plain
}

const secondsInDay = 24 * 60 * 60

func plain(v parquet.Value) tabular.Cell {
	switch v.Kind() {
	case parquet.Boolean:
		return tabular.Cell{Text: strconv.FormatBool(v.Boolean())}
	case parquet.Int32:
		return number(float64(v.Int32()))
	case parquet.Int64:
		if n := v.Int64(); n > 1<<53 || n < -1<<53 { // as text, an identifier keeps its last digits
			return tabular.Cell{Text: strconv.FormatInt(n, 10)}
		}
		return number(float64(v.Int64()))
	case parquet.Int96: // Spark's timestamp: nanoseconds, then the Julian day
		const julian1970 = 2440588
		t := v.Int96()
		return instant((int64(t[2])-julian1970)*secondsInDay, int64(t[1])<<32|int64(t[0]))
	case parquet.Float:
		return number(float64(v.Float()))
	case parquet.Double:
		return number(v.Double())
	default:
		return tabular.Cell{Text: string(v.ByteArray())}
	}
}

func number(x float64) tabular.Cell { return tabular.Cell{Number: x, IsNumber: true} }

func instant(seconds, nanoseconds int64) tabular.Cell {
	return tabular.Date(time.Unix(seconds, nanoseconds))
}

// unscaled returns a decimal's digits. As bytes, they are big-endian two's complement.
func unscaled(v parquet.Value) *big.Int {
	switch v.Kind() {
	case parquet.Int32:
		return big.NewInt(int64(v.Int32()))
	case parquet.Int64:
		return big.NewInt(v.Int64())
	}
	b := v.ByteArray()
	n := new(big.Int).SetBytes(b)
	if len(b) > 0 && b[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	return n
}
