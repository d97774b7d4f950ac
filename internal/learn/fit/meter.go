package fit

import (
	"math"
	"sync"
)

// A meter turns the gaps of a trial's duals into one share of the work done.
type meter struct {
	mu        sync.Mutex
	report    func(done float64) // may be nil
	tolerance float64
	duals     []struct{ first, share float64 }
	total     float64 // of the shares
}

func newMeter(report func(done float64), tolerance float64, duals int) *meter {
	return &meter{report: report, tolerance: tolerance, duals: make([]struct{ first, share float64 }, duals)}
}

// track returns the function that a dual tells its gaps to, ending with 0. The
// gap falls about geometrically, so its logarithm measures the way.
func (m *meter) track(dual int) func(gap float64) {
	return func(gap float64) {
		if m.report == nil {
			return
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		d, now := &m.duals[dual], 1.0
		if d.first = max(d.first, gap); gap > m.tolerance {
			now = math.Log(d.first/gap) / math.Log(d.first/m.tolerance)
		}
		m.total, d.share = m.total+max(now-d.share, 0), max(now, d.share)
		m.report(min(m.total/float64(len(m.duals)), 1))
	}
}
