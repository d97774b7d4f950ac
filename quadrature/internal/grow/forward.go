package grow

import (
	"context"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/trial"
)

// ForwardSettings are those of quadrature.Settings that only [Forward] reads.
type ForwardSettings struct {
	KeepRate   bool
	TrialSizes []int
}

// Forward selects atoms, fits their weights and moves them, as package distil does.
func Forward(ctx context.Context, d *data.Dataset, s Settings, own ForwardSettings) (Result, error) {
	if s.Atoms > distil.MaxAtoms {
		return Result{}, diag.Errorf("a grown model has at most %d atoms", distil.MaxAtoms).
			Advise("lower %v", diag.Atoms)
	}
	g, err := newGrower(d, s)
	if err != nil {
		return Result{}, err
	}
	p, err := g.forwardProblem(own.KeepRate)
	if err != nil {
		return Result{}, err
	}
	atoms := s.Atoms
	if atoms == 0 {
		atoms, err = g.chooseForwardSize(ctx, p)
	} else {
		err = g.fitTrialSizes(ctx, p, own.TrialSizes)
	}
	if err != nil {
		return Result{}, err
	}
	return g.finishForward(ctx, p, atoms)
}

func (g *grower) forwardProblem(keepRate bool) (*distil.Problem, error) {
	s, x := g.settings, g.problem.X
	n, columns := x.Dims()
	dense := distil.WorthDense(n, columns, rows.Entries(x))
	poolSize := distil.PoolSize(max(s.Atoms, largestChosenSize), s.Candidates)
	if s.Feature == model.Section {
		poolSize = min(poolSize, n)
	}
	if err := g.reserveForward(dense, poolSize); err != nil {
		return nil, err
	}
	if dense {
		x = rows.Reshape(x, columns, 0, false)
	}
	train, heldOut := g.holdOut()
	pool, err := g.candidates(x, train, poolSize)
	if err != nil {
		return nil, err
	}
	sample := distil.Sample{X: x, Y: g.y, Outputs: g.outputs, Weights: g.problem.RowWeights()}
	return &distil.Problem{
		Train:      sample.WithRows(train),
		HeldOut:    sample.WithRows(heldOut),
		Classes:    g.outputs > 1,
		Pool:       pool,
		KeepWidth:  keepRate,
		Candidates: s.Candidates,
		Ridge:      s.Ridge,
		Seed:       s.Problem.Seed,
		Threads:    s.Threads,
		Deadline:   s.Deadline,
	}, nil
}

func (g *grower) chooseForwardSize(ctx context.Context, p *distil.Problem) (int, error) {
	return g.chooseSize(len(p.Train.Rows), func(atoms int) (float64, error) {
		r, err := g.fitForward(ctx, p, atoms, distil.Rough, trialShare)
		if err != nil {
			return 0, err
		}
		if r.Logits { // on separable classes the cross-entropy falls for ever, by less than a row's worth
			return max(r.Loss, 1/float64(len(p.HeldOut.Rows))), nil
		}
		return r.Loss, nil
	})
}

// fitTrialSizes fits each size roughly, while there is time.
func (g *grower) fitTrialSizes(ctx context.Context, p *distil.Problem, sizes []int) error {
	for _, atoms := range sizes {
		if g.late() {
			break
		}
		if _, err := g.fitForward(ctx, p, atoms, distil.Rough, trialShare); err != nil {
			return err
		}
	}
	return nil
}

// fitForward fits one size, which takes a share of the remaining progress. It records
// the trial, in place of any earlier one of as many atoms.
func (g *grower) fitForward(
	ctx context.Context, p *distil.Problem, atoms int, effort distil.Effort, share float64,
) (*distil.Result, error) {
	if err := g.allowForward(atoms); err != nil {
		return nil, err
	}
	r, err := p.Fit(ctx, atoms, effort, g.settings.Progress.PartOfRest(share))
	if err != nil {
		return nil, err
	}
	m, err := g.newModel(r.Net.Expansion(1), nil)
	if err != nil {
		return nil, err
	}
	latest, err := g.newTrial(ctx, m, p.HeldOut.Rows)
	if err != nil {
		return nil, err
	}
	g.trials = slices.DeleteFunc(g.trials, func(t trial.Trial) bool { return t.Atoms == latest.Atoms })
	g.trials = append(g.trials, latest)
	return r, nil
}

// finishForward fits the model's own size at full effort, and then its weights to all the rows.
func (g *grower) finishForward(ctx context.Context, p *distil.Problem, atoms int) (Result, error) {
	r, err := g.fitForward(ctx, p, atoms, distil.Full, 1-trialShare)
	if err != nil {
		return Result{}, err
	}
	if err := p.Refit(ctx, r, g.rng.Perm(g.problem.Data.Len())); err != nil {
		return Result{}, err
	}
	if rate := r.Net.Units.Kernel.Rate(); g.settings.Feature == model.Section && rate != g.kernel.Rate() {
		note := diag.Notef("fitted the rate, %.4g, on held-out rows", rate).
			Advise("%v keeps it at %v", diag.KeepRate, g.kernel.Rate())
		note.About = diag.Rate
		g.notes.Add(note)
	}
	if g.late() {
		g.notes.Add(trial.Hurried())
	}
	m, err := g.newModel(r.Net.Expansion(1), g.calibration(r))
	if err != nil {
		return Result{}, err
	}
	return g.result(ctx, m, r.Path)
}

// calibration returns the softmax of r's logits.
// It returns nil if there are no logits, or if class weights have skewed them.
func (g *grower) calibration(r *distil.Result) *model.Calibration {
	if s := g.settings.Problem; !r.Logits || s.Balanced || len(s.ClassWeights) > 0 {
		return nil
	}
	return trial.Softmax(g.outputs)
}
