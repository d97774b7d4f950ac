// Package score scores a model's predictions against the targets of their rows.
package score

import (
	"slices"

	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/predict"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/metric"
)

// Targets are what predictions are scored against: numbers, or else classes.
type Targets struct {
	// Y holds each row's number, if there are no labels.
	Y []float64

	// Labels are those that the model predicts.
	Labels []string
	// Positive is one of them, or empty.
	Positive string
	// Unseen are the other labels that the rows have. Their rows count as wrong.
	Unseen []string
	// Class holds each row's index into Labels followed by Unseen.
	Class []int

	// Weights are those by which the rows count, or nil.
	Weights metric.Weights
}

// Novelty returns the labels of a novelty detector, with no rows. The novel rows are positive.
func Novelty() Targets {
	labels := predict.NoveltyLabels()
	return Targets{Labels: labels, Positive: labels[1]}
}

// WithClasses returns t for rows whose classes index the labels found in them. Those
// need not be spelled as t's are.
func (t Targets) WithClasses(found []string, class []int) Targets {
	t.Unseen = nil
	index := make([]int, len(found))
	for i, label := range found {
		index[i] = dataops.IndexLabel(t.Labels, label)
		if index[i] < 0 {
			index[i] = len(t.Labels) + len(t.Unseen)
			t.Unseen = append(t.Unseen, label)
		}
	}
	t.Class = seq.Pick(index, class)
	return t
}

// AnySeen reports whether some row has one of the Labels.
func (t Targets) AnySeen() bool {
	return slices.ContainsFunc(t.Class, func(class int) bool { return class < len(t.Labels) })
}

// Counts returns the number of rows that have each of the Labels, or nil if there are no classes.
func (t Targets) Counts() []int {
	if t.Class == nil {
		return nil
	}
	counts := make([]int, len(t.Labels))
	for _, class := range t.Class {
		if class < len(counts) {
			counts[class]++
		}
	}
	return counts
}

// Pick returns the targets of some of the rows.
func (t Targets) Pick(rows []int) Targets {
	if t.areNumbers() {
		t.Y = seq.Pick(t.Y, rows)
	} else {
		t.Class = seq.Pick(t.Class, rows)
	}
	if t.Weights != nil {
		t.Weights = seq.Pick(t.Weights, rows)
	}
	return t
}

func (t Targets) areNumbers() bool { return len(t.Labels) == 0 }

// positive returns the index of the positive label, or -1.
func (t Targets) positive() int { return slices.Index(t.Labels, t.Positive) }
