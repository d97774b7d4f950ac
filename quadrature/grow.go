package quadrature

import (
	"cmp"
	"context"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/enum"
	"github.com/kernwright/kernwright/internal/learn/problem"
	"github.com/kernwright/kernwright/internal/progress"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/grow"
	"github.com/kernwright/kernwright/quadrature/internal/paper"
)

// A Method is a way to grow a model.
type Method int

const (
	// Forward selects atoms, refits their weights, and then moves them. It is
	// by far the most accurate for a given size.
	Forward Method = iota
	// UKQ is greedy quadrature in the unitary kernel of the rows.
	UKQ
	// EKQ is greedy quadrature of a kernel ridge fit, in a Gaussian kernel on the atoms.
	EKQ
	// SIR is sampling importance resampling, the paper's baseline.
	SIR
)

var (
	methodNames  = enum.Names[Method]{Forward: "forward", UKQ: "ukq", EKQ: "ekq", SIR: "sir"}
	paperMethods = map[Method]paper.Method{UKQ: paper.UKQ, EKQ: paper.EKQ, SIR: paper.SIR}
)

// String returns forward, ukq, ekq or sir.
func (m Method) String() string { return methodNames.Of(m) }

// MarshalText implements [encoding.TextMarshaler].
func (m Method) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (m *Method) UnmarshalText(text []byte) error { return methodNames.Read(m, text, "method") }

// Grow fits a regressor or a classifier of few atoms straight to the target of d,
// with no SVM in between. Its time and memory are linear in the rows.
func Grow(ctx context.Context, d *data.Dataset, s Settings) (*model.Model, Report, error) {
	if err := s.checkForGrow(); err != nil {
		return nil, Report{}, err
	}
	r, err := growByMethod(ctx, d, s)
	if err != nil {
		return nil, Report{}, err
	}
	return r.Model, Report{Path: r.Path, Trials: publicTrials(r.Trials), Notes: r.Notes}, nil
}

func growByMethod(ctx context.Context, d *data.Dataset, s Settings) (grow.Result, error) {
	shared := grow.Settings{
		Problem: problem.Settings{
			Kernel:       s.Kernel,
			Task:         s.Task,
			Scale:        s.Scale,
			ClassWeights: s.ClassWeights,
			Balanced:     s.Balanced,
			Positive:     s.Positive,
			Seed:         cmp.Or(s.Seed, defaultSeed),
		},
		Method:     s.Method.String(),
		Feature:    s.feature(),
		Atoms:      s.Atoms,
		Candidates: s.Candidates,
		Ridge:      s.Ridge,
		Threads:    s.Threads,
		Memory:     s.Memory,
		Deadline:   s.deadline(),
		Progress:   progress.New(s.Progress),
	}
	if s.Method == Forward {
		return grow.Forward(ctx, d, shared, grow.ForwardSettings{KeepRate: s.KeepRate, TrialSizes: s.TrialSizes})
	}
	return grow.ByPaper(ctx, d, shared, grow.PaperSettings{
		Method:        paperMethods[s.Method],
		Rule:          s.Rule,
		ProposalWidth: s.ProposalWidth,
		Radius:        s.Radius,
		NoRefit:       s.NoRefit,
	})
}
