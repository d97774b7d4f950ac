package compress

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

func TestBinomialBound(t *testing.T) {
	testkit.Near(t, "no events", binomialBound(0, 300, 0.05), 1-math.Pow(0.05, 1.0/300), 1e-14)
	testkit.Near(t, "no rows", binomialBound(0, 0, 0.05), 1, 0)
	for _, c := range [][2]int{{1, 10}, {9, 10}, {17, 1600}, {480, 50000}} {
		bound, chance := binomialBound(c[0], c[1], 0.01), 0.0
		for k := range c[0] + 1 {
			chance += distuv.Binomial{N: float64(c[1]), P: bound}.Prob(float64(k))
		}
		testkit.Near(t, "chance of so few events at the bound", chance, 0.01, 1e-9)
	}
}

func TestRowsToCertify(t *testing.T) {
	// 299 is the least n with 0.99^n <= 0.05.
	if n, possible := rowsToCertify(0, 0.01, 0.05); n != 299 || !possible {
		t.Errorf("it takes %d rows, not 299, to certify 1%%", n)
	}
	if n, possible := rowsToCertify(0.02, 0.01, 0.05); possible {
		t.Errorf("%d rows certify 1%% for models that disagree on 2%%", n)
	}
}

func TestQuantileBoundCoversAHeavyTail(t *testing.T) {
	rng := testkit.Rand(1)
	for _, n := range []int{20, 59, 400} {
		const runs = 1000
		misses := 0.0
		for range runs {
			got := make([]model.Prediction, n)
			for i := range got {
				got[i].Value = -1 / rng.Float64() // whose size is above t with probability 1/t
			}
			if d := deviation(make([]model.Prediction, n), got, 0.05); 1-1/d.QuantileBound < d.Quantile {
				misses++
			} else if (d.Quantile == 0.95) != (n >= 59) {
				t.Fatalf("%d rows bound the quantile %v", n, d.Quantile)
			}
		}
		// Three standard errors, either way: the bound is neither false nor idle.
		if misses > 0.05*runs+3*math.Sqrt(0.05*runs) || misses < 0.01*runs {
			t.Errorf("%d rows: %v misses in %d", n, misses, runs)
		}
	}
}

func TestRMSBoundCoversHeavyTails(t *testing.T) {
	const runs, risk = 500, 0.05
	rng := testkit.Rand(1)
	for name, law := range map[string]struct {
		draw func() float64
		rms  float64
	}{
		"normal":    {draw: func() float64 { return math.Abs(rng.NormFloat64()) }, rms: 1},
		"lognormal": {draw: func() float64 { return math.Exp(rng.NormFloat64()) }, rms: math.E},
		"Pareto":    {draw: func() float64 { return math.Pow(rng.Float64(), -1/2.5) }, rms: math.Sqrt(2.5 / 0.5)},
	} {
		for _, n := range []int{fewestForRMS, 300} {
			misses := 0.0
			for range runs {
				sizes := make([]float64, n)
				for i := range sizes {
					sizes[i] = law.draw()
				}
				if rmsBound(sizes, nil, risk) < law.rms {
					misses++
				}
			}
			t.Logf("%s, %d rows: %v misses in %d", name, n, misses, runs)
			if misses > risk*runs {
				t.Errorf("%s, %d rows: too many", name, n)
			}
		}
	}
}

func TestRMSBoundTightensWithRows(t *testing.T) {
	rng := testkit.Rand(1)
	sizes := make([]float64, 20_000)
	for i := range sizes {
		sizes[i] = math.Abs(rng.NormFloat64())
	}
	testkit.Near(t, "the bound", rmsBound(sizes, sizes, 0.0025), 1.03, 0.03)
}
