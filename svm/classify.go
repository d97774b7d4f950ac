package svm

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/fit"
	"github.com/kernwright/kernwright/internal/smo"
)

func (t *trainer) classify(ctx context.Context, target *data.Target) (*fit.Result, error) {
	labels, class, err := target.Classes()
	if err != nil {
		return nil, err
	}
	// As in LIBSVM, the decision value of labels -1 and 1 has the label's sign.
	if len(labels) == 2 && data.IndexLabel(labels, "-1") == 0 && data.IndexLabel(labels, "1") == 1 {
		slices.Reverse(labels)
		for i := range class {
			class[i] = 1 - class[i]
		}
	}
	t.parts.Labels = labels

	totals := make([]float64, len(labels))
	for i, cost := range t.job.Cost {
		totals[class[i]] += cost
	}
	weights, err := t.classWeights(totals)
	if err != nil {
		return nil, err
	}
	for i := 0; weights != nil && i < len(class); i++ {
		t.job.Cost[i] *= weights[class[i]]
	}
	t.parts.Training.ClassWeights = weights
	if t.parts.Positive, err = t.positive(class); err != nil {
		return nil, err
	}

	if len(labels) == 1 {
		t.note("warning: every row has the label %q, so the model is a constant", labels[0])
	}
	if t.Epsilon != nil {
		t.note("warning: epsilon has no effect on a classifier")
	}
	r, err := t.job.Classify(ctx, class, len(labels))
	if err == nil && len(labels) > 1 && r.Status == smo.Converged && r.Spread < 0.01 { // of a margin of 1
		t.note("warning: the model is nearly a constant, as the kernel barely tells the classes apart; raise the cost, or change the rate or depth")
	}
	return r, err
}

// classWeights returns each class's weight, given its total cost, or nil if all are 1.
func (t *trainer) classWeights(totals []float64) ([]float64, error) {
	if !t.Balanced && len(t.ClassWeights) == 0 {
		return nil, nil
	}
	weights := slices.Repeat([]float64{1}, len(totals))
	if t.Balanced {
		var mean float64
		for _, total := range totals {
			mean += total / float64(len(totals))
		}
		for c, total := range totals {
			weights[c] = mean / total
		}
	}
	for _, label := range slices.Sorted(maps.Keys(t.ClassWeights)) {
		c, err := t.class("--class-weight", label)
		if err != nil {
			return nil, err
		}
		weights[c] *= t.ClassWeights[label]
	}
	return weights, nil
}

// positive returns the label that the user named, or the rarer of two. Of two
// as common as each other it takes the later in the alphabet, or 1 before -1.
func (t *trainer) positive(class []int) (string, error) {
	labels := t.parts.Labels
	if t.Positive != "" {
		c, err := t.class("--positive", t.Positive)
		return labels[max(c, 0)], err
	}
	if len(labels) != 2 {
		return "", nil
	}
	second := 0
	for _, c := range class {
		second += c
	}
	if 2*second < len(class) || 2*second == len(class) && data.Text(labels[1]).String() > data.Text(labels[0]).String() {
		return labels[1], nil
	}
	return labels[0], nil
}

func (t *trainer) class(flag, label string) (int, error) {
	labels := t.parts.Labels
	c := data.IndexLabel(labels, label)
	if c < 0 {
		return c, fmt.Errorf("%s: %s %s: no row has that label; the labels start %q", t.d.Name(), flag, label, labels[:min(len(labels), 10)])
	}
	return c, nil
}
