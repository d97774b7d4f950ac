package libsvmcli

// A score pools predictions against their targets, one row at a time, so that
// svm-predict need not keep them.
type score struct {
	rows, correct int
	squaredErrors float64

	// The means of the predictions p and the targets y, and the sums of the products of
	// their deviations, by Welford's updates.
	meanP, meanY        float64
	sumPP, sumYY, sumPY float64
}

func (s *score) add(p, y float64) {
	s.rows++
	if p == y {
		s.correct++
	}
	s.squaredErrors += (p - y) * (p - y)

	dp, dy := p-s.meanP, y-s.meanY
	s.meanP += dp / float64(s.rows)
	s.meanY += dy / float64(s.rows)
	s.sumPP += dp * (p - s.meanP)
	s.sumYY += dy * (y - s.meanY)
	s.sumPY += dp * (y - s.meanY)
}

func (s *score) percentCorrect() string { return short(100 * float64(s.correct) / float64(s.rows)) }

func (s *score) meanSquaredError() string { return short(s.squaredErrors / float64(s.rows)) }

func (s *score) squaredCorrelation() string { return short(s.sumPY / s.sumPP * s.sumPY / s.sumYY) }
