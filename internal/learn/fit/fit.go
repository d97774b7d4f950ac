// Package fit poses support vector machines as duals, solves them over shared
// kernel values, and collects the solutions in a model.
//
// A [Problem] is what a dataset and settings decide before any kernel value is
// computed. A [Session] puts a kernel on it, and solves any number of [Trial]s
// from one cache. Each gives a [Solution], from which the next can start.
package fit

import (
	"cmp"
	"context"
	"runtime/debug"
	"slices"
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/machine"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// Settings are those of package svm, which documents and checks them. The two
// types convert to each other.
type Settings struct {
	Kernel kernel.Kernel
	Task   model.Task
	Scale  data.Scale

	Cost      float64
	Epsilon   *float64
	Nu        float64
	Tolerance float64

	ClassWeights map[string]float64
	Balanced     bool
	Positive     string
	Probability  bool

	Threads   int
	Memory    int64
	TimeLimit time.Duration
	Seed      uint64
	Progress  func(done float64)
}

func (s Settings) withDefaults() Settings {
	s.Cost, s.Tolerance, s.Seed = cmp.Or(s.Cost, 1), cmp.Or(s.Tolerance, 1e-3), cmp.Or(s.Seed, 1)
	if s.Memory == 0 {
		s.Memory = machine.Memory() / 2
	}
	return s
}

// Train solves p once, as its settings say. The solution's notes include p's.
func (p *Problem) Train(ctx context.Context) (*model.Model, *Solution, error) {
	k, err := p.Rated(p.Kernel)
	if err != nil {
		return nil, nil, err
	}
	s, err := p.train(ctx, k)
	if err != nil {
		return nil, nil, err
	}
	before := slices.Clone(p.Notes)
	if p.Kernel.Rate() == 0 {
		before.Add(diag.Notef("chose rate %v from the data", k.Rate()))
	}
	s.Notes = append(before, s.Notes...)

	// Under a tight cap, the atoms must take the packed rows' place, not join them.
	if rows, columns := p.X.Dims(); !p.X.Sparse() && 8*int64(rows)*int64(columns) > max(p.Memory/8, 16<<20) {
		debug.FreeOSMemory()
	}
	m, err := s.Model()
	return m, s, err
}

func (p *Problem) train(ctx context.Context, k kernel.Kernel) (*Solution, error) {
	limited := ctx
	if p.TimeLimit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, p.TimeLimit)
		defer cancel()
	}
	session, err := p.Open(k, Budget{Threads: p.Threads, Memory: p.Memory, Once: !p.Probability})
	if err != nil {
		return nil, err
	}
	defer session.Close()
	share := 1.0 // of the work that comes before calibration
	if p.Probability && p.Task != model.Novelty {
		share = 0.25
	}
	s, err := session.Solve(limited, Trial{Progress: p.progress(0, share)})
	if err == nil && p.Probability {
		err = session.Calibrate(limited, s, nil, p.progress(share, 1))
	}
	return s, cmp.Or(err, ctx.Err())
}

// progress returns the function that reports on one stretch of the work.
func (p *Problem) progress(from, to float64) func(done float64) {
	if p.Progress == nil {
		return nil
	}
	return func(done float64) { p.Progress(from + done*(to-from)) }
}
