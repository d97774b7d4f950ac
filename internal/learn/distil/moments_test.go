package distil

import (
	"math"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

func TestRidgeMatchesQR(t *testing.T) {
	n, s := randomNet(model.Section, "gaussian,rate=2", 2125, 70)
	m := newMoments(t.Context(), testHost(), n.Units, s)
	want := ridgeByQR(n.Units, s, 1e-5)
	weights, bias := m.solve(1e-5)
	wantAllNear(t, "weights", weights, want.Weights, 1e-8)
	wantAllNear(t, "bias", bias, want.Bias, 1e-8)
	testkit.Near(t, "mean square", m.meanSquare(n.Weights, n.Bias), meanSquaredError(n, s), 1e-10)

	m.factorise(1e-3).Invert(m.units, func(j int, row []float64) {
		product := make([]float64, m.units)
		for i := range row {
			product[i] = dot(row, m.covariance[i]) + 1e-3*row[i]
		}
		identity := make([]float64, m.units)
		identity[j] = 1
		wantAllNear(t, "inverse times covariance", product, identity, 1e-10)
	})
}

func TestMomentsServeEveryFeature(t *testing.T) {
	for _, family := range families {
		n, s := randomNet(family.feature, family.kernel, 150, 6)
		want := meanSquaredError(n, s)
		exact := newMoments(t.Context(), testHost(), n.Units, s)
		testkit.Near(t, family.String(), exact.meanSquare(n.Weights, n.Bias), want, 1e-10*want)
		rough := roughMoments(t.Context(), testHost(), n.Units, s)
		testkit.Near(t, family.String()+", rough", rough.meanSquare(n.Weights, n.Bias), want, 1e-4*want)
	}
}

func TestLeastSquaresMatchesQROnEveryPrefix(t *testing.T) {
	const units, ridge = 40, 1e-4
	n, s := randomNet(model.Tanh, "gaussian", 300, units)
	problem := testkit.Must(NewLeastSquares(t.Context(), n.Units, s, 0))
	weights, bias, path, err := problem.Solve(t.Context(), ridge)
	if err != nil {
		t.Fatal(err)
	}
	var want Net
	var wantPath []float64
	for count := 1; count <= units; count++ {
		want = ridgeByQR(n.Units.first(count), s, ridge)
		wantPath = append(wantPath, math.Sqrt(meanSquaredError(want, s)))
	}
	wantAllNear(t, "path", path, wantPath, 1e-9)
	wantAllNear(t, "weights", weights, want.Weights, 1e-8)
	wantAllNear(t, "bias", bias, want.Bias, 1e-8)

	firstFive := Net{Units: n.Units.first(5), Weights: n.Weights[:5*s.Outputs], Bias: make([]float64, s.Outputs)}
	testkit.Near(t, "RMSE", problem.RMSE(firstFive.Weights), math.Sqrt(meanSquaredError(firstFive, s)), 1e-10)
}

func TestForwardSelectionMatchesBruteForce(t *testing.T) {
	const distinct = 20
	n, s := randomNet(model.Section, "gaussian,rate=2", 60, distinct)
	withTwins := n.Units.pick(append(seq.Range(0, distinct), 3, 5))
	chosen, path := newMoments(t.Context(), testHost(), withTwins, s).selectForward(t.Context(), 30)
	if len(chosen) != distinct {
		t.Fatalf("chose %v from %d distinct units", chosen, distinct)
	}
	for step := range 5 {
		losses := make([]float64, distinct)
		for j := range losses {
			units := n.Units.pick(append(slices.Clone(chosen[:step]), j))
			losses[j] = meanSquaredError(ridgeByQR(units, s, 1e-14), s)
		}
		if best := slices.Index(losses, slices.Min(losses)); best != chosen[step] {
			t.Fatalf("step %d chose %d, want %d", step, chosen[step], best)
		}
		testkit.Near(t, "path", path[step], math.Sqrt(slices.Min(losses)), 1e-7)
	}
}
