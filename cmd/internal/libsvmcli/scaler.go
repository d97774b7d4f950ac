package libsvmcli

import (
	"io"
	"strconv"

	"github.com/kernwright/kernwright/internal/format/svmscale"
)

// A scaler writes scaled rows. A row costs only its own entries and those that it
// gains, however many features there are.
type scaler struct {
	*svmscale.Range
	out  io.Writer
	from byIndex[svmscale.Interval] // empty for a feature that is dropped
	// filled lists the features at which a 0 becomes something else.
	filled []filledEntry

	line     []byte
	nonzeros int
	overflow bool
}

type filledEntry struct {
	index  int
	text   []byte
	finite bool
}

func newScaler(r *svmscale.Range, out io.Writer) *scaler {
	s := &scaler{Range: r, out: out}
	for _, f := range r.Features {
		*s.from.at(int(f.Index)) = f.Interval
		if zero := f.Map(0, r.To); zero != 0 {
			s.filled = append(s.filled, filledEntry{int(f.Index), appendEntry(nil, int(f.Index), zero), finite(zero)})
		}
	}
	return s
}

func appendEntry(text []byte, index int, value float64) []byte {
	text = append(strconv.AppendInt(text, int64(index), 10), ':')
	return append(appendShort(text, value), ' ')
}

func (s *scaler) write(b batch) error {
	for i, y := range b.y {
		if s.Target != nil {
			y = s.Target.From.Map(y, s.Target.To)
		}
		s.line, s.overflow = append(appendExact(s.line[:0], y), ' '), !finite(y)
		filled := s.filled
		for j, v := range b.row(i).All() {
			if v != 0 {
				filled = s.add(filled, j+b.firstIndex, v)
			}
		}
		for _, f := range filled {
			s.fill(f)
		}
		if s.overflow {
			return failuref("%s: a number overflows when it is scaled", b.d.Place(i))
		}
		s.line = append(s.line, '\n')
		if _, err := s.out.Write(s.line); err != nil {
			return failure(err)
		}
	}
	return nil
}

// add adds an entry, after the filled ones that come before it, and returns those that come after.
func (s *scaler) add(filled []filledEntry, index int, value float64) []filledEntry {
	for ; len(filled) > 0 && filled[0].index <= index; filled = filled[1:] {
		if filled[0].index < index {
			s.fill(filled[0])
		}
	}
	if from := *s.from.at(index); from.Low != from.High {
		if value = from.Map(value, s.To); value != 0 {
			s.line, s.nonzeros, s.overflow = appendEntry(s.line, index, value), s.nonzeros+1, s.overflow || !finite(value)
		}
	}
	return filled
}

func (s *scaler) fill(f filledEntry) {
	s.line, s.nonzeros, s.overflow = append(s.line, f.text...), s.nonzeros+1, s.overflow || !f.finite
}
