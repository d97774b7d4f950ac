package model

import "fmt"

// An Estimate says how far a compressed model differed from the model that it came from,
// on rows that may have trained that one. It bounds nothing: a model has bent towards
// its training rows, so on new ones the two may differ more.
type Estimate struct {
	// Rows played no part in compressing. They are counted as a [Certificate]'s are.
	Rows int `json:"rows"`

	// Disagreements is the number of the rows with different labels. It is nil for a regressor.
	Disagreements *int `json:"disagreements,omitempty"`
	// Classes splits the rows by the full model's answer.
	Classes []ClassCount `json:"classes,omitempty"`
	// RMSDeviation is a regressor's root mean square difference, in the target's units. It is nil for others.
	RMSDeviation *float64 `json:"rms_deviation,omitempty"`
	// ProbabilityGap is nil unless the models give probabilities of labels.
	ProbabilityGap *Gap `json:"probability_gap,omitempty"`

	// TrainingRows says that the full model is known to have been trained on rows of their file.
	TrainingRows bool `json:"training_rows"`
	// SupportVectors is the number of the rows that equal an atom of the full model.
	SupportVectors int `json:"support_vectors"`
}

// A ClassCount covers the rows to which the full model gives one label.
type ClassCount struct {
	Label         string `json:"label"`
	Rows          int    `json:"rows"`
	Disagreements int    `json:"disagreements"`
}

// A Gap describes how two models' probabilities differ on some rows. A row's gap is
// the largest difference over the labels.
type Gap struct {
	Mean    float64 `json:"mean"`
	Largest float64 `json:"largest"`
}

// WithoutBounds returns what was measured on the certificate's rows.
func (c *Certificate) WithoutBounds() *Estimate {
	e := &Estimate{Rows: c.Rows, TrainingRows: c.TrainingRows, SupportVectors: c.SupportVectors}
	if c.Disagreement != nil {
		e.Disagreements = new(c.Disagreements)
		for _, class := range c.Classes {
			count := ClassCount{Label: class.Label, Rows: class.Rows, Disagreements: class.Disagreements}
			e.Classes = append(e.Classes, count)
		}
	}
	if c.Deviation != nil {
		e.RMSDeviation = new(c.RMSDeviation)
	}
	if c.ProbabilityGap != nil {
		e.ProbabilityGap = new(c.ProbabilityGap.Gap)
	}
	return e
}

// String states the estimate in plain words.
func (e *Estimate) String() string {
	var text string
	switch {
	case e.Disagreements != nil:
		text = fmt.Sprintf("This model and the full one disagreed on %d of %d held-out rows, or %.3g%%. ",
			*e.Disagreements, e.Rows, 100*float64(*e.Disagreements)/float64(e.Rows))
	case e.RMSDeviation != nil:
		text = fmt.Sprintf("On %d held-out rows, this model differed from the full one by %.3g in root mean square. ",
			e.Rows, *e.RMSDeviation)
	}
	if gap := e.ProbabilityGap; gap != nil {
		text += fmt.Sprintf("Their probabilities differed by %.3g on average, and by up to %.3g. ",
			gap.Mean, gap.Largest)
	}
	trained := "may have been"
	if e.TrainingRows {
		trained = "was"
	}
	const format = "This is an estimate: the full model %s trained on such rows, and new rows may differ more."
	return text + fmt.Sprintf(format, trained)
}
