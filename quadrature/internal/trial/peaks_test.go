package trial

import (
	"math"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

// Two close atoms of opposite weights nearly cancel at themselves. A gap h apart,
// they peak at w h sqrt(2 rate / e), which is 1/sqrt(2 rate) away.
func TestPeaksAwayFromTheAtomsAreFound(t *testing.T) {
	const weight, gap, rate, bias = 1e4, 1e-3, 3, 5
	e := model.Expansion{
		Kernel:  testkit.Kernel("gaussian,rate=3"),
		Atoms:   testkit.Must(data.NewDense(2, 2, []float64{1, 7, 1, 7 + gap})),
		Outputs: []model.Output{{Bias: bias, Atoms: []int32{0, 1}, Weights: []float64{weight, -weight}}},
	}
	peak := weight * gap * math.Sqrt(2*rate/math.E)
	under, over := 0.99*peak, 1.01*peak
	if !staysWithin(e, bias-over, bias+over) {
		t.Error("found a peak that is not there")
	}
	if staysWithin(e, bias-over, bias+under) || staysWithin(e, bias-under, bias+over) {
		t.Error("missed a peak")
	}
}
