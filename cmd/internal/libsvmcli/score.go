package libsvmcli

import (
	"math"
	"strconv"

	"github.com/kernwright/kernwright/model"
)

// A score pools predictions against the truth.
type score struct {
	rows, right int
	squares     float64 // of the errors

	// The means of the predictions and of the truth, and the sums of the products of
	// their deviations, by Welford's updates.
	meanP, meanY, pp, yy, py float64
}

func (s *score) add(predicted, truth float64) {
	if s.rows++; predicted == truth {
		s.right++
	}
	s.squares += (predicted - truth) * (predicted - truth)
	dp, dy, n := predicted-s.meanP, truth-s.meanY, float64(s.rows)
	s.meanP, s.meanY = s.meanP+dp/n, s.meanY+dy/n
	s.pp, s.yy, s.py = s.pp+dp*(predicted-s.meanP), s.yy+dy*(truth-s.meanY), s.py+dp*(truth-s.meanY)
}

func (s *score) percent() string { return short(100 * float64(s.right) / float64(s.rows)) }

func (s *score) meanSquaredError() string { return short(s.squares / float64(s.rows)) }

func (s *score) squaredCorrelation() string { return short(s.py / s.pp * s.py / s.yy) }

// short is C's %g.
func short(x float64) string {
	if math.IsNaN(x) {
		return "nan"
	}
	return string(appendShort(nil, x))
}

func appendShort(text []byte, x float64) []byte { return strconv.AppendFloat(text, x, 'g', 6, 64) }

// appendExact is C's %.17g.
func appendExact(text []byte, x float64) []byte { return strconv.AppendFloat(text, x, 'g', 17, 64) }

// answer returns a prediction as a number. A label must be one.
func answer(p model.Prediction) float64 {
	if p.Label == "" {
		return p.Value
	}
	label, _ := parseNumber(p.Label)
	return label
}
