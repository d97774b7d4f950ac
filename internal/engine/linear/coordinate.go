package linear

import (
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/engine/rows"
)

// A coordinateDescent minimises the dual in one variable at a time, in random order (Hsieh
// and others, ICML 2008). An augmented Lagrangian keeps the sums: it adds
// penalty/2 excess^2 for each side, and that side's bias is its multiplier.
type coordinateDescent struct {
	*dual
	penalty    float64
	spread     float64 // the mean of the rows'
	meanSquare float64 // |mean|^2
	// owed is the multiple of the mean that is yet to be taken from w. Taking it at
	// each step would touch every column, however sparse the row.
	owed float64

	active []*variable
	random *rand.Rand
	visits int // of rows: one for a residual, and one for a step
}

const (
	// penaltyShare is the penalty over the mean of the rows' spreads.
	penaltyShare = 0.005
	// overshoot lengthens each step, which saves about a tenth of them.
	overshoot = 1.2
	// A run of epochs ends when the worst violation has fallen to this share, or when it has
	// visited each row so many times on average. All the rows are then checked again.
	runShare, runVisits = 0.05, 8
	// A variable is set aside if its residual is this share of the worst violation from moving it.
	marginShare = 0.7
)

// descendByCoordinates reports whether it has reached the goal within so many passes over the rows.
func (d *dual) descendByCoordinates(ctx context.Context, passes float64) bool {
	c := newCoordinateDescent(d)
	d.findResiduals()
	d.fitBiases()
	mostVisits := int(passes * float64(len(d.variables)))
	for {
		worst := max(d.worstViolation(), c.imbalance())
		if worst < d.goal() {
			return true
		}
		if c.visits >= mostVisits || d.mustStop(ctx) {
			return false
		}
		c.run(ctx, worst, min(c.visits+runVisits*len(d.variables), mostVisits))
		d.findResiduals()
		c.visits += len(d.variables)
	}
}

func newCoordinateDescent(d *dual) *coordinateDescent {
	c := &coordinateDescent{dual: d, meanSquare: floats.Dot(d.mean, d.mean), random: rand.New(rand.NewPCG(1, 1))}
	d.inParallel(len(d.variables), func(from, to int) {
		for i := from; i < to; i++ {
			v := &d.variables[i]
			v.alongMean = rows.Dot(v.row, d.mean)
			v.spread = max(floats.Dot(v.row.Values, v.row.Values)-2*v.alongMean+c.meanSquare, 0)
		}
	})
	for i := range d.variables {
		c.spread += d.variables[i].spread / float64(len(d.variables))
	}
	c.penalty = penaltyShare * c.spread
	return c
}

// imbalance estimates how far the residuals will move when the free variables share the excess out.
func (c *coordinateDescent) imbalance() float64 {
	const likeness = 0.2 // of a row and the mean of the free rows, once both are centred
	return likeness * c.spread * floats.Norm(c.excess[:], 1)
}

// run takes epochs over ever fewer variables, starting from those whose residuals are near to moving them.
func (c *coordinateDescent) run(ctx context.Context, worst float64, mostVisits int) {
	c.active = c.active[:0]
	for i := range c.variables {
		if v := &c.variables[i]; v.violation(v.r, c.problem.Epsilon) > -marginShare*worst {
			c.active = append(c.active, v)
		}
	}
	goal := max(runShare*worst, marginShare*c.goal())
	for worst > goal && c.visits < mostVisits && !c.mustStop(ctx) {
		worst = c.epoch(marginShare * worst)
		worst = max(worst, c.imbalance())
	}
	floats.AddScaled(c.w, -c.owed, c.mean)
	c.owed = 0
}

// epoch visits each active variable, and returns the worst violation that it met. It
// sets aside those that are farther than the margin from moving.
func (c *coordinateDescent) epoch(margin float64) (worst float64) {
	// Neighbouring rows are quicker to read, so the order is random only between short blocks.
	const longestBlock, fewestBlocks = 16, 256
	n := len(c.active)
	size := min(1+n/fewestBlocks, longestBlock)
	for _, block := range c.random.Perm((n + size - 1) / size) {
		for at := block * size; at < min((block+1)*size, n); at++ {
			v := c.active[at]
			r := v.y - rows.Dot(v.row, c.w) + c.owed*v.alongMean - c.bias[v.side]
			if violation := v.violation(r, c.problem.Epsilon); violation > 0 {
				worst = max(worst, violation)
				c.step(v, r)
			} else if violation < -margin {
				c.active[at] = nil
			}
		}
	}
	c.visits += n
	c.active = slices.DeleteFunc(c.active, func(v *variable) bool { return v == nil })
	floats.AddScaled(c.bias[:], c.penalty, c.excess[:])
	return worst
}

// step moves a variable to its best value and a little beyond, given its residual.
func (c *coordinateDescent) step(v *variable, r float64) {
	reach := overshoot / (v.spread + c.penalty)
	b := v.nearest(v.b+reach*r, reach*c.problem.Epsilon)
	change := b - v.b
	v.b = b
	c.moves++
	c.visits++

	rows.AddScaled(c.w, change, v.row)
	c.owed += change
	c.excess[v.side] += change
	// The biases are those of the rows as they are, so they make up for the change in w.mean.
	atMean := change * (v.alongMean - c.meanSquare)
	c.bias[0] -= atMean
	c.bias[1] -= atMean
	c.bias[v.side] += c.penalty * change
}
