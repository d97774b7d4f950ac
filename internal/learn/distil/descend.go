package distil

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/kernwright/kernwright/internal/engine/simd"
)

// A descent moves a classifier's atoms, width and weights together, by Adam on
// small batches (Kingma and Ba, 2015). The divergence has no closed form for the
// weights, and it is what lets few atoms spend themselves on the boundaries.
type descent struct {
	*fitter
	*mover[float32]
	momentum parameters[float32]
	// squares holds the running mean square of the gradient: one for each atom, so
	// that a step keeps its direction within it, and a last one for the sharpness.
	squares       []float32
	atomStep, age float64
	mobility      []float32
	white         whitening
}

const (
	// The sizes of a step at full pace.
	atomStep      = 0.07  // of the atoms' coordinates
	weightStep    = 0.005 // in logits, for each unit
	sharpnessStep = 0.003

	momentumDecay = 0.9
	squareDecay   = 0.99
	whitenEvery   = 300 // steps
)

func (f *fitter) newDescent(n Net) *descent {
	m := newMover(f, f.isa.Single, n)
	m.weighs = true
	m.loadAll()
	mobility := make([]float32, m.columns)
	convert(mobility, f.axes.mobility(m.columns))
	return &descent{
		fitter: f, mover: m, momentum: newParameters[float32](m.units, m.columns, m.outputs), squares: make([]float32, m.units+1),
		atomStep: atomStep * rms(m.net.atoms), mobility: mobility,
		white: whitening{
			inverse: make([]float32, simd.Pad(m.units)*m.units), means: make([]float32, m.units),
			gradient: make([]float32, m.units*m.outputs), direction: make([]float32, simd.Pad(m.units)*m.outputs),
		},
	}
}

// descend returns the net that did best on the held-out rows.
func (f *fitter) descend(ctx context.Context, u Units) *Result {
	s := f.Train
	train := f.moments(ctx, u, s.first(20000))
	weights, bias := train.solve(3e-3 * train.unitVariance())
	// Least squares gives probabilities, and the softmax needs logits.
	const gain = 8
	r := &Result{Net: Net{u, scaled(weights, gain), scaled(bias, gain)}, Logits: true}
	d, held := f.newDescent(r.Net), f.Held.first(heldRows)
	best := slices.Clone(d.net.all)
	r.Loss = d.loss(ctx, held, false)

	// Few rows or few parameters need less than the whole budget.
	enough := max(min(200*float64(len(s.Rows)), 2000*float64(len(best))), 1000*batchRows(s))
	steps := int(f.effort * min(8e11/rowCost(u, s.Outputs), enough) / batchRows(s))
	const looks = 40
	look := 1.0
	d.run(ctx, s, steps, 1, func(step int, done float64) {
		if done < look/looks && step < steps {
			return
		}
		look++
		f.progress(done)
		if loss := d.loss(ctx, held, false); loss < r.Loss {
			r.Loss, r.Steps = loss, step
			copy(best, d.net.all)
		}
	})
	copy(d.net.all, best)
	if n, ok := d.result(); ok {
		r.Net = n
	}
	return r
}

// settle goes on gently from r, on more rows, for a quarter as many steps.
func (f *fitter) settle(ctx context.Context, r *Result, s Sample) {
	d := f.newDescent(r.Net)
	d.run(ctx, s, r.Steps/4, 0.2, func(int, float64) {})
	if n, ok := d.result(); ok && !math.IsNaN(d.loss(ctx, s.first(lanes), false)) {
		r.Net = n
	}
}

func batchRows(s Sample) float64 { return min(768, float64(len(s.Rows))) }

// run takes so many steps, at a pace that rises briefly and then falls straight to
// zero. Under a deadline, the share of the time that is gone drives it if that is more.
func (d *descent) run(ctx context.Context, s Sample, steps int, pace float64, after func(step int, done float64)) {
	all, batch, start := slices.Clone(s.Rows), int(batchRows(s)), time.Now()
	var rest []int
	for step := 1; step <= steps && ctx.Err() == nil && !d.Late(); step++ {
		if len(rest) < batch {
			d.rng.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
			rest = all
		}
		done := float64(step) / float64(steps+1)
		if !d.Deadline.IsZero() {
			done = max(done, min(time.Since(start).Seconds()/d.Deadline.Sub(start).Seconds(), 1))
		}
		if (step-1)%whitenEvery == 0 {
			s.Rows = all
			d.whiten(ctx, s.first(max(3000, 4*d.units)))
		}
		s.Rows, rest = rest[:batch], rest[batch:]
		d.loss(ctx, s, true)
		d.step(ctx, pace*min(done/0.03, 1-done))
		after(step, done)
	}
}

func rms[T simd.Float](x []T) float64 { return math.Sqrt(float64(dot(x, x)) / float64(len(x))) }

// step moves the net down the gradient, at a share of the full pace.
func (d *descent) step(ctx context.Context, pace float64) {
	d.age++
	pace *= math.Sqrt(1-math.Pow(squareDecay, d.age)) / (1 - math.Pow(momentumDecay, d.age))
	// move takes the same range of the net, the gradient and the momentum.
	move := func(square *float32, size float64, x, g, momentum, mobility []float32) (rate float32) {
		var length float32
		for i, v := range g {
			length += v * v * mobility[i]
		}
		*square += (1 - squareDecay) * (length/float32(len(g)) - *square)
		rate = float32(pace * size / (math.Sqrt(float64(*square)) + 1e-12))
		for i, v := range g {
			momentum[i] += (1 - momentumDecay) * (v - momentum[i])
			x[i] -= rate * momentum[i] * mobility[i]
		}
		return rate
	}
	n, g, p := d.net, d.gradient, d.momentum
	move(&d.squares[d.units], sharpnessStep, n.sharpness, g.sharpness, p.sharpness, []float32{1})
	d.stepWeights(ctx, pace)
	d.setFactor()
	_ = d.mover.threads.For(ctx, len(d.sums), func(group int) {
		from, to := d.span(group)
		for j := from; j < to; j++ {
			a, b := j*d.columns, (j+1)*d.columns
			rate := move(&d.squares[j], d.atomStep, n.atoms[a:b], g.atoms[a:b], p.atoms[a:b], d.mobility)
			p.offsets[j] += (1 - momentumDecay) * (g.offsets[j] - p.offsets[j])
			n.offsets[j] -= rate * p.offsets[j]
		}
		d.load(group)
	})
}
