package tune

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/number"
)

// A Range runs from Low to High, both included. A Step of zero means 1.
type Range struct{ Low, High, Step float64 }

const (
	maxRangeValues = 1000
	maxLog2        = 1000
)

// UnmarshalText reads LO:HI, LO:HI:STEP or a single number.
func (r *Range) UnmarshalText(text []byte) error {
	parts := strings.Split(string(text), ":")
	numbers := make([]float64, len(parts))
	for i, part := range parts {
		x, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if err != nil || len(parts) > 3 {
			return diag.Errorf("want LO:HI or LO:HI:STEP, such as -5:3 or -5:3:2")
		}
		numbers[i] = x
	}
	*r = Range{Low: numbers[0], High: numbers[0]}
	if len(numbers) >= 2 {
		r.High = numbers[1]
	}
	if len(numbers) == 3 {
		r.Step = numbers[2]
		if r.Step == 0 {
			return diag.Errorf("the step of a range must be above 0")
		}
	}
	return r.check()
}

func (r Range) check() error {
	switch {
	case !(math.Abs(r.Low) <= maxLog2 && math.Abs(r.High) <= maxLog2):
		return diag.Errorf("the range %v:%v holds powers of two, which must lie between %d and %d",
			r.Low, r.High, -maxLog2, maxLog2)
	case r.Low > r.High:
		return diag.Errorf("the range %v:%v is empty", r.Low, r.High).
			Advise("put the lower end first, as in %v:%v", r.High, r.Low)
	case r.Step < 0 || !number.Finite(r.Step):
		return diag.Errorf("the step of a range must be finite and above 0, not %v", r.Step)
	case len(r.values()) > maxRangeValues:
		return diag.Errorf("the range %v:%v has more than %d values", r.Low, r.High, maxRangeValues).
			Advise("take larger steps")
	}
	return nil
}

// values lists the range, rounded so that steps of 0.1 reach 0.3. It stops once there are too many.
func (r Range) values() []float64 {
	const precision = 1e9
	step := cmp.Or(r.Step, 1)
	var values []float64
	x := r.Low
	for x <= r.High+1/precision && len(values) <= maxRangeValues {
		values = append(values, math.Round(x*precision)/precision+0) // adding 0 turns -0 into 0
		x = r.Low + float64(len(values))*step
	}
	return values
}
