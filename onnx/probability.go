package onnx

import (
	"slices"

	"github.com/kernwright/kernwright/internal/pairs"
	"github.com/kernwright/kernwright/internal/predict"
)

// probabilities returns those of the labels, by the steps and the stopping rule of package predict.
func (b *builder) probabilities(outputs value, rule predict.Rule) value {
	k := len(rule.Labels)
	calibration := rule.Calibration
	if len(calibration.Marks) > 0 {
		return b.density(outputs, calibration.Marks)
	}
	if calibration.Link != nil {
		return b.link(outputs, k, *calibration.Link)
	}
	if rule.IsSoftmax() {
		return b.along(1, "Softmax", b.times(outputs, -calibration.Sigmoids[0].A))
	}

	decisions := outputs
	if rule.PerClass {
		decisions = b.differences(outputs, k)
	}
	var slopes, shifts []float64
	for _, s := range calibration.Sigmoids {
		slopes = append(slopes, -s.A)
		shifts = append(shifts, -s.B)
	}
	logits := b.plus(b.times(decisions, slopes...), shifts...)
	chances := b.withComplements(b.op("Sigmoid", logits), predict.LeastPairProbability)
	if k == 2 {
		return chances
	}
	return b.couple(chances, k)
}

// link returns the probabilities of [predict.Link], from one output for each of k classes, or one for two.
func (b *builder) link(outputs value, k int, l predict.Link) value {
	if k == 2 {
		outputs = b.times(b.sideBySide(outputs, b.op("Neg", outputs)), 0.5)
	}
	shortfall := b.times(b.minus(b.rowSums(outputs), 1), -1/float64(k))
	t := b.times(b.minus(b.op("Add", outputs, shortfall), l.Floor), 1/l.Softness)

	// Within its reach, softplus is log(1 + e^t). It is t above that, and e^t below. The reach is
	// half of predict's on the low side, where 1 + e^t would lose too many digits.
	const low, high = -predict.LinkReach / 2.0, predict.LinkReach
	within := b.op("Min", b.op("Max", t, b.scalar(low)), b.scalar(high))
	beyond := b.op("Sub", t, within)
	softplus := b.op("Log", b.plus(b.op("Exp", within), 1))
	logs := b.op("Log", b.op("Add", softplus, b.op("Max", beyond, b.scalar(0))))
	logs = b.op("Add", logs, b.op("Min", beyond, b.scalar(0)))
	return b.along(1, "Softmax", b.times(logs, l.Power))
}

// differences turns the scores of k classes into each pair's decision value.
func (b *builder) differences(scores value, k int) value {
	var firsts, seconds []int
	for first, second := range pairs.All(k) {
		firsts = append(firsts, first)
		seconds = append(seconds, second)
	}
	return b.op("Sub", b.columns(scores, k, firsts), b.columns(scores, k, seconds))
}

// density returns the probabilities that a row is ordinary, and that it is novel.
func (b *builder) density(decisions value, marks []float64) value {
	reached := b.rowSums(b.indicator("GreaterOrEqual", decisions, b.vector(marks)))
	share := b.op("Div", reached, b.scalar(float64(len(marks))))
	return b.withComplements(share, predict.LeastDensity)
}

// withComplements keeps probabilities a margin away from 0 and 1, and appends their complements.
func (b *builder) withComplements(p value, margin float64) value {
	p = b.op("Max", p, b.scalar(margin))
	p = b.op("Min", p, b.scalar(1-margin))
	return b.sideBySide(p, b.op("Sub", b.scalar(1), p))
}

// couple takes the chances of each pair's first class and then of each pair's
// second, and returns the p that minimises p'Qp (Wu, Lin and Weng, JMLR 5, 2004).
func (b *builder) couple(chances value, k int) value {
	q := b.couplingMatrix(chances, k)
	equal := b.plus(b.zeros(chances, k), 1/float64(k))
	return b.repeat(max(predict.CouplingSweeps, k), equal, func(b *builder, p value) (again, next value) {
		worst := b.node("ReduceMax", []value{b.op("Abs", q.residual(b, p))}, intsAttribute("axes", 1))
		unconverged := b.indicator("GreaterOrEqual", worst, b.scalar(predict.CouplingTolerance/float64(k)))

		// A sweep moves one class at a time, and leaves the rows that have converged.
		next = b.overRows(b.identity(k), p, func(b *builder, p, class value) value {
			step := b.op("Div", q.residual(b, p), q.diagonal)
			step = b.fold("Mul", step, unconverged, class)
			moved := b.op("Add", p, step)
			return b.op("Div", moved, b.plus(b.rowSums(step), 1))
		})
		again = b.cast(b.node("ReduceSum", []value{unconverged}, dropAxes), boolType)
		return again, next
	})
}

// A couplingMatrix is each input row's Q. With r_ij the chance that class i beats j, that
// has sum_j r_ji^2 on its diagonal and -r_ij r_ji off it.
type couplingMatrix struct {
	diagonal value
	off      value // [rows, k, k], without the minus sign
}

func (b *builder) couplingMatrix(chances value, k int) couplingMatrix {
	// r_ij is the column at[i*k+j] of the chances, and r_ii a column of zeros after them.
	count := pairs.Count(k)
	at := slices.Repeat([]int{2 * count}, k*k)
	for i, j := range pairs.All(k) {
		at[i*k+j] = pairs.Index(i, j, k)
		at[j*k+i] = pairs.Index(i, j, k) + count
	}
	padded := b.sideBySide(chances, b.zeros(chances, 1))
	r := b.along(1, "Gather", padded, b.op("Reshape", b.ints(at...), b.ints(k, k)))

	diagonal := b.sumOut(1, b.op("Mul", r, r))
	transposed := b.node("Transpose", []value{r}, intsAttribute("perm", 0, 2, 1))
	return couplingMatrix{diagonal: diagonal, off: b.op("Mul", r, transposed)}
}

// residual returns p'Qp - Qp, which is 0 at the optimum.
func (q couplingMatrix) residual(b *builder, p value) value {
	others := b.squeeze(2, b.op("MatMul", q.off, b.unsqueeze(2, p)))
	qp := b.op("Sub", b.op("Mul", q.diagonal, p), others)
	return b.op("Sub", b.rowSums(b.op("Mul", p, qp)), qp)
}

func (b *builder) identity(k int) value {
	elements := make([]float64, k*k)
	for i := range k {
		elements[i*k+i] = 1
	}
	return b.floats(elements, k, k)
}
