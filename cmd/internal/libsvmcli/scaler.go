package libsvmcli

import (
	"io"
	"strconv"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/format/svmscale"
	"github.com/kernwright/kernwright/internal/number"
)

// A scaler writes scaled rows. A row costs only its own entries and those that it
// gains, however many features there are.
type scaler struct {
	ranges *svmscale.Range
	out    io.Writer
	from   byIndex[svmscale.Interval] // empty for a feature that is dropped
	// scaledZeros lists, by rising index, the features at which a 0 becomes something else.
	scaledZeros []scaledZero

	nonzeros int    // written so far
	line     []byte // the current row
	overflow bool   // in the current row
}

// A scaledZero is the entry that a row gains where it has none.
type scaledZero struct {
	index int
	value float64
	text  []byte
}

func newScaler(ranges *svmscale.Range, out io.Writer) *scaler {
	s := &scaler{ranges: ranges, out: out}
	for _, feature := range ranges.Features {
		index := int(feature.Index)
		*s.from.at(index) = feature.Interval
		if value := feature.Map(0, ranges.To); value != 0 {
			zero := scaledZero{index: index, value: value, text: appendEntry(nil, index, value)}
			s.scaledZeros = append(s.scaledZeros, zero)
		}
	}
	return s
}

func appendEntry(text []byte, index int, value float64) []byte {
	text = append(strconv.AppendInt(text, int64(index), 10), ':')
	return append(appendShort(text, value), ' ')
}

func (s *scaler) write(b batch) error {
	for i, label := range b.y {
		s.startLine(label)
		s.addRow(b.row(i), b.firstIndex)
		if s.overflow {
			return failure(diag.Errorf("a number overflows when it is scaled").At(dataops.Place(b.dataset, i)))
		}
		s.line = append(s.line, '\n')
		if _, err := s.out.Write(s.line); err != nil {
			return failure(err)
		}
	}
	return nil
}

func (s *scaler) startLine(label float64) {
	if target := s.ranges.Target; target != nil {
		label = target.From.Map(label, target.To)
	}
	s.line = append(appendExact(s.line[:0], label), ' ')
	s.overflow = !number.Finite(label)
}

// addRow merges a row's own entries with the scaled zeros.
func (s *scaler) addRow(row data.Row, firstIndex int) {
	zeros := s.scaledZeros
	for column, value := range row.All() {
		if value == 0 {
			continue
		}
		index := firstIndex + column
		for len(zeros) > 0 && zeros[0].index <= index {
			if zeros[0].index < index {
				s.addZero(zeros[0])
			}
			zeros = zeros[1:]
		}
		s.addEntry(index, value)
	}
	for _, zero := range zeros {
		s.addZero(zero)
	}
}

func (s *scaler) addEntry(index int, value float64) {
	from := *s.from.at(index)
	if from.Low == from.High {
		return
	}
	if scaled := from.Map(value, s.ranges.To); scaled != 0 {
		s.line = appendEntry(s.line, index, scaled)
		s.count(scaled)
	}
}

func (s *scaler) addZero(zero scaledZero) {
	s.line = append(s.line, zero.text...)
	s.count(zero.value)
}

// count notes a value that has been added to the line.
func (s *scaler) count(value float64) {
	s.nonzeros++
	if !number.Finite(value) {
		s.overflow = true
	}
}
