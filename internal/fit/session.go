package fit

import (
	"context"
	"slices"
	"time"

	"github.com/kernwright/kernwright/internal/gram"
	"github.com/kernwright/kernwright/internal/par"
	"github.com/kernwright/kernwright/internal/smo"
)

// A session is the state that a job's duals share.
type session struct {
	job    *Job
	groups [][]int
	kernel smo.Kernel
	single *gram.Store[float32] // nil if float32 will not do
	double *gram.Store[float64]
}

// solved is a dual's solution, cut down to its support vectors.
type solved struct {
	smo.Solution
	rows []int // for each element of B
}

// runSession solves the duals within the job's budget, and frees what that took.
func (j *Job) runSession(ctx context.Context, g *gram.Geometry, k smo.Kernel, groups [][]int, duals []dual) []solved {
	threads, memory := j.budget(g, groups, len(duals))
	pool, cache := par.New(threads), gram.NewCache(g, memory)
	defer cache.Close()
	s := &session{job: j, groups: groups, kernel: k, double: gram.NewStore(g, g.Double(), groups, cache, pool)}
	if space, rounding := g.Single(); space != nil {
		s.single, s.kernel.Rounding = gram.NewStore(g, space, groups, cache, pool), rounding
		s.single.Reserve()
	} else {
		s.double.Reserve()
	}
	return s.solveAll(ctx, pool, threads, duals)
}

// solveAll solves the duals on the pool's threads. Under a deadline it shares the
// time out, and goes round again on those that are not done: rough answers from
// all the pairs of classes vote far better than exact ones from some.
func (s *session) solveAll(ctx context.Context, pool *par.Pool, threads int, duals []dual) []solved {
	solutions, open, meter := make([]solved, len(duals)), make([]int, len(duals)), newMeter(s.job, len(duals))
	for o, d := range duals {
		solutions[o].Status, solutions[o].Gap, open[o] = smo.Stopped, d.idleGap, o
	}
	deadline, limited := ctx.Deadline()
	for first := true; len(open) > 0 && (first || ctx.Err() == nil); first = false {
		_ = pool.For(context.WithoutCancel(ctx), len(open), func(at int) {
			o, waiting := open[at], len(open)-at
			if ctx.Err() != nil && (!first || duals[o].idleGap > 0) {
				return
			}
			p := &smo.Problem{Tolerance: s.job.Tolerance, Progress: meter.track(o)}
			if limited && waiting > threads {
				p.Pause = time.Now().Add(time.Until(deadline) / time.Duration(waiting) * time.Duration(threads))
			}
			if next := s.solve(ctx, duals[o], p, solutions[o]); first || next.Objective <= solutions[o].Objective || next.Status != smo.Stopped {
				solutions[o] = next
			}
		})
		open = slices.DeleteFunc(open, func(o int) bool { return solutions[o].Status != smo.Stopped })
	}
	return solutions
}

// solve fills in p from the dual, and solves it from an earlier solution.
func (s *session) solve(ctx context.Context, d dual, p *smo.Problem, from solved) solved {
	var rows []int
	for _, group := range d.groups {
		rows = append(rows, s.groups[group]...)
	}
	p.Y, p.Lower, p.Upper = make([]float64, 0, len(rows)), make([]float64, 0, len(rows)), make([]float64, 0, len(rows))
	for _, group := range d.groups {
		for _, row := range s.groups[group] {
			y, lower, upper := d.pose(row, group)
			p.Y, p.Lower, p.Upper = append(p.Y, y), append(p.Lower, lower*s.job.Cost[row]), append(p.Upper, upper*s.job.Cost[row])
		}
	}
	p.Epsilon, p.Start = d.epsilon, from.over(rows)

	k, double := s.kernel, s.double.Open(d.groups...)
	defer double.Close()
	if k.Double = double; s.single != nil {
		single := s.single.Open(d.groups...)
		defer single.Close()
		k.Single = single
	}
	solution := smo.Solve(ctx, p, k)
	if solution.Status != smo.Stopped {
		p.Progress(0)
	}

	out := solved{Solution: solution}
	out.B, out.Steps = nil, out.Steps+from.Steps
	for i, b := range solution.B {
		if b != 0 {
			out.rows, out.B = append(out.rows, rows[i]), append(out.B, b)
		}
	}
	return out
}

// over returns the solution over all its dual's rows, or nil if it is zero.
func (s solved) over(rows []int) []float64 {
	if len(s.rows) == 0 {
		return nil
	}
	b, next := make([]float64, len(rows)), 0
	for i, row := range rows {
		if next < len(s.rows) && s.rows[next] == row {
			b[i], next = s.B[next], next+1
		}
	}
	return b
}
