package tune

import (
	"fmt"
	"slices"

	"github.com/kernwright/kernwright/internal/learn/fit"
	"github.com/kernwright/kernwright/internal/pairs"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/metric"
	"github.com/kernwright/kernwright/model"
)

// A truth is what held-out predictions are scored against: classes, or else numbers.
type truth struct {
	labels []string
	// unseen labels follow them in the numbering of classes.
	unseen   []string
	positive int // -1 for none
	class    []int
	y        []float64
}

// truthOf returns p's own target. Novelty detection trains without one, but its
// folds can be scored only if the target tells inliers from outliers.
func truthOf(p *fit.Problem, validated bool) (truth, error) {
	if p.Task != model.Novelty {
		return truth{labels: p.Labels, positive: slices.Index(p.Labels, p.Positive), class: p.Class, y: p.Y}, nil
	}
	t := truth{labels: []string{"1", "-1"}, positive: 1}
	if validated {
		return t, nil
	}
	const advice = "to tune novelty detection, label inliers 1 and outliers -1, here or in a --validation file"
	target, err := p.Data.Target()
	if err != nil || target.Dataset().Len() < p.Data.Len() {
		return truth{}, fmt.Errorf("%s: not every row has a target; %s", p.Data.Name(), advice)
	}
	switch err := t.match(target); {
	case err != nil || t.unseen != nil:
		return t, fmt.Errorf("%s: the target %q holds more than 1 and -1; %s", p.Data.Name(), target.Name(), advice)
	case slices.Min(t.counts()) == 0:
		return t, fmt.Errorf("%s: every row has the same label, so a model that always gives it would win; %s", p.Data.Name(), advice)
	}
	return t, nil
}

// counts counts the rows of each label.
func (t truth) counts() []int {
	if t.class == nil {
		return nil
	}
	counts := make([]int, len(t.labels)+len(t.unseen))
	for _, c := range t.class {
		counts[c]++
	}
	return counts[:len(t.labels)]
}

func (t truth) pick(rows []int) truth {
	if t.class != nil {
		t.class = seq.Pick(t.class, rows)
	} else {
		t.y = seq.Pick(t.y, rows)
	}
	return t
}

// evaluate scores a prediction for each row, as [model.Model.Evaluate] would.
func (t truth) evaluate(predictions []model.Prediction) (e *model.Evaluation, err error) {
	e = &model.Evaluation{Rows: len(predictions)}
	if t.class == nil {
		values := make([]float64, e.Rows)
		for i, p := range predictions {
			values[i] = p.Value
		}
		e.Regression, err = metric.Regress(t.y, values)
		return e, err
	}
	class, predicted, k := t.class, make([]int, e.Rows), len(t.labels)
	for i, p := range predictions {
		predicted[i] = slices.Index(t.labels, p.Label)
	}
	if e.Classification, err = metric.Classify(slices.Concat(t.labels, t.unseen), class, predicted); err != nil {
		return nil, err
	}
	if e.F1 = e.Classification.MacroF1; t.positive >= 0 {
		e.F1 = e.Classification.Classes[t.positive].F1
	}
	e.AUC = pairs.AUC(k, t.positive, class, func(i, other int) float64 { return predictions[i].Decisions[pairs.Index(class[i], other, k)] })
	return e, nil
}
