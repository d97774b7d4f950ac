package fit

import (
	"cmp"
	"context"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/learn/problem"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// This file goes once its callers use package problem.

type (
	Dealer = FoldAssigner
	Fit    = Output
	Given  struct{ Encoding *data.Encoding }
)

type Settings struct {
	Kernel              kernel.Kernel
	Task                model.Task
	Scale               data.Scale
	Cost, Nu, Tolerance float64
	Epsilon             *float64
	ClassWeights        map[string]float64
	Balanced            bool
	Positive            string
	Memory              int64
	Seed                uint64
}

type Problem struct {
	*problem.Problem
	Kernel kernel.Kernel
	Memory int64
	old    Settings
}

var DefaultRate = problem.DefaultRate

func Pose(d *data.Dataset, s Settings, g Given) (*Problem, error) {
	p, err := problem.Prepare(d, problem.Settings{
		Kernel: s.Kernel, Task: s.Task, Scale: s.Scale, Encoding: g.Encoding,
		ClassWeights: s.ClassWeights, Balanced: s.Balanced, Positive: s.Positive, Seed: s.Seed,
	})
	return &Problem{p, s.Kernel, s.Memory, s}, err
}

func (p *Problem) Open(k kernel.Kernel, b Budget) (*Session, error) {
	s, err := Open(p.Problem, k, b)
	if err == nil {
		s.old = p.old
	}
	return s, err
}

func (s Settings) fill(t Trial) Trial {
	t.Cost, t.Epsilon, t.Nu, t.Tolerance = cmp.Or(t.Cost, s.Cost), cmp.Or(t.Epsilon, s.Epsilon), cmp.Or(t.Nu, s.Nu), cmp.Or(t.Tolerance, s.Tolerance)
	return t
}

func (s *Solution) Fits() []Fit { return s.Outputs }

func (s *Solution) Held(ctx context.Context) ([]model.Prediction, error) { return s.PredictHeld(ctx) }
