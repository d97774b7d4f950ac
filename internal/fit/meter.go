package fit

import (
	"math"
	"sync"
)

// A meter turns the gaps of a job's duals into one share of the work done.
type meter struct {
	mu    sync.Mutex
	job   *Job
	duals []struct{ first, share float64 }
	total float64 // of the shares
}

func newMeter(j *Job, duals int) *meter {
	return &meter{job: j, duals: make([]struct{ first, share float64 }, duals)}
}

// track returns the function that a dual tells its gaps to, ending with 0. The
// gap falls about geometrically, so its logarithm measures the way.
func (m *meter) track(dual int) func(gap float64) {
	return func(gap float64) {
		if m.job.Progress == nil {
			return
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		d, now := &m.duals[dual], 1.0
		if d.first = max(d.first, gap); gap > m.job.Tolerance {
			now = math.Log(d.first/gap) / math.Log(d.first/m.job.Tolerance)
		}
		m.total, d.share = m.total+max(now-d.share, 0), max(now, d.share)
		m.job.Progress(min(m.total/float64(len(m.duals)), 1))
	}
}
