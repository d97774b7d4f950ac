package npy

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/internal/format/tabular"
)

// Text decodes one string.
func (h Header) Text(element []byte) string {
	if h.kind == 'S' {
		return string(bytes.TrimRight(element, "\x00"))
	}
	var runes []rune
	for letter := range slices.Chunk(element, runeBytes) {
		runes = append(runes, rune(h.order.Uint32(letter)))
	}
	return strings.TrimRight(string(runes), "\x00")
}

// Cells yields the elements in raw as a table's cells. A boolean is 0 or 1.
func (h Header) Cells(raw []byte) iter.Seq[tabular.Cell] {
	return func(yield func(tabular.Cell) bool) {
		isFloat64, isFloat32 := h.Type == "<f8", h.Type == "<f4"
		for ; len(raw) > 0; raw = raw[h.Size:] {
			var c tabular.Cell
			switch { // the usual types come first, for speed
			case isFloat64:
				c = tabular.Number(math.Float64frombits(binary.LittleEndian.Uint64(raw)))
			case isFloat32:
				c = tabular.Float32(math.Float32frombits(binary.LittleEndian.Uint32(raw)))
			default:
				c = h.cell(raw[:h.Size])
			}
			if !yield(c) {
				return
			}
		}
	}
}

func (h *Header) cell(element []byte) tabular.Cell {
	if h.IsText() {
		return tabular.Text(h.Text(element))
	}
	bits := h.bits(element)
	switch {
	case h.kind == 'f' && h.Size == 8:
		return tabular.Number(math.Float64frombits(bits))
	case h.IsFloat32():
		return tabular.Float32(math.Float32frombits(uint32(bits)))
	case h.kind == 'f':
		return tabular.Number(Half(uint16(bits)))
	case h.kind == 'i':
		return tabular.Integer(h.signed(bits))
	case h.kind == 'u' || h.kind == 'b':
		return tabular.Unsigned(bits)
	case int64(bits) == notATime:
		return tabular.Cell{}
	case h.kind == 'M':
		return h.tick.instant(int64(bits))
	default:
		return h.tick.duration(int64(bits))
	}
}

func (h *Header) bits(b []byte) uint64 {
	switch h.Size {
	case 2:
		return uint64(h.order.Uint16(b))
	case 4:
		return uint64(h.order.Uint32(b))
	case 8:
		return h.order.Uint64(b)
	default:
		return uint64(b[0])
	}
}

// signed extends an integer's sign.
func (h *Header) signed(bits uint64) int64 {
	unused := 64 - 8*h.Size
	return int64(bits<<unused) >> unused
}

// Number decodes the number at the start of b.
func (h Header) Number(b []byte) float64 {
	bits := h.bits(b)
	switch {
	case h.kind == 'i':
		return float64(h.signed(bits))
	case h.kind != 'f':
		return float64(bits)
	case h.Size == 8:
		return math.Float64frombits(bits)
	case h.Size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	default:
		return Half(uint16(bits))
	}
}

// AppendNumbers appends the numbers in raw. The types of a model file get loops of their own.
func (h Header) AppendNumbers(numbers []float64, raw []byte) []float64 {
	first := len(numbers)
	count := len(raw) / h.Size
	numbers = slices.Grow(numbers, count)[:first+count]
	added := numbers[first:]
	switch h.Type {
	case "<f8":
		for i := range added {
			added[i] = math.Float64frombits(binary.LittleEndian.Uint64(raw[8*i:]))
		}
	case "<f4":
		for i := range added {
			added[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:])))
		}
	case "|u1":
		for i := range added {
			added[i] = float64(raw[i])
		}
	case "<i4":
		for i := range added {
			added[i] = float64(int32(binary.LittleEndian.Uint32(raw[4*i:])))
		}
	default:
		for i := range added {
			added[i] = h.Number(raw[h.Size*i:])
		}
	}
	return numbers
}

// Half decodes a float16.
func Half(bits uint16) float64 {
	const signBit, exponentBits = 0x8000, 0x7c00
	// In float32's layout the value is 2^112 too small, subnormal or not.
	wide := uint32(bits&signBit)<<16 | uint32(bits&^signBit)<<13
	if bits&exponentBits == exponentBits { // an infinity or NaN
		wide |= 0xff << 23
	}
	return float64(math.Float32frombits(wide)) * 0x1p112
}
