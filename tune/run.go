package tune

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/learn/fit"
	"github.com/kernwright/kernwright/internal/seq"
)

// runAll records the outcomes of the chains in t: those that the work folder has,
// and the others once they have run.
func (s *search) runAll(ctx context.Context, t *study, chains []chain) error {
	var waiting []chain
	for _, c := range chains {
		outcomes, damage := s.work.load(c)
		if damage != nil {
			s.warn("%v; that work is done again", damage)
		}
		if s.meter.plan(c.fits(), outcomes != nil); outcomes == nil {
			waiting = append(waiting, c)
			continue
		}
		t.record(c, outcomes)
		s.reused += c.fits()
	}

	// A table of distances serves one view, so views take turns. But then no cell
	// is finished until the last one's turn, which a time limit may cut off.
	turns := make([][]chain, len(t.folds))
	for _, c := range waiting {
		if s.own.shared == nil || s.SVM.TimeLimit > 0 && len(c.Folds) < len(t.folds) {
			return s.runTogether(ctx, t, waiting, nil)
		}
		turns[c.Folds[0]] = append(turns[c.Folds[0]], c)
	}
	for f, turn := range turns {
		if turn == nil {
			continue
		}
		if err := s.runTurn(ctx, t, turn, s.viewOf(t.folds[f].encoding)); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) runTurn(ctx context.Context, t *study, chains []chain, v *view) error {
	limit := s.problem.Memory / 4 * 3
	if v != s.own {
		defer v.close()
		limit -= s.own.bytes()
	}
	if err := s.tabulate(ctx, v, chains, limit); err != nil {
		return err
	}
	return s.runTogether(ctx, t, chains, v)
}

// runTogether runs chains side by side, on their common view or else each on its own.
func (s *search) runTogether(ctx context.Context, t *study, chains []chain, common *view) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	workers, budget := s.share(len(chains), common)
	var (
		next atomic.Int64
		mu   sync.Mutex
	)
	_ = s.pool.For(ctx, workers, func(int) { // its error is ctx's
		budget := budget
		budget.Slabs = new(gram.Slabs)
		defer budget.Slabs.Close()
		for i := next.Add(1) - 1; int(i) < len(chains) && ctx.Err() == nil; i = next.Add(1) - 1 {
			c := chains[i]
			w := walk{search: s, view: common, budget: budget, folds: seq.Pick(t.folds, c.Folds)}
			if common == nil {
				w.view = s.viewOf(w.folds[0].encoding)
			}
			outcomes := w.run(ctx, c.Points)
			if ctx.Err() == nil {
				if err := s.work.save(context.WithoutCancel(ctx), c, outcomes); err != nil {
					fail(err)
				}
			}
			mu.Lock()
			t.record(c, outcomes)
			mu.Unlock()
		}
	})
	return context.Cause(ctx)
}

// share returns how many chains may run at once, and what each gets. That is one
// for each thread while each has room for all its kernel values. Threads that are
// left over, or that run out of chains, help with the others' fits.
func (s *search) share(chains int, common *view) (workers int, b fit.Budget) {
	const process = 48 << 20
	p := s.problem
	memory, threads := p.Memory-s.own.bytes(), min(cmp.Or(p.Threads, runtime.GOMAXPROCS(0)), 1024)
	if common != nil && common != s.own {
		memory -= common.bytes()
	}
	rows, columns := p.X.Dims()
	need := process + 5*float64(rows)*float64(rows)
	if !p.X.Sparse() {
		need += 12 * float64(rows) * float64(columns) // a view, and its packed copy
	}
	workers = max(1, int(min(float64(min(chains, threads)), float64(memory)/need)))
	return workers, fit.Budget{Threads: (threads + workers - 1) / workers, Memory: memory / int64(workers), Pool: s.pool}
}

// A meter reports the share of the fits that are done. Those that a work folder
// had do not count, so that the time so far predicts the time left.
type meter struct {
	mu                      sync.Mutex
	report                  func(done float64) // may be nil
	expected, planned, done int
	share                   float64
}

func (m *meter) plan(fits int, reused bool) {
	if reused {
		m.expected -= fits
	} else {
		m.planned += fits
	}
}

func (m *meter) advance() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.done++; m.report != nil {
		m.share = max(m.share, float64(m.done)/float64(max(m.expected, m.planned, m.done)+1))
		m.report(m.share)
	}
}

// expectedFits guesses the size of the search. An open grid about doubles.
func (s *search) expectedFits() (fits int) {
	for _, t := range s.studies {
		for _, g := range s.grids {
			points := len(g.first())
			if g.open() {
				points = points * 5 / 2
			}
			fits += points * len(t.folds)
		}
	}
	return fits
}
