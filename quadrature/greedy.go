package quadrature

import (
	"cmp"
	"context"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/enum"
	"github.com/kernwright/kernwright/quadrature/internal/greedy"
)

// A Rule says how a greedy step picks an atom and sets the weights. With h the
// embedding of the measure so far, each looks at the residual c = t - h.
//
// The first two refit all weights freely. The rest are Frank-Wolfe methods, which
// stay in the hull: the measures on the candidates whose total variation is at
// most the radius R. Its corners are single atoms with a weight of length R.
//
// As text, by String, MarshalText and UnmarshalText, the rules are forward, refit,
// corrective, line-search, fixed, herding and equal.
type Rule = greedy.Rule

const (
	// ForwardSelection adds the atom whose refit lowers the error most. With q
	// candidates and p atoms it stores p q numbers.
	ForwardSelection Rule = greedy.ForwardSelection
	// GreedyRefit adds the atom with the largest |c(v)|^2 / K(v, v), and refits:
	// orthogonal matching pursuit.
	GreedyRefit Rule = greedy.GreedyRefit
	// FullyCorrective adds the corner with the largest |c(v)|, and takes the best
	// mix of the corners so far.
	FullyCorrective Rule = greedy.FullyCorrective
	// LineSearch moves towards that corner as far as is best.
	LineSearch Rule = greedy.LineSearch
	// FixedStep moves 2/(j+1) of the way at step j.
	FixedStep Rule = greedy.FixedStep
	// Herding moves 1/j of the way, so that all steps weigh the same.
	Herding Rule = greedy.Herding
	// EqualWeights moves as Herding does, to the corner that leaves the least
	// error. It is the paper's practical algorithm.
	EqualWeights Rule = greedy.EqualWeights
)

// GreedySettings steer [Greedy]. The zero value suits a [MeasureTarget]; other
// targets need Candidates or a Proposal.
type GreedySettings struct {
	Rule Rule
	// Steps is the most steps to take, each of which adds at most one atom. Zero means 100.
	Steps int

	// Candidates are the points to choose from at every step. The default for a
	// known measure is its own.
	Candidates [][]float64
	// Proposal draws fresh candidates for each step instead.
	Proposal Proposal
	// Draws is how many it draws for a step. Zero means 500.
	Draws int

	// Radius is R. The hull holds the target only if R is at least the total
	// variation of some measure that represents it; its norm is not enough. The
	// default for a known measure is its total variation. The rules that refit
	// need none, and use it only for the gap and the bound.
	Radius float64
	// Ridge adds Ridge * sum_j |w_j|^2 to the squared MMD that a refit minimises.
	Ridge float64
	// Tolerance is the gap at which to stop.
	Tolerance float64
	// Slack widens the bound to a larger hull than the candidates' own. It promises
	// that step j's best corner falls short of that hull's by at most
	// Slack * D^2/(j+1) in the gap, with D as in [GreedyResult].
	Slack float64

	// Seed seeds the Proposal. Zero means 1.
	Seed uint64
	// Threads is the number of threads. Zero means every core.
	Threads int
}

// A Status says why [Greedy] stopped.
type Status int

const (
	// OutOfSteps took every step that it was given.
	OutOfSteps Status = iota
	// Converged reached the tolerance, or no candidate lowers the error any more.
	Converged
)

// String returns "out of steps" or "converged".
func (s Status) String() string {
	return enum.Names[Status]{OutOfSteps: "out of steps", Converged: "converged"}.Of(s)
}

// A Step is the state after a greedy step. Its gap and its bound both limit
// J - J*, where J is half the squared MMD and J* the least J in the hull. Each is
// +Inf where there is none.
type Step struct {
	Atoms          int
	TotalVariation float64
	// MMD is the distance from the target, or NaN if the target's norm is not known.
	MMD float64
	// Gap is the duality gap. With fresh candidates, its hull is that of the atoms
	// and one more draw.
	Gap float64
	// Bound is what the rule is proved to reach in so many steps.
	Bound float64
}

// A GreedyResult is a measure, and how [Greedy] came to it.
type GreedyResult struct {
	// Measure has its atoms in the order in which they were chosen.
	Measure *Measure
	Status  Status
	// Step is the last state, and Path[j] that after j+1 steps.
	Step
	Path []Step
	// Guarantee is the formula of the last bound. In it p is the number of steps,
	// and D = 2 R max sqrt(K(v, v)) the hull's diameter.
	Guarantee string
	// Slack is the inexactness that the bound allows for. With fresh candidates and a
	// known norm it is measured, and the bound then holds for J itself.
	Slack float64
}

// Greedy builds a measure close to the target, one atom a step. Earlier steps do
// not depend on the number of steps, so fewer give a prefix of the same points.
func Greedy(ctx context.Context, target Target, settings GreedySettings) (*GreedyResult, error) {
	if target == nil || target.Kernel() == nil {
		return nil, diag.Errorf("a target with a kernel is needed")
	}
	s := settings.forTarget(target)
	if err := s.Check(); err != nil {
		return nil, err
	}
	host, err := gram.NewHost(settings.Threads)
	if err != nil {
		return nil, err
	}
	found, err := greedy.Run(ctx, host, newSpace(host, target), s)
	if err != nil {
		return nil, err
	}
	result := &GreedyResult{
		Measure:   &Measure{atoms: *found.Measure},
		Step:      Step(found.Last),
		Guarantee: found.Guarantee,
		Slack:     found.Slack,
	}
	if found.Converged {
		result.Status = Converged
	}
	for _, step := range found.Path {
		result.Path = append(result.Path, Step(step))
	}
	return result, nil
}

// forTarget returns the search's settings, with the defaults that a known measure gives.
func (s GreedySettings) forTarget(target Target) greedy.Settings {
	search := greedy.Settings{
		Rule:       s.Rule,
		Steps:      s.Steps,
		Candidates: s.Candidates,
		Proposal:   s.Proposal,
		Draws:      s.Draws,
		Radius:     s.Radius,
		Ridge:      s.Ridge,
		Tolerance:  s.Tolerance,
		Slack:      s.Slack,
		Seed:       s.Seed,
	}
	if t, ok := target.(*builtInTarget); ok && t.parts.Known != nil {
		search.Target = &t.parts
		search.Radius = cmp.Or(s.Radius, t.parts.Known.TotalVariation(), 1)
		if s.Candidates == nil && s.Proposal == nil {
			search.Candidates = t.parts.Known.Points
		}
	}
	return search
}
