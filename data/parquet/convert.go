package parquet

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/kernwright/kernwright/internal/format/npy"
	"github.com/kernwright/kernwright/internal/format/tabular"
)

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
			return tabular.Decimal(fmt.Sprintf("%ve%d", unscaled(v), -l.Scale))
		}
	case *format.Float16Type:
		return func(v parquet.Value) tabular.Cell {
			return tabular.Number(npy.Half(binary.LittleEndian.Uint16(v.ByteArray())))
		}
	case *format.IntType:
		if !l.IsSigned {
			mask := ^uint64(0) >> (64 - max(l.BitWidth, 32))
			return func(v parquet.Value) tabular.Cell { return tabular.Unsigned(v.Uint64() & mask) }
		}
	}
	return plain
}

const secondsInDay = tabular.SecondsInDay

func plain(v parquet.Value) tabular.Cell {
	switch v.Kind() {
	case parquet.Boolean:
		return tabular.Boolean(v.Boolean())
	case parquet.Int32:
		return tabular.Number(float64(v.Int32()))
	case parquet.Int64:
		return tabular.Integer(v.Int64())
	case parquet.Int96: // Spark's timestamp: nanoseconds, then the Julian day
		const julian1970 = 2440588
		t := v.Int96()
		return instant((int64(t[2])-julian1970)*secondsInDay, int64(t[1])<<32|int64(t[0]))
	case parquet.Float:
		return tabular.Float32(v.Float())
	case parquet.Double:
		return tabular.Number(v.Double())
	default:
		return tabular.Text(string(v.ByteArray()))
	}
}

func instant(seconds, nanoseconds int64) tabular.Cell {
	return tabular.Instant(time.Unix(seconds, nanoseconds))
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
