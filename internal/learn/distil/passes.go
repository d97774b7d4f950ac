package distil

import (
	"context"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/engine/simd"
)

// A block holds what the backward pass needs of the forward pass over a few rows.
type block[T simd.Float] struct {
	loss float64

	rows    []T // row-major and padded: the coordinates, 1, and their squared length
	byRow   []T // a panel of the coordinates, whose lanes are the rows
	terms   []T
	byWidth []T // a panel of rows, whose lanes are its columns

	values, nudged []T // the profile at t and at t + h: a line for each unit
	packed         []T

	// errors holds the outputs, a line for each, and then the loss's slopes in them.
	errors, errorsByRow, errorsByOutput []T
}

// sums holds a group's part of the gradient while it is gathered.
type sums[T simd.Float] struct {
	rows, weights []T // padded lines, one for each unit
	slopes        []T
	sharpness     T
}

// width is the padded length of a block's row.
func (m *mover[T]) width() int { return simd.Pad(m.columns + 2) }

func (m *mover[T]) newBlock() block[T] {
	vector := func(n int) []T { return make([]T, n*lanes) }
	return block[T]{
		rows: vector(m.width()), byRow: vector(m.columns), terms: vector(1), byWidth: vector(m.width()),
		values: vector(m.units), nudged: vector(m.units), packed: vector(group),
		errors: vector(m.outputs), errorsByRow: vector(m.outputs), errorsByOutput: vector(simd.Pad(m.outputs)),
	}
}

// loss returns the weighted mean loss on s. If asked, it also sets the gradient.
func (m *mover[T]) loss(ctx context.Context, s Sample, differentiate bool) (loss float64) {
	share := 1 / s.totalWeight()
	if differentiate {
		clear(m.gradient.bias)
	}
	for at := 0; at < len(s.Rows); at += slab * lanes {
		pieces := slices.Collect(slices.Chunk(s.Rows[at:min(at+slab*lanes, len(s.Rows))], lanes))
		for len(m.blocks) < len(pieces) {
			m.blocks = append(m.blocks, m.newBlock())
		}
		blocks := m.blocks[:len(pieces)]
		_ = m.threads.For(ctx, len(blocks), func(b int) { m.forward(&blocks[b], s, pieces[b], share, differentiate) })
		for _, b := range blocks {
			loss += b.loss
			for o := 0; differentiate && o < m.outputs; o++ {
				m.gradient.bias[o] += total(b.errors[o*lanes:][:lanes])
			}
		}
		if differentiate {
			_ = m.threads.For(ctx, len(m.sums), func(g int) { m.backward(g, blocks, at == 0, at+slab*lanes >= len(s.Rows)) })
		}
	}
	m.gradient.sharpness[0] = 0
	for g := 0; !m.keepWidth && g < len(m.sums); g++ {
		m.gradient.sharpness[0] += m.sums[g].sharpness
	}
	return loss
}

func total[T simd.Float](x []T) (sum T) {
	for _, v := range x {
		sum += v
	}
	return sum
}

func (m *mover[T]) forward(b *block[T], s Sample, rows []int, share float64, differentiate bool) {
	m.pack(b, s, rows)
	metric := simd.Dot
	if m.l1 {
		metric = simd.Absolute
	}
	for i := range b.errors {
		b.errors[i] = m.net.bias[i/lanes]
	}
	for g := range m.sums {
		from, to := m.span(g)
		values, nudged := b.values[from*lanes:to*lanes], b.nudged[from*lanes:to*lanes]
		m.ops.Pairwise(values, metric, b.byRow, b.terms, m.sources[from*m.columns:], m.terms[from:to], m.columns)
		if m.radial {
			m.ops.Clamp(values, 0, T(math.Inf(1))) // rounding can make a square negative
		}
		if differentiate {
			copy(nudged, values)
			m.ops.Polynomial(nudged, m.nudge)
			m.profile(nudged)
		}
		m.profile(values)
		packColumns(b.packed, values, lanes)
		m.ops.AddProduct(b.errors, b.packed, m.turned[from*m.outputs:], lanes, to-from)
	}

	if m.classes {
		m.divergence(b, s, rows, share)
	} else {
		m.squares(b, s, rows, share)
	}
	if differentiate {
		for line := range slices.Chunk(b.errors, lanes) {
			clear(line[len(rows):])
		}
		packColumns(b.errorsByRow, b.errors, lanes)
		packRows(b.errorsByOutput, b.errors, lanes)
		packColumns(b.byWidth, b.rows, m.width())
	}
}

// pack lays out the rows. Lanes beyond them keep earlier rows, which have no error.
func (m *mover[T]) pack(b *block[T], s Sample, rows []int) {
	scale, centre := m.scale*float64(m.factor), m.centre
	for i, row := range rows {
		z, lane := b.rows[i*m.width():], b.byRow[simd.PanelIndex(i, m.columns):]
		var length T
		for k, v := range s.X.Row(row).Values {
			c := T((v - centre[k]) * scale)
			z[k], lane[k*simd.Strip], length = c, c, length+c*c
		}
		if z[m.columns], z[m.columns+1] = 1, length; m.radial && !m.l1 {
			b.terms[i] = length
		}
	}
}

// squares turns the outputs into the slopes of the squared error, averaged over them.
func (m *mover[T]) squares(b *block[T], s Sample, rows []int, share float64) {
	b.loss = 0
	for i, row := range rows {
		w := share * s.weight(row) / float64(m.outputs)
		for o, y := range s.target(row) {
			e := float64(b.errors[o*lanes+i]) - y
			b.loss, b.errors[o*lanes+i] = b.loss+w*e*e, T(2*w*e)
		}
	}
}

// divergence turns the outputs into the slopes of -sum y log softmax(outputs).
func (m *mover[T]) divergence(b *block[T], s Sample, rows []int, share float64) {
	b.loss = 0
	for i, row := range rows {
		top := b.errors[i]
		for at := i; at < len(b.errors); at += lanes {
			if v := b.errors[at]; v > top {
				top = v
			}
		}
		var agreement float64
		for o, y := range s.target(row) {
			b.errors[o*lanes+i] -= top
			agreement += y * float64(b.errors[o*lanes+i])
		}
		b.loss -= share * s.weight(row) * agreement
	}
	m.ops.Clamp(b.errors, -30, 0) // which keeps subnormal numbers out
	m.ops.Exp2(b.errors, math.Log2E)
	for i, row := range rows {
		var sum float64
		for at := i; at < len(b.errors); at += lanes {
			sum += float64(b.errors[at])
		}
		w := share * s.weight(row)
		b.loss += w * math.Log(sum)
		for o, y := range s.target(row) {
			b.errors[o*lanes+i] = T(w/sum*float64(b.errors[o*lanes+i]) - w*y)
		}
	}
}

// backward adds the blocks to the sums of group g, which the first slab clears
// and the last turns into the gradient.
func (m *mover[T]) backward(g int, blocks []block[T], first, last bool) {
	from, to := m.span(g)
	s, padded := &m.sums[g], simd.Pad(m.outputs)
	if s.rows == nil {
		s.rows, s.weights, s.slopes = make([]T, (to-from)*m.width()), make([]T, (to-from)*padded), make([]T, (to-from)*lanes)
	}
	if first {
		clear(s.rows)
		clear(s.weights)
		s.sharpness = 0
	}
	for _, b := range blocks {
		values := b.values[from*lanes : to*lanes]
		if m.weighs {
			m.ops.AddProduct(s.weights, b.errorsByOutput, values, padded, lanes)
		}
		// slopes = h * dloss/dt, for each unit and row
		clear(s.slopes)
		m.ops.AddProduct(s.slopes, b.errorsByRow, m.net.weights[from*m.outputs:], lanes, m.outputs)
		m.ops.MultiplyDifference(s.slopes, b.nudged[from*lanes:], values)
		if m.l1 {
			m.addSigns(s, &b, from, to)
		} else {
			m.ops.AddProduct(s.rows, b.byWidth, s.slopes, m.width(), lanes)
		}
	}
	for j := from; last && j < to; j++ {
		copy(m.gradient.weights[j*m.outputs:][:m.outputs], s.weights[(j-from)*padded:])
		s.sharpness += m.chain(j, s.rows[(j-from)*m.width():])
	}
}

// addSigns gathers sum_i slope_i sign(a - x_i), and after it sum_i slope_i t_i, for t = |a - x|_1.
func (m *mover[T]) addSigns(s *sums[T], b *block[T], from, to int) {
	for j := from; j < to; j++ {
		sum, atom := s.rows[(j-from)*m.width():], m.sources[j*m.columns:][:m.columns]
		for i, slope := range s.slopes[(j-from)*lanes:][:lanes] {
			var t T
			for k, x := range b.rows[i*m.width():][:m.columns] {
				sign := T(math.Copysign(1, float64(atom[k]-x)))
				sum[k], t = sum[k]+slope*sign, t+sign*(atom[k]-x)
			}
			sum[m.columns] += slope * t
		}
	}
}

// chain sets the gradient of atom j from its sums over the rows' columns, and
// returns its part of the gradient in the sharpness.
func (m *mover[T]) chain(j int, sums []T) T {
	g, perNudge := m.gradient.atoms[j*m.columns:][:m.columns], 1/m.nudge[0]
	ones, lengths := sums[m.columns], sums[m.columns+1]
	if !m.radial || m.l1 {
		for k := range g {
			g[k] = sums[k] * m.factor * perNudge
		}
		if m.start.Offsets != nil {
			m.gradient.offsets[j] = ones * perNudge
		}
		return ones * perNudge
	}
	// t = |a - x|^2, where a and x are both multiplied by the factor
	var cross T
	for k, v := range m.atom(j) {
		a := v * m.factor
		g[k], cross = (a*ones-sums[k])*2*m.factor*perNudge, cross+a*sums[k]
	}
	return 2 * (lengths - 2*cross + m.terms[j]*ones) * perNudge
}
