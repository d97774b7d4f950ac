package compress

import (
	"cmp"
	"context"
	"math"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/trial"
)

const (
	sizesPerOctave = 3
	largestSize    = 2048
	// searchEffort lets a whole search take about as long as two fits of one size.
	searchEffort distil.Effort = 0.3
)

// searchSizes lists the sizes that a search may try. Neither the list nor the model of a
// size depends on the certificate's rows, so the search may end on any of them.
func (c *compressor) searchSizes() []int {
	sizes := []int{1}
	for step := sizesPerOctave; ; step++ {
		size := int(math.Round(math.Exp2(float64(step) / sizesPerOctave)))
		if size >= trial.Size(c.full) || size > largestSize {
			return sizes
		}
		if size > sizes[len(sizes)-1] {
			sizes = append(sizes, size)
		}
	}
}

// search returns the smallest model that is certified within the largest loss. It goes
// up two octaves at a time until a size passes, and then bisects.
func (c *compressor) search(ctx context.Context) (*model.Model, error) {
	const firstTry, stride = 9, 2 * sizesPerOctave // as places in the list of sizes
	sizes := c.searchSizes()
	failed, passed := -1, len(sizes) // the answer lies above the one, and at most at the other
	var best *model.Model
	for at := min(firstTry, len(sizes)-1); ; {
		m, err := c.fit(ctx, sizes[at], searchEffort, c.settings.Progress.PartOfRest(0.3))
		if err != nil {
			return nil, err
		}
		lost, err := c.lostClass(ctx, m)
		if err != nil {
			return nil, err
		}
		if lost == "" && certifiedLoss(m.Parts().Certificate) <= c.settings.MaxLoss {
			best, passed = m, at
		} else {
			failed = at
		}

		switch finished := passed-failed == 1; {
		case finished && best == nil && atomsAreWeights(c.full.Parts().Expansion): // which are few already
			c.result.Notes.Add(diag.Warnf("no size below that of the model's weights passes, so it is unchanged"))
			return c.addTrial(ctx, c.full.Parts())
		case finished && best == nil:
			return nil, c.noSizePasses(m, lost)
		case finished:
			return best, nil
		case best == nil && c.problem.Late():
			return nil, context.DeadlineExceeded
		case best == nil:
			at = min(failed+stride, len(sizes)-1)
		case c.problem.Late():
			c.result.Notes.Add(diag.Warnf("the time limit ended the search, and a smaller model may do"))
			return best, nil
		default:
			at = (failed + passed) / 2
		}
	}
}

// lostClass returns the label of a class that m fails, or "". A rare class has too
// few rows for a bound of its own, and its loss hardly shows in the whole. So on
// the fitted rows, and to within a row on the certificate's, m may change at most a
// tenth of the answers in any class, or three times the largest loss if that is more.
func (c *compressor) lostClass(ctx context.Context, m *model.Model) (string, error) {
	const checkedRows = 50_000
	if m.Parts().Task == model.Regress {
		return "", nil
	}
	given := len(c.split.fitted) + len(c.split.atoms) // the synthetic rows follow them
	fitted, err := c.teacher.compare(ctx, m, c.encoded.Select(seq.Range(0, min(given, checkedRows))))
	if err != nil {
		return "", err
	}
	limit := max(0.1, min(3*c.settings.MaxLoss, 0.5), c.settings.MaxLoss)
	return cmp.Or(firstClassOver(limit, fitted, 0), firstClassOver(limit, m.Parts().Certificate, 1)), nil
}

// firstClassOver returns the first class whose share of disagreements passes
// the limit even if so many are forgiven, or "".
func firstClassOver(limit float64, c *model.Certificate, forgiven int) string {
	for _, class := range c.Classes {
		if float64(class.Disagreements-forgiven) > limit*float64(class.Rows) {
			return class.Label
		}
	}
	return ""
}

// noSizePasses explains why even the largest size fails.
func (c *compressor) noSizePasses(largest *model.Model, lostClass string) error {
	certificate, maxLoss := largest.Parts().Certificate, c.settings.MaxLoss
	lead := diag.Textf("no size can be certified within %v: at %d atoms, the largest tried, the models",
		maxLoss, trial.Size(largest))
	switch {
	case certificate.Deviation != nil:
		return diag.Errorf("%v differ by %.3g in root mean square on %d rows, for a bound of %.3g",
			lead, certificate.RMSDeviation, certificate.Rows, certificate.RMSDeviationBound).
			Advise("raise %v", diag.MaxLoss).
			Advise("pass more rows with %v", diag.Certify).
			Advise("set %v", diag.Atoms)
	case certifiedLoss(certificate) <= maxLoss:
		return diag.Errorf("%v still differ on too many rows of the class %q", lead, lostClass).
			Advise("give more rows of it").
			Advise("set %v", diag.Atoms)
	}
	cause := diag.Textf("%v disagree on %d of %d rows, for a bound of %.3g",
		lead, certificate.Disagreements, certificate.Rows, certificate.DisagreementBound)
	rows, possible := rowsToCertify(measuredLoss(certificate), maxLoss, c.risk())
	if !possible {
		return diag.Errorf("%v, which more rows would not mend", cause).Advise("raise %v", diag.MaxLoss)
	}
	return diag.Errorf("%v", cause).
		Advise("at that rate it would take about %d rows with %v, or %d with %v alone",
			rows, diag.Certify, 2*rows, diag.Data)
}

// checkEnoughRows refuses a search if so many of a sample's groups could not certify
// the largest loss, even of models that never differ.
func (c *compressor) checkEnoughRows(s *sample, available int) error {
	if c.settings.MaxLoss == 0 {
		return nil
	}
	least, possible := fewestForRMS, true
	if c.full.Parts().Task != model.Regress {
		least, possible = rowsToCertify(0, c.settings.MaxLoss, c.risk())
	}
	least = max(least, fewestRows/2)
	switch {
	case !possible:
		return diag.Errorf("no number of rows can certify so small a loss").Advise("raise %v", diag.MaxLoss)
	case least > available:
		return diag.Errorf("%s cannot certify a loss of %v", s.size(), c.settings.MaxLoss).
			At(s.place()).
			Advise("even if the models never differ, that takes %d rows with %v, or %d with %v alone",
				least, diag.Certify, 2*least, diag.Data)
	}
	return nil
}
