package distil

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/kernwright/kernwright/internal/simd"
)

// A descent moves a classifier's atoms, width and weights together, by Adam on
// small batches (Kingma and Ba, 2015). The divergence has no closed form for the
// weights, and it is what lets few atoms spend themselves on the boundaries.
type descent struct {
	*fitter
	*mover[float32]
	momentum parameters[float32]
	// squares holds the running mean square of the gradient: one for each atom
	// and one for its weights, so that a step keeps its direction within them.
	squares                   []float32
	atomStep, weightStep, age float64

	inverse, means, panel, direction []float32
}

func (f *fitter) newDescent(n Net) *descent {
	m := newMover(f, f.isa.Single, n, 1.0/128)
	m.loadAll()
	return &descent{
		fitter: f, mover: m, momentum: newParameters[float32](m.units, m.columns, m.outputs), squares: make([]float32, 2*m.units+2),
		atomStep: 0.03 * rms(m.net.atoms), weightStep: 0.01,
		inverse: make([]float32, m.units*m.units), means: make([]float32, m.units),
		panel: make([]float32, m.units*simd.Pad(m.outputs)), direction: make([]float32, m.units*simd.Pad(m.outputs)),
	}
}

// descend returns the net that did best on the held-out rows.
func (f *fitter) descend(ctx context.Context, u Units) *Result {
	train := f.moments(ctx, u, f.Train.first(20000))
	weights, bias := train.solve(1e-2 * train.unitVariance())
	// Least squares gives probabilities, and the softmax needs logits.
	gain := 8.0
	r := &Result{Net: Net{u, scaled(weights, gain), scaled(bias, gain)}, Logits: true}
	d, held := f.newDescent(r.Net), f.Held.first(heldRows)
	best := slices.Clone(d.net.all)
	r.Loss = d.loss(ctx, held, false)

	rows := float64(len(f.Train.Rows))
	steps := int(f.effort * min(1e12/d.cost()/batchRows(f.Train), max(100*rows/batchRows(f.Train), 1000)))
	const looks = 40
	look := 1.0
	d.run(ctx, f.Train, steps, 1, func(step int, done float64) {
		if done < look/looks && step < steps {
			return
		}
		look++
		f.progress(done)
		loss := d.loss(ctx, held, false)
		if loss < r.Loss {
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

func batchRows(s Sample) float64 { return min(512, float64(len(s.Rows))) }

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
		if (step-1)%int(300) == 0 {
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

const (
	momentumDecay = 0.9
	squareDecay   = 0.99
)

// step moves the net down the gradient, at a share of the full pace.
func (d *descent) step(ctx context.Context, pace float64) {
	d.age++
	pace *= math.Sqrt(1-math.Pow(squareDecay, d.age)) / (1 - math.Pow(momentumDecay, d.age))
	// move takes the same range of the net, the gradient and the momentum.
	move := func(square *float32, size float64, x, g, momentum []float32) (rate float32) {
		*square += (1 - squareDecay) * (dot(g, g)/float32(len(g)) - *square)
		rate = float32(pace * size / (math.Sqrt(float64(*square)) + 1e-12))
		for i, v := range g {
			momentum[i] += (1 - momentumDecay) * (v - momentum[i])
			x[i] -= rate * momentum[i]
		}
		return rate
	}
	n, g, p := d.net, d.gradient, d.momentum
	move(&d.squares[2*d.units], 0.003, n.sharpness, g.sharpness, p.sharpness)
	d.stepWeights(ctx, pace)
	d.setFactor()
	_ = d.mover.threads.For(ctx, len(d.sums), func(group int) {
		from, to := d.span(group)
		for j := from; j < to; j++ {
			a, b := j*d.columns, (j+1)*d.columns
			rate := move(&d.squares[2*j], d.atomStep, n.atoms[a:b], g.atoms[a:b], p.atoms[a:b])
			p.offsets[j] += (1 - momentumDecay) * (g.offsets[j] - p.offsets[j])
			n.offsets[j] -= rate * p.offsets[j]
		}
		d.load(group)
	})
}

// whiten measures the covariance of the units' values.
func (d *descent) whiten(ctx context.Context, s Sample) {
	if n, ok := d.result(); ok {
		m := d.moments(ctx, n.Units, s)
		floor := 1e-2 * m.unitVariance()
		for j := range d.units {
			m.covariance[j][j] *= 1 + 0
		}
		m.invert(d.inverse, floor)
		convert(d.means, m.mean[:d.units])
	}
}

// stepWeights is Adam in coordinates in which the units' values are white.
func (d *descent) stepWeights(ctx context.Context, pace float64) {
	k, padded, g := d.outputs, simd.Pad(d.outputs), d.gradient
	for j, mean := range d.means {
		for o := range k {
			g.weights[j*k+o] -= mean * g.bias[o]
			d.panel[simd.PanelIndex(o, d.units)+j*simd.Strip] = g.weights[j*k+o]
		}
	}
	clear(d.direction)
	_ = d.mover.threads.For(ctx, len(d.sums), func(group int) {
		from, to := d.span(group)
		d.ops.AddProduct(d.direction[from*padded:to*padded], d.panel, d.inverse[from*d.units:], padded, d.units)
	})
	size := dot(g.bias, g.bias)
	for j := range d.units {
		size += dot(g.weights[j*k:][:k], d.direction[j*padded:])
	}
	square := &d.squares[2*d.units+1]
	*square += (1 - squareDecay) * (max(size, 0)/float32((d.units+1)*k) - *square)
	rate := float32(pace * d.weightStep / (math.Sqrt(float64(*square)) + 1e-12))
	for o := range k {
		d.momentum.bias[o] += (1 - momentumDecay) * (g.bias[o] - d.momentum.bias[o])
		d.net.bias[o] -= rate * d.momentum.bias[o]
	}
	for j, mean := range d.means {
		for o, v := range d.direction[j*padded:][:k] {
			momentum := &d.momentum.weights[j*k+o]
			*momentum += (1 - momentumDecay) * (v - *momentum)
			d.net.weights[j*k+o] -= rate * *momentum
			d.net.bias[o] += rate * *momentum * mean
		}
	}
}
