package predict_test

import (
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/predict"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

func TestCandidatesDecideATiedVote(t *testing.T) {
	// Class 0 beats 1, 1 beats 2, 2 beats 0, and 3 beats them all.
	decisions := []float64{1, -1, -1, 1, -1, -1}
	for _, c := range []struct {
		candidates []int
		want       int
	}{{nil, 3}, {[]int{0, 1, 2}, 0}, {[]int{2, 0, 1}, 2}, {[]int{1, 0}, 0}, {[]int{1}, 1}} {
		rule := predict.Rule{Labels: strings.Fields("a b c d"), Candidates: c.candidates}
		p, class, err := predict.NewVoter(rule, true).Decide(decisions)
		if err != nil || class != c.want || p.Label != rule.Labels[c.want] {
			t.Errorf("among %v: got %+v, class %d and the error %v", c.candidates, p, class, err)
		}
	}
}

func TestSoftmaxNeedsOneSlopeAndNoOffset(t *testing.T) {
	for sigmoids, want := range map[[3]predict.Sigmoid]bool{
		{{A: -2}, {A: -2}, {A: -2}}:                   true,
		{{A: -2}, {A: -2}, {A: -1}}:                   false,
		{{A: -2, B: 1}, {A: -2, B: 1}, {A: -2, B: 1}}: false,
	} {
		rule := predict.Rule{PerClass: true, Calibration: &predict.Calibration{Sigmoids: sigmoids[:]}}
		if got := rule.IsSoftmax(); got != want {
			t.Errorf("%v: got %v", sigmoids, got)
		}
	}
}

func TestEncodedRowsAreNotScaledAgain(t *testing.T) {
	// On encoded rows the output is 3x + 1, and the answer is twice that.
	layout := data.ArrayLayout{Width: 1, Scalers: []data.Scaler{{Center: 100, Spread: 10}}}
	m := testkit.Must(model.New(model.Parts{
		Task:     model.Regress,
		Encoding: testkit.Must(data.NewArrayEncoding(layout)),
		Target:   data.Scaler{Spread: 2},
		Expansion: model.Expansion{
			Kernel:  testkit.Kernel("linear,rate=1"),
			Atoms:   testkit.Must(data.NewDense(1, 1, []float64{1})),
			Outputs: []model.Output{{Bias: 1, Atoms: []int32{0}, Weights: []float64{3}}},
		},
	}))
	machine := predict.Of(m)
	x := testkit.Must(data.NewDense(2, 1, []float64{0, 5}))
	batch := testkit.Must(machine.Predict(t.Context(), x, predict.Options{}))
	for i, want := range []float64{2, 32} {
		single := testkit.Must(machine.NewSingle().Predict(x.Row(i)))
		if batch[i].Value != want || single.Value != want {
			t.Errorf("row %d: got %v in a batch and %v alone, want %v", i, batch[i].Value, single.Value, want)
		}
	}

	huge := testkit.Must(data.NewDense(2, 1, []float64{0, 1e308}))
	_, err := machine.Predict(t.Context(), huge, predict.Options{})
	testkit.WantError(t, err, "row 2: the kernel overflows")
}
