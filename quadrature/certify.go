package quadrature

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mathext"

	"github.com/kernwright/kernwright/model"
)

// certify compares the answers of a full and a small model on held-out rows. Each
// bound fails with a probability of at most risk.
func certify(full *model.Model, want, got []model.Prediction, risk float64) *model.Certificate {
	c := &model.Certificate{Rows: len(want)}
	if full.Parts().Task == model.Regress {
		c.Deviation = deviation(want, got, risk)
		return c
	}
	c.Disagreement = disagreement(want, got, full.Parts().Labels)
	c.DisagreementBound = binomialBound(c.Disagreements, c.Rows, risk)
	for i := range c.Classes {
		class := &c.Classes[i]
		class.DisagreementBound = binomialBound(class.Disagreements, class.Rows, risk)
	}
	return c
}

// disagreement counts, for the given labels and any others that occur.
func disagreement(want, got []model.Prediction, labels []string) *model.Disagreement {
	d, class := new(model.Disagreement), map[string]int{}
	of := func(label string) *model.ClassDisagreement {
		if _, known := class[label]; !known {
			class[label], d.Classes = len(d.Classes), append(d.Classes, model.ClassDisagreement{Label: label})
		}
		return &d.Classes[class[label]]
	}
	for _, label := range labels {
		of(label)
	}
	for i, w := range want {
		c := of(w.Label)
		if c.Rows++; got[i].Label != w.Label {
			c.Disagreements++
			d.Disagreements++
		}
	}
	return d
}

// binomialBound is the one-sided bound of Clopper and Pearson: the rate at which
// so few events as k in n have the probability risk.
func binomialBound(k, n int, risk float64) float64 {
	if k >= n {
		return 1
	}
	return mathext.InvRegIncBeta(float64(k+1), float64(n-k), 1-risk)
}

// deviation bounds the 95% quantile by an order statistic: the difference that k
// rows exceed is exceeded by a share of at most binomialBound(k, n) of new rows
// (Wilks, 1941). With too few rows for that, it bounds a lower quantile by the largest.
func deviation(want, got []model.Prediction, risk float64) *model.Deviation {
	const quantile = 0.95
	n, differences := len(want), make([]float64, len(want))
	for i := range want {
		differences[i] = math.Abs(got[i].Value - want[i].Value)
	}
	slices.Sort(differences)
	d := &model.Deviation{RMSDeviation: rootMeanSquare(differences), Quantile: quantile}
	above := sort.Search(n, func(k int) bool { return binomialBound(k, n, risk) > 1-quantile }) - 1
	if above < 0 {
		above, d.Quantile = 0, math.Floor(1000*(1-binomialBound(0, n, risk)))/1000
	}
	d.QuantileBound = differences[n-1-above]
	return d
}

// rootMeanSquare does not overflow on the way.
func rootMeanSquare(x []float64) (root float64) {
	for _, v := range x {
		root = math.Hypot(root, v/math.Sqrt(float64(len(x))))
	}
	return root
}

// rowsToCertify returns how many rows bring the bound within loss if the models
// disagree on the given share of them, or 0 if no sensible number does.
func rowsToCertify(share, loss, risk float64) int {
	const most = 1 << 30
	enough := func(n int) bool { return binomialBound(int(math.Ceil(share*float64(n))), n, risk) <= loss }
	n := 1
	for ; !enough(n); n *= 2 {
		if n == most {
			return 0
		}
	}
	return n/2 + sort.Search(n-n/2, func(more int) bool { return enough(n/2 + more) })
}
