package metric

import (
	"slices"
	"testing"

	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
)

func TestAWeightCountsAsThatManyRows(t *testing.T) {
	const n, positives = 40, 15
	rng := testkit.Rand(1)
	var (
		w                Weights
		x, y             []float64
		targets, guesses []int
		repeated         []int
	)
	for row := range n {
		k := 1 + rng.IntN(5)
		w = append(w, float64(k))
		repeated = append(repeated, slices.Repeat([]int{row}, k)...)
		x = append(x, float64(1+rng.IntN(9))/10)
		y = append(y, rng.Float64())
		targets = append(targets, rng.IntN(3))
		guesses = append(guesses, rng.IntN(3))
	}
	manyX := seq.Pick(x, repeated)
	firstNegative := slices.Index(repeated, positives)
	labels := []string{"a", "b", "c"}
	r := testkit.Must(w.Regress(y, x))
	wantR := testkit.Must(Regress(seq.Pick(y, repeated), manyX))
	c := testkit.Must(w.Classify(labels, targets, guesses))
	wantC := testkit.Must(Classify(labels, seq.Pick(targets, repeated), seq.Pick(guesses, repeated)))
	for name, pair := range map[string][2]float64{
		"RMSE":              {r.RMSE, wantR.RMSE},
		"MAE":               {r.MAE, wantR.MAE},
		"R2":                {*r.R2, *wantR.R2},
		"accuracy":          {c.Accuracy, wantC.Accuracy},
		"baseline":          {c.Baseline, wantC.Baseline},
		"balanced accuracy": {c.BalancedAccuracy, wantC.BalancedAccuracy},
		"macro F1":          {c.MacroF1, wantC.MacroF1},
		"AUC":               {w.AUC(x[:positives], x[positives:]), AUC(manyX[:firstNegative], manyX[firstNegative:])},
		"log loss":          {w.LogLoss(x), LogLoss(manyX)},
	} {
		testkit.Near(t, name, pair[0], pair[1], 1e-12)
	}
	_, err := w[1:].Regress(y, x)
	testkit.WantError(t, err, "40 rows with 39 weights")
}
