// Package progress adds the parts of a job up to one share that is done.
package progress

import "sync"

// A Meter reports the share of a job that is done. Its reports never fall, never
// pass 1 and never overlap. It is safe for concurrent use, and a nil Meter does nothing.
type Meter struct {
	report func(done float64)

	mu       sync.Mutex
	done     float64
	allotted float64 // to the parts so far
}

// New returns a meter that tells report, or nil if that is nil.
func New(report func(done float64)) *Meter {
	if report == nil {
		return nil
	}
	return &Meter{report: report}
}

// Set says that so much of the job is done.
func (m *Meter) Set(done float64) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.advanceTo(done)
}

// Add says that a further share of the job is done.
func (m *Meter) Add(share float64) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.advanceTo(m.done + share)
}

func (m *Meter) advanceTo(done float64) {
	if done > m.done {
		m.done = min(done, 1)
	}
	m.report(m.done)
}

// Part returns the meter of a part that makes up a share of the job. Parts may run side by side.
func (m *Meter) Part(share float64) *Meter {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.allotted += share
	counted := 0.0 // guarded by the part's own lock
	return New(func(done float64) {
		m.Add(share * (done - counted))
		counted = done
	})
}

// PartOfRest is Part for a share of what no part has yet, for a job whose
// number of parts is not known.
func (m *Meter) PartOfRest(share float64) *Meter {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	rest := 1 - m.allotted
	m.mu.Unlock()
	return m.Part(share * rest)
}

// Func returns Set as the Progress of a public package's settings, which is nil for a nil meter.
func (m *Meter) Func() func(done float64) {
	if m == nil {
		return nil
	}
	return m.Set
}
