package distil

import (
	"context"
	"math"

	"github.com/kernwright/kernwright/internal/engine/simd"
)

// whitening is the part of a descent that moves the weights. Units overlap so much
// that plain steps would crawl, so these are Adam's in coordinates in which the
// units' values are white.
type whitening struct {
	inverse, means []float32 // the inverse of the units' covariance, as a panel
	gradient       []float32 // by output, then by unit
	direction      []float32 // the same times the inverse: by strip of units, then by output
	square         float32
}

// whiten measures the units' covariance, which changes as they move.
func (d *descent) whiten(ctx context.Context, s Sample) {
	n, ok := d.result()
	if !ok {
		return
	}
	m := d.moments(ctx, n.Units, s)
	m.invert(0.03*m.unitVariance(), func(j int, row []float64) {
		for i, v := range row {
			d.white.inverse[simd.PanelIndex(i, d.units)+j*simd.Strip] = float32(v)
		}
	})
	convert(d.white.means, m.mean[:d.units])
}

// stepWeights moves the weights, and the biases so as to keep the outputs' means apart from them.
func (d *descent) stepWeights(ctx context.Context, pace float64) {
	w, k, g := &d.white, d.outputs, d.gradient
	for j, mean := range w.means {
		for o := range k {
			w.gradient[o*d.units+j] = g.weights[j*k+o] - mean*g.bias[o]
		}
	}
	clear(w.direction)
	_ = d.mover.threads.For(ctx, simd.Pad(d.units)/simd.Strip, func(strip int) {
		d.ops.AddProduct(w.direction[strip*k*simd.Strip:][:k*simd.Strip], w.inverse[strip*simd.Strip*d.units:], w.gradient, simd.Strip, d.units)
	})
	length := dot(g.bias, g.bias)
	for j := range d.units {
		for o := range k {
			v, momentum := w.direction[simd.PanelIndex(j, k)+o*simd.Strip], &d.momentum.weights[j*k+o]
			length, *momentum = length+v*w.gradient[o*d.units+j], *momentum+(1-momentumDecay)*(v-*momentum)
		}
	}
	w.square += (1 - squareDecay) * (max(length, 0)/float32((d.units+1)*k) - w.square)
	rate := float32(pace * weightStep / (math.Sqrt(float64(w.square)) + 1e-12))
	for o := range k {
		d.momentum.bias[o] += (1 - momentumDecay) * (g.bias[o] - d.momentum.bias[o])
		d.net.bias[o] -= rate * d.momentum.bias[o]
	}
	for j, mean := range w.means {
		for o, v := range d.momentum.weights[j*k:][:k] {
			d.net.weights[j*k+o] -= rate * v
			d.net.bias[o] += rate * v * mean
		}
	}
}
