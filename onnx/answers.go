package onnx

import (
	"slices"
	"strconv"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/model"
)

// The names of the outputs.
const (
	prediction    = "prediction"
	decision      = "decision"
	scores        = "scores"
	probabilities = "probabilities"
)

// answers declares the graph's outputs, from the encoded rows.
func (x *exporter) answers(features value, p *model.Parts) {
	if len(p.Expansion.Outputs) == 0 { // a classifier of one label
		zeros := x.zeros(features, 1)
		x.label(zeros, p.Labels)
		if p.Calibration != nil {
			x.output(Tensor{probabilities, float64Type, 1}, x.plus(zeros, 1))
		}
		return
	}
	outputs := x.expansion(features, &p.Expansion)
	switch p.Task {
	case model.Regress:
		x.output(Tensor{prediction, float64Type, 0}, x.flat(x.plus(x.times(outputs, p.Target.Spread), p.Target.Center)))
	case model.Novelty:
		x.label(x.votes(outputs, 2), []string{"1", "-1"})
		x.output(Tensor{decision, float64Type, 1}, outputs)
		if p.Calibration != nil {
			x.output(Tensor{probabilities, float64Type, 2}, x.density(outputs, p.Calibration.Marks))
		}
	default:
		x.classify(outputs, p)
	}
}

func (x *exporter) classify(outputs value, p *model.Parts) {
	k := len(p.Labels)
	if p.PerClass {
		x.label(outputs, p.Labels)
		x.output(Tensor{scores, float64Type, k}, outputs)
	} else {
		x.label(x.votes(outputs, k), p.Labels)
		decisions := outputs
		if k == 2 && p.Positive != p.Labels[0] {
			decisions = x.op("Neg", outputs)
		}
		x.output(Tensor{decision, float64Type, len(p.Expansion.Outputs)}, decisions)
	}
	if p.Calibration != nil {
		x.output(Tensor{probabilities, float64Type, k}, x.probabilities(outputs, p))
	}
}

// label predicts the first label with the most merit: as a number if all are whole numbers.
func (x *exporter) label(merits value, labels []string) {
	x.describe("labels", labels)
	class := x.node("", "ArgMax", []value{merits}, intAttribute("axis", 1), intAttribute("keepdims", 0))
	var numbers []int
	for _, label := range labels {
		n, err := strconv.Atoi(data.Text(label).String())
		// 007 is a name, and would not survive as a number.
		if err != nil || slices.Contains(numbers, n) || len(label) > 1 && label[0] == '0' && label[1] != '.' {
			x.output(Tensor{prediction, stringType, 0}, x.op("Gather", x.strings(labels), class))
			return
		}
		numbers = append(numbers, n)
	}
	x.output(Tensor{prediction, int64Type, 0}, x.op("Gather", x.ints(numbers...), class))
}

// pairClasses returns the classes of each decision value.
func pairClasses(classes int) (first, second []int) {
	for i := range classes {
		for j := i + 1; j < classes; j++ {
			first, second = append(first, i), append(second, j)
		}
	}
	return first, second
}

// votes counts each class's wins. Class c starts with the c pairs in which it is
// second, and a decision value above 0 moves a vote to its pair's first.
func (b *builder) votes(decisions value, classes int) value {
	first, second := pairClasses(classes)
	moves, start := make([]data.Row, classes), make([]float64, classes)
	for pair := range first {
		to, from := &moves[first[pair]], &moves[second[pair]]
		to.Index, to.Values = append(to.Index, int32(pair)), append(to.Values, 1)
		from.Index, from.Values = append(from.Index, int32(pair)), append(from.Values, -1)
		start[second[pair]]++
	}
	return b.plus(b.product(b.indicator("Greater", decisions, b.scalar(0)), len(first), moves), start...)
}
