package tune

import (
	"fmt"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/fit"
	"github.com/kernwright/kernwright/metric"
	"github.com/kernwright/kernwright/model"
)

// A truth is what held-out predictions are scored against: classes, or else numbers.
type truth struct {
	labels   []string
	positive int // -1 for none
	class    []int
	y        []float64
}

// truthOf returns p's own target. Novelty detection trains without one, but its
// folds can be scored only if the target tells inliers from outliers.
func truthOf(p *fit.Problem, validated bool) (truth, error) {
	if p.Task != model.Novelty || validated {
		return truth{p.Labels, slices.Index(p.Labels, p.Positive), p.Class, p.Y}, nil
	}
	const advice = "to tune novelty detection, label inliers 1 and outliers -1, here or in a --validation file"
	target, err := p.Data.Target()
	if err != nil || target.Dataset().Len() < p.Data.Len() {
		return truth{}, fmt.Errorf("%s: not every row has a target; %s", p.Data.Name(), advice)
	}
	t := truth{labels: []string{"1", "-1"}, positive: 1}
	found, class, err := target.Classes()
	if err != nil {
		return t, fmt.Errorf("%s: the target %q does not hold labels; %s", p.Data.Name(), target.Name(), advice)
	}
	for row, c := range class {
		if t.class = append(t.class, data.IndexLabel(t.labels, found[c])); t.class[row] < 0 {
			return t, fmt.Errorf("%s: the label is %q; %s", p.Data.Place(row), found[c], advice)
		}
	}
	if len(found) == 1 {
		return t, fmt.Errorf("%s: every row has the label %s, so a model that always says so would win; %s", p.Data.Name(), found[0], advice)
	}
	return t, nil
}

// counts counts each class among the given rows, or among all if they are nil.
func (t truth) counts(rows []int) []int {
	if t.class == nil {
		return nil
	}
	counts, class := make([]int, len(t.labels)), t.class
	if rows != nil {
		class = pick(class, rows)
	}
	for _, c := range class {
		counts[c]++
	}
	return counts
}

// evaluate scores the predictions of some rows, as [model.Model.Evaluate] would.
func (t truth) evaluate(rows []int, predictions []model.Prediction) (e *model.Evaluation, err error) {
	e = &model.Evaluation{Rows: len(rows)}
	if t.class == nil {
		values := make([]float64, len(rows))
		for i, p := range predictions {
			values[i] = p.Value
		}
		e.Regression, err = metric.Regress(pick(t.y, rows), values)
		return e, err
	}
	class, predicted, k := pick(t.class, rows), make([]int, len(rows)), len(t.labels)
	for i, p := range predictions {
		predicted[i] = slices.Index(t.labels, p.Label)
	}
	if e.Classification, err = metric.Classify(t.labels, class, predicted); err != nil {
		return nil, err
	}
	if e.F1 = e.Classification.MacroF1; t.positive >= 0 {
		e.F1 = e.Classification.Classes[t.positive].F1
	}
	e.AUC = metric.PairAUC(k, t.positive, class, func(i, other int) float64 { return predictions[i].Decisions[metric.Pair(class[i], other, k)] })
	return e, nil
}

func pick[T any](values []T, rows []int) []T {
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = values[row]
	}
	return picked
}
