package libsvmcli

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/model"
)

func parseNumber(text string) (float64, error) {
	x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || !number.Finite(x) {
		return 0, fmt.Errorf("%q is not a finite number", text)
	}
	return x, nil
}

// parseInteger also takes 3.0, as scripts write it.
func parseInteger(text string) (int, error) {
	x, err := parseNumber(text)
	if err != nil || !isInt32(x) {
		return 0, fmt.Errorf("%q is not a whole number", text)
	}
	return int(x), nil
}

func isInt32(x float64) bool { return x == math.Trunc(x) && x >= math.MinInt32 && x <= math.MaxInt32 }

// labelValue returns the number that a label stands for. It must be one.
func labelValue(label string) float64 {
	value, _ := parseNumber(label)
	return value
}

// predictedValue returns a prediction as LIBSVM gives it, where a label is a number too.
func predictedValue(p model.Prediction) float64 {
	if p.Label == "" {
		return p.Value
	}
	return labelValue(p.Label)
}

// short is C's %g.
func short(x float64) string {
	if math.IsNaN(x) {
		return "nan"
	}
	return string(appendShort(nil, x))
}

// appendShort is C's %g, for a finite number.
func appendShort(text []byte, x float64) []byte { return strconv.AppendFloat(text, x, 'g', 6, 64) }

// appendExact is C's %.17g.
func appendExact(text []byte, x float64) []byte { return strconv.AppendFloat(text, x, 'g', 17, 64) }
