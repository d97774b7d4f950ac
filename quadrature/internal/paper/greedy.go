package paper

import (
	"cmp"
	"context"
	"math"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/greedy"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
	"github.com/kernwright/kernwright/quadrature/internal/random"
)

// A greedyProblem is what UKQ or EKQ hands to the greedy search.
type greedyProblem struct {
	// newSpace returns a space whose target may rest on just the first rows of the sample.
	newSpace func(rows int) greedy.Space
	proposal random.Proposal
	// centred says that the search's points are those of the centred rows.
	centred bool
}

// placeGreedily is UKQ and EKQ.
func (f *fitter) placeGreedily(ctx context.Context) (placement, error) {
	seed := f.rng.Uint64()
	problem, err := f.greedyProblem(ctx)
	if err != nil {
		return placement{}, err
	}
	settings := f.greedySettings(problem.proposal, seed)
	if settings.Radius == 0 && !greedy.Refits(settings.Rule) {
		settings.Radius, err = f.chooseRadius(ctx, problem, settings)
		if err != nil {
			return placement{}, err
		}
		f.notes.Add(diag.Notef("chose a radius of %.3g times the target's root mean square",
			settings.Radius/f.sample.targetSize()))
	}

	const shareOfFit = 0.9 // the refit takes the rest
	var placed placement
	mu, err := f.search(ctx, problem, settings, f.settings.Atoms, f.sample.size(), func(mu *measure.Measure) {
		f.settings.Progress.Set(shareOfFit * float64(mu.Len()) / float64(f.settings.Atoms))
		if f.settings.NoRefit {
			placed.record(mu, 1)
		}
	})
	if err != nil {
		return placement{}, err
	}
	placed.points = mu.Points
	return placed, nil
}

func (f *fitter) greedyProblem(ctx context.Context) (greedyProblem, error) {
	if f.settings.Method == UKQ {
		return f.ukqProblem()
	}
	return f.ekqProblem(ctx)
}

// greedySettings chooses the rule and the candidates.
func (f *fitter) greedySettings(proposal random.Proposal, seed uint64) greedy.Settings {
	const (
		freshDraws                   = 500
		minCandidates, maxCandidates = 1000, 3000 // of a fixed set, unless the atoms need more
	)
	ukq := f.settings.Method == UKQ
	s := greedy.Settings{Rule: greedy.GreedyRefit, Radius: f.settings.Radius, Seed: seed}
	switch {
	case f.settings.Rule != nil:
		s.Rule = *f.settings.Rule
	case ukq:
		s.Rule = greedy.EqualWeights
	}
	if ukq && greedy.Refits(s.Rule) {
		s.Ridge = f.settings.Ridge
	}

	// Fresh candidates are the paper's way, but would cost the others a pass for each atom or row.
	fresh := ukq && s.Rule != greedy.ForwardSelection
	count := freshDraws
	if !fresh {
		count = max(minCandidates, min(4*f.settings.Atoms, maxCandidates), 2*f.settings.Atoms)
	}
	count = cmp.Or(f.settings.Candidates, count)
	switch {
	case f.settings.Feature == model.Section && (!fresh || count >= f.sample.size()):
		s.Candidates = sectionPoints(min(count, f.sample.size()))
	case fresh:
		s.Proposal = proposal
		s.Draws = count
	default:
		s.Candidates = random.Points(proposal, f.rng, count)
	}
	return s
}

// search runs on the first rows of the sample until it has so many atoms, and returns them as
// points of the rows themselves. If afterStep is not nil, it gets the measure after each step.
func (f *fitter) search(
	ctx context.Context, problem greedyProblem, settings greedy.Settings, atoms, rows int,
	afterStep func(mu *measure.Measure),
) (*measure.Measure, error) {
	const stepsPerAtom = 4 // as a step may pick an atom again
	settings.Steps = stepsPerAtom * atoms
	settings.AfterStep = func(mu *measure.Measure) bool {
		if afterStep != nil {
			afterStep(mu)
		}
		return mu.Len() < atoms
	}
	result, err := greedy.Run(ctx, f.host, problem.newSpace(rows), settings)
	if err != nil {
		return nil, err
	}
	if problem.centred {
		for j, v := range result.Measure.Points {
			result.Measure.Points[j] = f.sample.uncentred(v)
		}
	}
	return result.Measure, nil
}

// chooseRadius doubles the radius while that helps small trial runs, or else halves it.
func (f *fitter) chooseRadius(ctx context.Context, problem greedyProblem, settings greedy.Settings) (float64, error) {
	const (
		firstRadius = 4     // times the targets' size
		enoughGain  = 0.995 // the ratio of losses that counts as better
		maxMisses   = 2     // in a row
	)
	lossAt := f.radiusTrial(problem, settings)
	start := firstRadius * f.sample.targetSize()
	best := start
	least, err := lossAt(ctx, start)
	if err != nil {
		return 0, err
	}
	for _, factor := range []float64{2, 0.5} {
		misses := 0
		for radius := start * factor; misses < maxMisses; radius *= factor {
			loss, err := lossAt(ctx, radius)
			if err != nil {
				return 0, err
			}
			if loss < enoughGain*least {
				best, least = radius, loss
				misses = 0
			} else {
				misses++
			}
		}
		if best != start {
			break
		}
	}
	return best, nil
}

// radiusTrial returns the error of a small run as a function of its radius. It is
// measured without a refit, and on validation rows if the sample can spare some.
func (f *fitter) radiusTrial(
	problem greedyProblem, settings greedy.Settings,
) func(ctx context.Context, radius float64) (float64, error) {
	const (
		maxTrialAtoms      = 512
		maxCorrectiveAtoms = 128
		maxDraws           = 64
		enoughCandidates   = 256
		minRowsToSplit     = 1000
		maxTrainingRows    = 2048
	)
	atoms := min(f.settings.Atoms, maxTrialAtoms)
	if settings.Rule == greedy.FullyCorrective {
		atoms = min(atoms, maxCorrectiveAtoms)
	}
	settings.Draws = min(settings.Draws, maxDraws)
	settings.Candidates = settings.Candidates[:min(len(settings.Candidates), max(enoughCandidates, 2*atoms))]

	training := f.sample.size()
	validation := leastSquaresRows(f.sample.x, f.sample.y, f.sample.shares, seq.Range(0, training))
	if f.settings.Method == UKQ && training >= minRowsToSplit {
		training = min(training/2, maxTrainingRows)
		validation.Rows = seq.Range(training, 2*training)
	}
	return func(ctx context.Context, radius float64) (float64, error) {
		settings.Radius = radius
		mu, err := f.search(ctx, problem, settings, atoms, training, nil)
		if err != nil || mu.Len() == 0 {
			return math.Inf(1), err
		}
		squares, err := distil.NewLeastSquares(ctx, f.unitsAt(mu.Points), validation, f.settings.Threads)
		if err != nil {
			return 0, err
		}
		return squares.RMSE(f.unitWeights(mu.Weights)), nil
	}
}
