package model

import (
	"fmt"
	"math"
	"strconv"
)

// A Certificate says how far a compressed model may differ from the model that
// it came from. It rests on rows that played no part in making either, and holds
// for new rows that are drawn as those were.
type Certificate struct {
	// Rows counts the copies of a row, or the rows of one identifier, once.
	Rows int `json:"rows"`
	// Confidence is the least probability with which each bound holds.
	Confidence float64 `json:"confidence"`

	// One of these two is nil. They are embedded so that their keys join these in the file.
	*Disagreement
	*Deviation
	// ProbabilityGap is nil unless the models give probabilities of labels.
	ProbabilityGap *GapBound `json:"probability_gap,omitempty"`

	// TrainingRows is false in a model's certificate. Early releases wrote one from the
	// full model's training rows too, which [New] turns into an [Estimate].
	TrainingRows bool `json:"training_rows"`
	// SupportVectors is the number of the rows that equal an atom of the full model.
	SupportVectors int `json:"support_vectors"`
}

// Disagreement bounds the share of rows to which two models give different labels.
type Disagreement struct {
	// Disagreements is the number of the certificate's rows on which they do.
	Disagreements int `json:"disagreements"`
	// DisagreementBound is the exact binomial bound of Clopper and Pearson.
	DisagreementBound float64 `json:"disagreement_bound"`
	// Classes splits the rows by the full model's answer.
	Classes []ClassDisagreement `json:"classes"`
}

// A ClassDisagreement covers the rows to which the full model gives one label.
type ClassDisagreement struct {
	Label             string  `json:"label"`
	Rows              int     `json:"rows"`
	Disagreements     int     `json:"disagreements"`
	DisagreementBound float64 `json:"disagreement_bound"`
}

// Deviation describes the difference of two regressors, in the target's units.
type Deviation struct {
	// RMSDeviation is the root mean square on the certificate's rows.
	RMSDeviation float64 `json:"rms_deviation"`
	// RMSDeviationBound is what a search for a size has tested, and otherwise 0. Unlike the other
	// bounds it assumes something: that differences far above the largest seen add little.
	RMSDeviationBound float64 `json:"rms_deviation_bound,omitempty"`
	// On a share Quantile of new rows, the difference is at most QuantileBound,
	// whatever its distribution.
	Quantile      float64 `json:"quantile"`
	QuantileBound float64 `json:"quantile_bound"`
}

// A GapBound bounds the gap between two models' probabilities, whatever its distribution.
type GapBound struct {
	Gap
	// On a share Quantile of new rows, the gap is at most QuantileBound.
	Quantile      float64 `json:"quantile"`
	QuantileBound float64 `json:"quantile_bound"`
	// BeyondLargest bounds the share of new rows whose gap is above Largest. The rows
	// of a rare class may all lie beyond the quantile.
	BeyondLargest float64 `json:"beyond_largest"`
}

// String states the certificate in plain words.
func (c *Certificate) String() string {
	var text string
	confidence := 100 * c.Confidence
	switch {
	case c.Disagreement != nil:
		text = fmt.Sprintf("With %.4g%% confidence, this model and the full one disagree on at most %s%% of rows; "+
			"they did on %d of the %d held out.",
			confidence, roundedUp(100*c.DisagreementBound), c.Disagreements, c.Rows)
	case c.Deviation != nil:
		text = fmt.Sprintf("On %d held-out rows, this model differs from the full one by %.3g in root mean square. "+
			"With %.4g%% confidence, it is within %s of it on %.3g%% of rows.",
			c.Rows, c.RMSDeviation, confidence, roundedUp(c.QuantileBound), 100*c.Quantile)
		if c.RMSDeviationBound > 0 {
			text += fmt.Sprintf(" The root mean square is at most %s.", roundedUp(c.RMSDeviationBound))
		}
	}
	if gap := c.ProbabilityGap; gap != nil {
		text += fmt.Sprintf(" Their probabilities are within %s on %.3g%% of rows, and within %s on all but %s%%.",
			roundedUp(gap.QuantileBound), 100*gap.Quantile, roundedUp(gap.Largest), roundedUp(100*gap.BeyondLargest))
	}
	return text
}

// roundedUp rounds up to three digits, so that the printed bound still holds.
func roundedUp(x float64) string {
	const digits = 3
	text := strconv.FormatFloat(x, 'g', digits, 64)
	nearest, _ := strconv.ParseFloat(text, 64)
	if nearest < x {
		lastDigit := math.Pow10(int(math.Floor(math.Log10(x))) - (digits - 1))
		return strconv.FormatFloat(nearest+lastDigit, 'g', digits, 64)
	}
	return text
}
