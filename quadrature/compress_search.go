package quadrature

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/model"
)

// ladder lists the sizes that a search may try, three to an octave. The model of
// each is settled without the certificate's rows, and each gets an equal part of
// the risk. So all their bounds hold at once, whichever the search ends on.
func (c *compressor) ladder() []int {
	sizes := []int{1}
	for step := 3; ; step++ {
		size := int(math.Round(math.Exp2(float64(step) / 3)))
		if size >= c.atoms || size > 2048 {
			return sizes
		}
		if size > sizes[len(sizes)-1] {
			sizes = append(sizes, size)
		}
	}
}

// searchEffort lets a whole search take about as long as two fits of one size.
const searchEffort = 0.3

// search climbs the ladder two octaves at a time until a size passes, and then bisects.
func (c *compressor) search(ctx context.Context) (*model.Model, error) {
	if c.Certify != nil && c.full.Parts().Task != model.Regress {
		if least := rowsToCertify(0, c.MaxLoss, c.risk); least == 0 || least > c.Certify.Len() {
			return nil, c.tooFewRows(c.Certify, least)
		}
	}
	var (
		sizes      = c.ladder()
		fails      = -1
		passes     = len(sizes)
		best, last *model.Model
		lost       string
	)
	for at := min(9, len(sizes)-1); passes-fails > 1; {
		var err error
		if last, err = c.fit(ctx, sizes[at], searchEffort, 0.3); err != nil {
			return nil, err
		}
		if lost, err = c.lostClass(ctx, last); err != nil {
			return nil, err
		}
		if lost == "" && c.within(last.Parts().Certificate) {
			best, passes = last, at
		} else {
			fails = at
		}
		if at = (fails + passes) / 2; best == nil {
			at = min(fails+6, len(sizes)-1)
		}
		if c.problem.Late() && passes-fails > 1 {
			if best == nil {
				return nil, context.DeadlineExceeded
			}
			c.warn("the time limit ended the search, and a smaller model may do")
			break
		}
	}
	if best == nil {
		return nil, c.whyNot(last, lost)
	}
	return best, nil
}

func (c *compressor) within(cert *model.Certificate) bool {
	if cert.Deviation != nil {
		return cert.RMSDeviation <= c.MaxLoss
	}
	return cert.DisagreementBound <= c.MaxLoss
}

// lostClass returns the label of a class that m fails, or "". A rare class has too
// few rows for a bound of its own, and its loss hardly shows in the whole. So on
// the fitted rows, and to within a row on the certificate's, m may change at most a
// tenth of the answers in any class, or three times the largest loss if that is more.
func (c *compressor) lostClass(ctx context.Context, m *model.Model) (string, error) {
	p := m.Parts()
	if p.Task == model.Regress {
		return "", nil
	}
	train := c.problem.Train
	fitted, err := c.teacher.compare(ctx, p, train.X.Select(seq.Range(0, min(len(c.rows.fit)+len(c.rows.atoms), 50_000))))
	if err != nil {
		return "", err
	}
	limit := max(0.1, min(3*c.MaxLoss, 0.5), c.MaxLoss)
	for spare, cert := range []*model.Certificate{fitted, p.Certificate} {
		for _, class := range cert.Classes {
			if float64(class.Disagreements-spare) > limit*float64(class.Rows) {
				return class.Label, nil
			}
		}
	}
	return "", nil
}

// whyNot explains why even the largest size fails.
func (c *compressor) whyNot(largest *model.Model, lost string) error {
	cert := largest.Parts().Certificate
	atoms, _ := largest.Parts().Expansion.Atoms.Dims()
	what := fmt.Sprintf("no size can be certified within %v: at %d atoms, the largest tried, the models", c.MaxLoss, atoms)
	switch {
	case cert.Deviation != nil:
		return fmt.Errorf("%s differ by %.3g in root mean square; raise --max-loss, or set --atoms", what, cert.RMSDeviation)
	case c.within(cert):
		return fmt.Errorf("%s still differ on too many rows of the class %q; give more rows of it, or set --atoms", what, lost)
	}
	what += fmt.Sprintf(" disagree on %d of %d rows, for a bound of %.3g", cert.Disagreements, cert.Rows, cert.DisagreementBound)
	if rows := rowsToCertify(lossOf(cert), c.MaxLoss, c.risk); rows > 0 {
		return fmt.Errorf("%s; at that rate it would take about %d rows with --certify, or %d with --data alone", what, rows, 2*rows)
	}
	return fmt.Errorf("%s, which more rows would not mend; raise --max-loss", what)
}

// tooFewRows says how many it takes for models that never disagree.
func (c *compressor) tooFewRows(d *data.Dataset, least int) error {
	if least == 0 {
		return errors.New("no number of rows can certify so small a loss; raise --max-loss")
	}
	return fmt.Errorf("%s: %d rows cannot certify a loss of %v; even if the models never disagree, that takes %d rows with --certify, or %d with --data alone",
		d.Name(), d.Len(), c.MaxLoss, least, 2*least)
}
