package compress

import (
	"context"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mathext"

	"github.com/kernwright/kernwright/model"
)

// risk returns the probability with which a bound of one size may fail. The sizes that
// a search may try get equal parts, so that all their bounds hold at once.
func (c *compressor) risk() float64 {
	risk := 1 - c.settings.Confidence
	if c.settings.MaxLoss > 0 {
		return risk / float64(len(c.searchSizes()))
	}
	return risk
}

// certify bounds how a small model differs from the full one, by the rows that were held out.
func (c *compressor) certify(ctx context.Context, small *model.Model) (*model.Certificate, error) {
	got, _, err := small.Predict(ctx, c.split.certify, model.PredictOptions{Threads: c.settings.Threads})
	if err != nil {
		return nil, err
	}
	certificate := newCertificate(c.full.Parts(), c.split.fullAnswers, got, c.risk())
	certificate.Confidence = c.settings.Confidence
	certificate.TrainingRows = c.split.trainedOn
	certificate.SupportVectors = c.split.supportVectors
	return certificate, nil
}

// newCertificate compares the answers of a full and a small model. On rows that
// fitting never saw, each bound fails with a probability of at most risk.
func newCertificate(full model.Parts, want, got []model.Prediction, risk float64) *model.Certificate {
	if full.Task == model.Regress {
		return &model.Certificate{Rows: len(want), Deviation: deviation(want, got, risk)}
	}
	return &model.Certificate{Rows: len(want), Disagreement: disagreement(want, got, full.Labels, risk)}
}

// measuredLoss returns the share of rows with different labels, or the root mean square deviation.
func measuredLoss(c *model.Certificate) float64 {
	if c.Deviation != nil {
		return c.RMSDeviation
	}
	return float64(c.Disagreements) / float64(c.Rows)
}

// certifiedLoss returns the figure that the largest loss limits.
func certifiedLoss(c *model.Certificate) float64 {
	if c.Deviation != nil {
		return c.RMSDeviation
	}
	return c.DisagreementBound
}

// disagreement bounds the share of different labels: over all rows, and for each
// answer of the full model, which are the given labels and any others that occur.
func disagreement(want, got []model.Prediction, labels []string, risk float64) *model.Disagreement {
	d := &model.Disagreement{}
	indexOf := map[string]int{}
	addClass := func(label string) {
		if _, known := indexOf[label]; !known {
			indexOf[label] = len(d.Classes)
			d.Classes = append(d.Classes, model.ClassDisagreement{Label: label})
		}
	}
	for _, label := range labels {
		addClass(label)
	}
	for i, answer := range want {
		addClass(answer.Label)
		class := &d.Classes[indexOf[answer.Label]]
		class.Rows++
		if got[i].Label != answer.Label {
			class.Disagreements++
			d.Disagreements++
		}
	}
	d.DisagreementBound = binomialBound(d.Disagreements, len(want), risk)
	for i, class := range d.Classes {
		d.Classes[i].DisagreementBound = binomialBound(class.Disagreements, class.Rows, risk)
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
	n := len(want)
	differences := make([]float64, n)
	for i := range want {
		differences[i] = math.Abs(got[i].Value - want[i].Value)
	}
	slices.Sort(differences)

	d := &model.Deviation{Quantile: quantile}
	for _, difference := range differences { // Hypot does not overflow on the way
		d.RMSDeviation = math.Hypot(d.RMSDeviation, difference/math.Sqrt(float64(n)))
	}
	above := sort.Search(n, func(k int) bool { return binomialBound(k, n, risk) > 1-quantile }) - 1
	if above < 0 {
		above = 0
		d.Quantile = math.Floor(1000*(1-binomialBound(0, n, risk))) / 1000
	}
	d.QuantileBound = differences[n-1-above]
	return d
}

// rowsToCertify returns how many rows bring the bound within loss if the models
// disagree on the given share of them, unless no sensible number does.
func rowsToCertify(share, loss, risk float64) (rows int, possible bool) {
	const most = 1 << 30
	enough := func(n int) bool { return binomialBound(int(math.Ceil(share*float64(n))), n, risk) <= loss }
	n := 1
	for !enough(n) {
		if n == most {
			return 0, false
		}
		n *= 2
	}
	return n/2 + sort.Search(n-n/2, func(more int) bool { return enough(n/2 + more) }), true
}
