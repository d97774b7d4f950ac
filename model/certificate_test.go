package model_test

import (
	"testing"

	"github.com/kernwright/kernwright/model"
)

func TestCertificatesRoundBoundsUp(t *testing.T) {
	c := model.Certificate{
		Rows:         1000,
		Confidence:   0.95,
		Disagreement: &model.Disagreement{Disagreements: 6, DisagreementBound: 0.011812},
	}
	const want = "With 95% confidence, this model and the full one disagree on at most 1.19% of rows; " +
		"they did on 6 of the 1000 held out."
	if got := c.String(); got != want {
		t.Errorf("got %q", got)
	}
}
