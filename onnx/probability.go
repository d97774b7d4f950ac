package onnx

import (
	"slices"

	"github.com/kernwright/kernwright/internal/predict"
	"github.com/kernwright/kernwright/model"
)

// This file follows model/probability.go, constants and stopping rule included.

// probabilities returns those of a classifier's labels.
func (b *builder) probabilities(outputs value, p *model.Parts) value {
	k, sigmoids := len(p.Labels), p.Calibration.Sigmoids
	if probable, _ := model.New(*p); isSoftmax(probable) {
		return b.along(1, "Softmax", b.times(outputs, -sigmoids[0].A))
	}
	if p.PerClass {
		first, second := pairClasses(k)
		outputs = b.op("Sub", b.columns(outputs, k, first), b.columns(outputs, k, second))
	}
	var slopes, shifts []float64
	for _, s := range sigmoids {
		slopes, shifts = append(slopes, -s.A), append(shifts, -s.B)
	}
	chances := b.andRest(b.op("Sigmoid", b.plus(b.times(outputs, slopes...), shifts...)), 1e-7)
	if k == 2 {
		return chances
	}
	return b.couple(chances, k)
}

// density returns the probabilities that a row is ordinary, and that it is novel.
func (b *builder) density(decisions value, marks []float64) value {
	reached := b.rowSums(b.indicator("GreaterOrEqual", decisions, b.vector(marks)))
	return b.andRest(b.op("Div", reached, b.scalar(float64(len(marks)))), 0.001)
}

// andRest keeps probabilities a margin away from 0 and 1, and appends their complements.
func (b *builder) andRest(p value, margin float64) value {
	p = b.op("Min", b.op("Max", p, b.scalar(margin)), b.scalar(1-margin))
	return b.along(1, "Concat", p, b.op("Sub", b.scalar(1), p))
}

// couple takes the chances of each pair's first class and then of each pair's
// second, and returns the p that minimises p'Qp (Wu, Lin and Weng, JMLR 5, 2004).
func (b *builder) couple(chances value, k int) value {
	// With r_ij the chance that i beats j, Q has sum_j r_ji^2 on its diagonal and -r_ij r_ji off it.
	first, second := pairClasses(k)
	wins, identity := slices.Repeat([]int{2 * len(first)}, k*k), make([]float64, k*k)
	for pair := range first {
		wins[first[pair]*k+second[pair]], wins[second[pair]*k+first[pair]] = pair, len(first)+pair
	}
	for i := range k {
		identity[i*k+i] = 1
	}
	r := b.along(1, "Gather", b.along(1, "Concat", chances, b.zeros(chances, 1)), b.op("Reshape", b.ints(wins...), b.ints(k, k)))
	diagonal := b.node("", "ReduceSum", []value{b.op("Mul", r, r), b.ints(1)}, intAttribute("keepdims", 0))
	off := b.op("Mul", r, b.node("", "Transpose", []value{r}, intsAttribute("perm", 0, 2, 1)))

	// residual is p'Qp - Qp, which is 0 at the optimum.
	residual := func(b *builder, p value) value {
		others := b.op("Squeeze", b.op("MatMul", off, b.op("Unsqueeze", p, b.ints(2))), b.ints(2))
		qp := b.op("Sub", b.op("Mul", diagonal, p), others)
		return b.op("Sub", b.rowSums(b.op("Mul", p, qp)), qp)
	}
	return b.repeat(max(100, k), b.plus(b.zeros(chances, k), 1/float64(k)), func(b *builder, p value) (again, next value) {
		worst := b.node("", "ReduceMax", []value{b.op("Abs", residual(b, p))}, intsAttribute("axes", 1))
		unsettled := b.indicator("GreaterOrEqual", worst, b.scalar(0.005/float64(k)))
		next = b.overRows(b.floats(identity, k, k), p, func(b *builder, p, class value) value {
			step := b.fold("Mul", []value{b.op("Div", residual(b, p), diagonal), unsettled, class})
			return b.op("Div", b.op("Add", p, step), b.plus(b.rowSums(step), 1))
		})
		return b.cast(b.node("", "ReduceSum", []value{unsettled}, intAttribute("keepdims", 0)), boolType), next
	})
}
func isSoftmax(m *model.Model) bool {
	m, _ = m.WithProbabilities()
	return predict.Of(m).Rule().IsSoftmax()
}
