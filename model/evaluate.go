package model

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/pairs"
	"github.com/kernwright/kernwright/metric"
)

// An Evaluation holds a model's scores on a dataset.
type Evaluation struct {
	// Rows is the number that were scored.
	Rows int

	// One of these two is nil.
	Regression     *metric.Regression
	Classification *metric.Classification

	// Positive is the positive class, if there is one. For a novelty detector it
	// is -1, the novel rows.
	Positive string
	// F1 is the positive class's, or the mean over classes if there is none.
	F1 float64
	// AUC is the mean, over the pairs of classes that occur, of the area under
	// the ROC curve of the pair's decision value. If there is a positive class,
	// only its pairs count. It is nil if no pair occurs.
	AUC *float64
	// LogLoss is nil but for labels, after [Model.WithProbabilities].
	LogLoss *float64

	// PredictTime runs from the parsed rows to their predictions.
	PredictTime time.Duration
	// Notes report what a user should know about the rows.
	Notes diag.Notes
}

// Evaluate predicts the rows of d and scores the predictions. Rows without a
// target or of weight 0 are left out, and each of the others counts once.
func (m *Model) Evaluate(ctx context.Context, d *data.Dataset, options PredictOptions) (*Evaluation, error) {
	target, err := m.parts.Encoding.Target(d)
	if err != nil {
		return nil, err
	}
	evaluate := m.evaluateNumbers
	if m.parts.Task != Regress {
		evaluate = m.evaluateClasses
	}
	e, err := evaluate(ctx, target.Dataset(), target, options)
	if err != nil {
		return nil, err
	}
	e.Rows, e.Notes = target.Dataset().Len(), append(target.Notes(), e.Notes...)
	return e, nil
}

func (m *Model) evaluateNumbers(ctx context.Context, d *data.Dataset, target *data.Target, options PredictOptions) (*Evaluation, error) {
	truth, err := target.Numbers()
	if err != nil {
		return nil, err
	}
	predicted := make([]float64, d.Len())
	e, err := m.timed(ctx, d, options, func(row, _ int, p Prediction) { predicted[row] = p.Value })
	if err != nil {
		return nil, err
	}
	e.Regression, err = metric.Regress(truth, predicted)
	return e, err
}

func (m *Model) timed(ctx context.Context, d *data.Dataset, options PredictOptions, visit func(row, class int, p Prediction)) (*Evaluation, error) {
	start := time.Now()
	options.Decisions = true // for the AUC
	notes, err := m.each(ctx, d, options, visit)
	return &Evaluation{PredictTime: time.Since(start), Notes: notes}, err
}

// trueClasses returns each row's class among the labels. Those that training never
// saw follow the model's own.
func (m *Model) trueClasses(target *data.Target) (labels []string, truth []int, err error) {
	found, truth, err := target.Classes()
	if err != nil {
		return nil, nil, err
	}
	d, k := target.Dataset(), len(m.labels())
	labels, class := slices.Clone(m.labels()), make([]int, len(found))
	for i, label := range found {
		if class[i] = data.IndexLabel(labels[:k], label); class[i] >= 0 {
			continue
		}
		if m.parts.Task == Novelty {
			return nil, nil, fmt.Errorf("%s: %q is %q, but a novelty detector is scored against 1 for an ordinary row and -1 for a novel one", d.Place(slices.Index(truth, i)), target.Name(), label)
		}
		class[i], labels = len(labels), append(labels, label)
	}
	if len(labels)-k == len(found) {
		return nil, nil, fmt.Errorf("%s: no label in %q is one of the model's: this one is %q, and the model has such as %q", d.Place(0), target.Name(), found[0], labels[0])
	}
	for row := range truth {
		truth[row] = class[truth[row]]
	}
	return labels, truth, nil
}

func (m *Model) evaluateClasses(ctx context.Context, d *data.Dataset, target *data.Target, options PredictOptions) (*Evaluation, error) {
	labels, truth, err := m.trueClasses(target)
	if err != nil {
		return nil, err
	}
	k := len(m.labels())
	predicted, versus, likelihood := make([]int, d.Len()), make([]float64, d.Len()*k), make([]float64, d.Len())
	e, err := m.timed(ctx, d, options, func(row, class int, p Prediction) {
		predicted[row] = class
		if truth[row] >= k || p.Label == "" { // or the row overflows
			return
		}
		if m.probable {
			likelihood[row] = p.Probabilities[truth[row]]
		}
		for other := range k {
			if other != truth[row] {
				versus[row*k+other] = p.Decisions[pairs.Index(truth[row], other, k)]
			}
		}
	})
	if err != nil {
		return nil, err
	}
	if e.Classification, err = metric.Classify(labels, truth, predicted); err != nil {
		return nil, err
	}
	if len(labels) > k {
		e.Notes = append(e.Notes, diag.Warnf("%s: training never saw %d of the labels, such as %q; their rows count as wrong", d.Name(), len(labels)-k, labels[k]))
	}
	if e.Positive = m.parts.Positive; m.parts.Task == Novelty {
		e.Positive = noveltyLabels[1]
	}
	positive := slices.Index(m.labels(), e.Positive)
	if e.F1 = e.Classification.MacroF1; positive >= 0 {
		e.F1 = e.Classification.Classes[positive].F1
	}
	e.AUC = pairs.AUC(k, positive, truth, func(row, other int) float64 { return versus[row*k+other] })
	if m.probable {
		e.LogLoss = new(metric.LogLoss(likelihood))
	}
	return e, nil
}
