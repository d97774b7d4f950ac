package fit

import (
	"math"
	"sync"
)

// A meter turns the gaps of a job's duals into one share of the work done.
type meter struct {
	mu     sync.Mutex
	job    *Job
	duals  float64
	solved float64 // the sum of each dual's share
}

func newMeter(j *Job, duals int) *meter { return &meter{job: j, duals: float64(duals)} }

// track returns the function that one dual tells its gaps to, ending with 0.
// The gap falls about geometrically, so its logarithm measures the way.
func (m *meter) track() func(gap float64) {
	var first, share float64
	return func(gap float64) {
		if m.job.Progress == nil {
			return
		}
		now := 1.0
		if first = max(first, gap); gap > m.job.Tolerance {
			now = math.Log(first/gap) / math.Log(first/m.job.Tolerance)
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		m.solved, share = m.solved+max(now-share, 0), max(now, share)
		m.job.Progress(min(m.solved/m.duals, 1))
	}
}
