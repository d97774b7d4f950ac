package quadrature

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/greedy"
)

// A quest is what UKQ or EKQ hands to the greedy search.
type quest struct {
	// space returns a new one, whose target may rest on just the first rows of the sample.
	space    func(rows int) space
	proposal Proposal
	// restate turns one of the search's points into one of the run's.
	restate func(v []float64) []float64
}

func (r *paperRun) greedy(ctx context.Context) (t trail, err error) {
	var q quest
	settings := GreedySettings{Rule: EqualWeights, Radius: r.radius, Seed: r.rng.Uint64()}
	if r.method == paperUKQ {
		q, err = r.unitaryQuest()
	} else {
		settings.Rule = GreedyRefit
		q, err = r.ridgeQuest(ctx)
	}
	if err != nil {
		return t, err
	}
	if r.rule != nil {
		settings.Rule = *r.rule
	}
	if r.method == paperUKQ && greedy.Refits(settings.Rule) {
		settings.Ridge = r.ridge
	}

	// Fresh candidates are the paper's way, but would cost the others a pass for each atom or row.
	count := cmp.Or(r.candidates, max(1000, min(4*r.atoms, 3000), 2*r.atoms))
	fresh := r.method == paperUKQ && settings.Rule != ForwardSelection
	if fresh {
		count = cmp.Or(r.candidates, 500)
	}
	switch {
	case r.feature == model.Section && (!fresh || count >= len(r.shares)):
		for i := range min(count, len(r.shares)) {
			settings.Candidates = append(settings.Candidates, []float64{float64(i)})
		}
	case fresh:
		settings.Proposal, settings.Draws = q.proposal, count
	default:
		settings.Candidates = q.proposal.draw(r.rng, count)
	}

	if settings.Radius == 0 && !greedy.Refits(settings.Rule) {
		if settings.Radius, err = r.chooseRadius(ctx, q, settings); err != nil {
			return t, err
		}
		r.note("chose a radius of %.3g times the target's root mean square", settings.Radius/r.targetSize())
	}
	return r.search(ctx, q, settings, r.atoms, len(r.shares), func(t *trail, s *search) {
		if r.progress(0.9 * float64(len(s.atoms)) / float64(r.atoms)); r.noRefit {
			t.record(s.w, 1)
		}
	})
}

// search runs until it has so many atoms. Steps may pick an atom again, so it allows more of them.
func (r *paperRun) search(ctx context.Context, q quest, settings GreedySettings, atoms, rows int, stepped func(*trail, *search)) (t trail, err error) {
	settings.Steps = 4 * atoms
	s, err := r.newSearch(settings, func(int) space { return q.space(rows) })
	if err != nil {
		return t, errOverflow // the candidates are not finite
	}
	_, err = s.run(ctx, func() bool {
		stepped(&t, s)
		return len(s.atoms) < atoms
	})
	for _, v := range s.atoms {
		t.points = append(t.points, q.restate(v))
	}
	return t, err
}

// targetSize returns the root mean square length of the sample's targets.
func (r *paperRun) targetSize() (size float64) {
	for _, y := range r.y {
		for i, share := range r.shares {
			size += share * y[i] * y[i]
		}
	}
	return math.Sqrt(size)
}

// chooseRadius doubles or halves the radius while that helps small trial runs,
// judged without a refit, and on other rows if there are enough.
func (r *paperRun) chooseRadius(ctx context.Context, q quest, settings GreedySettings) (float64, error) {
	n, atoms := len(r.shares), min(r.atoms, 512)
	fitted, judged := n, seq.Range(0, n)
	if r.method == paperUKQ && n >= 1000 {
		fitted = min(n/2, 2048)
		judged = seq.Range(fitted, 2*fitted)
	}
	if settings.Rule == FullyCorrective {
		atoms = min(atoms, 128)
	}
	settings.Draws, settings.Candidates = min(settings.Draws, 64), settings.Candidates[:min(len(settings.Candidates), max(256, 2*atoms))]
	sample := sampleOf(r.x, r.y, r.shares, judged)
	trial := func(radius float64) (float64, error) {
		var weights [][]complex128
		settings.Radius = radius
		t, err := r.search(ctx, q, settings, atoms, fitted, func(_ *trail, s *search) { weights = s.w })
		if err != nil || len(t.points) == 0 {
			return math.Inf(1), err
		}
		problem, err := distil.NewLeastSquares(ctx, r.unitsAt(t.points), sample, r.paperSettings.threads)
		if err != nil {
			return 0, err
		}
		return problem.RMSE(r.unitWeights(weights)), nil
	}

	start := 4 * r.targetSize()
	best := start
	least, err := trial(start)
	for _, factor := range []float64{2, 0.5} {
		for radius, misses := start, 0; misses < 2 && err == nil; misses++ {
			var loss float64
			radius *= factor
			if loss, err = trial(radius); loss < 0.995*least {
				best, least, misses = radius, loss, -1
			}
		}
		if best != start {
			break
		}
	}
	return best, err
}

// unitaryQuest is UKQ. A wave is a cosine with a random phase, so that the error
// that falls is that of the real part.
func (r *paperRun) unitaryQuest() (quest, error) {
	q := quest{restate: func(v []float64) []float64 { return v }}
	q.space = func(rows int) space {
		x, shares, y := r.x.Select(seq.Range(0, rows)), slices.Clone(r.shares[:rows]), grid[complex128](len(r.y), rows)
		floats.Scale(1/floats.Sum(shares), shares)
		for o := range y {
			for i := range rows {
				y[o][i] = complex(r.y[o][i], 0)
			}
		}
		if r.feature == model.Section {
			return r.newDataSpace(sweptDesign{r.sections(r.kernel, x), r.atomsAt}, y, shares)
		}
		return r.newDataSpace(sweptDesign{r.neurons(gram.Activation(r.feature), x), r.atomsAt}, y, shares)
	}
	dim := len(r.centre)
	switch {
	case r.feature == model.Section:
		q.proposal = func(rng *rand.Rand) []float64 { return []float64{float64(rng.IntN(len(r.shares)))} }
	case r.feature == model.Fourier:
		frequency, err := r.frequencies()
		q.proposal = func(rng *rand.Rand) []float64 { return append(frequency(rng), math.Pi*rng.Float64()) }
		return q, err
	case r.width > 0:
		q.proposal = Normal(dim+1, r.width)
	default:
		// Slopes range from nearly linear to as steep as the atoms can resolve.
		steepest := 2 + math.Pow(float64(r.atoms), 1/float64(dim))
		q.proposal = func(rng *rand.Rand) []float64 {
			return r.uncentred(r.throughRow(rng, 0.5*math.Pow(2*steepest, rng.Float64())*math.Sqrt(r.rate)))
		}
	}
	return q, nil
}

func (r *paperRun) frequencies() (Proposal, error) {
	if r.width > 0 {
		return Normal(len(r.centre), r.width), nil
	}
	return Frequencies(r.kernel, len(r.centre))
}

// throughRow draws a neuron of the centred rows that bends near one of them.
func (r *paperRun) throughRow(rng *rand.Rand, width float64) []float64 {
	a := Normal(len(r.centre), width)(rng)
	return append(a, floats.Dot(a, r.centred(rng.IntN(len(r.shares))))+rng.NormFloat64())
}

// uncentred returns a neuron, or a wave's frequency, of the centred rows as one of the rows themselves.
func (r *paperRun) uncentred(v []float64) []float64 {
	dim := len(r.centre)
	moved := make([]float64, dim+1)
	copy(moved, v)
	moved[dim] += floats.Dot(v[:dim], r.centre)
	return moved
}
