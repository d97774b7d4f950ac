package tune

import (
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/learn/problem"
	"github.com/kernwright/kernwright/internal/score"
	"github.com/kernwright/kernwright/model"
)

// targetsOf returns what the predictions for p's own rows are scored against. Novelty
// detection trains without a target, so it needs one only if there are no validation rows.
func targetsOf(p *problem.Problem, hasValidation bool) (score.Targets, error) {
	switch {
	case p.Task != model.Novelty:
		return score.Targets{Labels: p.Labels, Positive: p.Positive, Class: p.Class, Y: p.Y}, nil
	case hasValidation:
		return score.Novelty(), nil
	default:
		return noveltyTargets(p)
	}
}

// noveltyTargets reads a target that must call each row an inlier or an outlier.
func noveltyTargets(p *problem.Problem) (score.Targets, error) {
	refuse := func(cause *diag.Error) (score.Targets, error) {
		return score.Targets{}, cause.At(p.Place()).
			Advise("to tune novelty detection, label inliers 1 and outliers -1, here or in a %v file", diag.Validation)
	}
	target, err := p.Data.Target()
	if err != nil || dataops.TargetRows(target).Len() < p.Data.Len() {
		return refuse(diag.Errorf("not every row has a target"))
	}
	t, err := withClasses(score.Novelty(), target)
	if err != nil || t.Unseen != nil {
		return refuse(diag.Errorf("the target %q holds more than 1 and -1", target.Name()))
	}
	if slices.Contains(t.Counts(), 0) {
		return refuse(diag.Errorf("every row has the same label, so a model that always gives it would win"))
	}
	return t, nil
}

// withClasses returns t's labels with the target's rows, of which some must have such a label.
func withClasses(t score.Targets, target *data.Target) (score.Targets, error) {
	found, class, err := target.Classes()
	if err != nil {
		return score.Targets{}, err
	}
	t = t.WithClasses(found, class)
	if !t.AnySeen() {
		return score.Targets{}, diag.Errorf("no label in %q is one that a model can give: "+
			"this one is %q, and those are such as %q", target.Name(), found[0], t.Labels[0]).
			At(dataops.Place(dataops.TargetRows(target), 0))
	}
	return t, nil
}

// rarestClass returns the first of the smallest classes that have rows, and its size.
func rarestClass(t score.Targets) (class, size int) {
	for c, count := range t.Counts() {
		if count > 0 && (size == 0 || count < size) {
			class, size = c, count
		}
	}
	return class, size
}
