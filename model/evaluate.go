package model

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/metric"
)

// An Evaluation holds a model's scores on a dataset.
type Evaluation struct {
	// Rows is the number that were scored.
	Rows int

	// One of these two is nil.
	Regression     *metric.Regression
	Classification *metric.Classification

	// F1 is the positive class's, or the mean over classes if there is none.
	F1 float64
	// AUC is the mean, over the pairs of classes that occur, of the area under
	// the ROC curve of the pair's decision value. If there is a positive class,
	// only its pairs count. It is nil if no pair occurs.
	AUC *float64

	// PredictTime runs from the parsed rows to their predictions.
	PredictTime time.Duration
	// Notes report what a user should know about the rows.
	Notes []string
}

// Evaluate predicts the rows of d and scores the predictions. Rows without a
// target or of weight 0 are left out, and each of the others counts once.
func (m *Model) Evaluate(ctx context.Context, d *data.Dataset, options Options) (*Evaluation, error) {
	target, err := m.parts.Encoding.Target(d)
	if err != nil {
		return nil, err
	}
	evaluate := m.evaluateNumbers
	if m.parts.Task == Classify {
		evaluate = m.evaluateClasses
	}
	e, err := evaluate(ctx, target.Dataset(), target, options)
	if err != nil {
		return nil, err
	}
	e.Rows, e.Notes = target.Dataset().Len(), append(target.Notes(), e.Notes...)
	return e, nil
}

func (m *Model) evaluateNumbers(ctx context.Context, d *data.Dataset, target *data.Target, options Options) (*Evaluation, error) {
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

func (m *Model) timed(ctx context.Context, d *data.Dataset, options Options, visit func(row, class int, p Prediction)) (*Evaluation, error) {
	start := time.Now()
	notes, err := m.each(ctx, d, options, visit)
	return &Evaluation{PredictTime: time.Since(start), Notes: notes}, err
}

func (m *Model) evaluateClasses(ctx context.Context, d *data.Dataset, target *data.Target, options Options) (*Evaluation, error) {
	found, truth, err := target.Classes()
	if err != nil {
		return nil, err
	}
	// Labels that training never saw follow the model's own.
	k, labels, class := len(m.parts.Labels), slices.Clone(m.parts.Labels), make([]int, len(found))
	for i, label := range found {
		if class[i] = data.IndexLabel(labels[:k], label); class[i] < 0 {
			class[i], labels = len(labels), append(labels, label)
		}
	}
	if len(labels)-k == len(found) {
		return nil, fmt.Errorf("%s: no label in %q is one of the model's: this one is %q, and the model has such as %q", d.Place(0), target.Name(), found[0], labels[0])
	}
	for row := range truth {
		truth[row] = class[truth[row]]
	}

	predicted, versus := make([]int, d.Len()), make([]float64, d.Len()*k)
	e, err := m.timed(ctx, d, options, func(row, class int, p Prediction) {
		predicted[row] = class
		for other := 0; other < k && truth[row] < k; other++ {
			if other != truth[row] {
				versus[row*k+other] = p.Decisions[pairIndex(truth[row], other, k)]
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
		e.Notes = append(e.Notes, fmt.Sprintf("warning: %s: training never saw %d of the labels, such as %q; their rows count as wrong", d.Name(), len(labels)-k, labels[k]))
	}
	positive := slices.Index(m.parts.Labels, m.parts.Positive)
	if e.F1 = e.Classification.MacroF1; positive >= 0 {
		e.F1 = e.Classification.Classes[positive].F1
	}
	e.AUC = meanAUC(k, positive, truth, versus)
	return e, nil
}

// pairIndex returns the output that decides between two of k classes.
func pairIndex(a, b, k int) int {
	a, b = min(a, b), max(a, b)
	return a*(2*k-a-1)/2 + b - a - 1
}

// meanAUC takes versus[row*k+c], the output that decides between a row's true class and c.
func meanAUC(k, positive int, truth []int, versus []float64) *float64 {
	members := make([][]int, k)
	for row, class := range truth {
		if class < k {
			members[class] = append(members[class], row)
		}
	}
	scores := func(class, other int) []float64 {
		s := make([]float64, len(members[class]))
		for i, row := range members[class] {
			s[i] = versus[row*k+other]
		}
		return s
	}
	var sum, pairs float64
	for a := range k {
		for b := a + 1; b < k; b++ {
			if len(members[a]) > 0 && len(members[b]) > 0 && (positive < 0 || positive == a || positive == b) {
				sum, pairs = sum+metric.AUC(scores(a, b), scores(b, a)), pairs+1
			}
		}
	}
	if pairs == 0 {
		return nil
	}
	return new(sum / pairs)
}
