package tune

import (
	"cmp"
	"context"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/learn/split"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/model"
)

const defaultFolds = 5

// A fold is one way to train and score. Its rows are the problem's.
type fold struct {
	held   []bool // not trained on: the scored rows, and those of an outer fold
	scored []int  // nil for the validation rows
	// encoding is nil if the fold's would give the same features as the problem's own.
	encoding *data.Encoding
}

// makeSelections splits the rows into folds: once for all of them, and once without each outer fold.
func (s *search) makeSelections(ctx context.Context) error {
	groups, err := s.rowGroups()
	if err != nil {
		return err
	}
	all := seq.Range(0, s.problem.Data.Len())
	folds, err := s.innerFolds(ctx, all, groups)
	if err != nil {
		return err
	}
	s.selections = []*selection{{folds: folds}}
	s.noteMissingClasses(folds)
	if s.settings.OuterFolds == 0 {
		return nil
	}

	foldOf, err := s.assignFolds(all, groups, s.settings.OuterFolds, diag.OuterFolds)
	if err != nil {
		return err
	}
	for f := range s.settings.OuterFolds {
		training, scored := split.Rows(foldOf, f)
		inner, err := s.innerFolds(ctx, training, groups)
		if err != nil {
			return err
		}
		outer, err := s.newFold(ctx, training, scored)
		if err != nil {
			return err
		}
		s.selections = append(s.selections, &selection{index: f + 1, folds: inner, outer: outer})
	}
	return nil
}

// rowGroups numbers the groups of rows that no fold may split, and returns each
// row's. The user's own folds are such groups. It returns nil if there are none.
func (s *search) rowGroups() ([]int, error) {
	d := s.dataset
	foldOf, names := s.settings.FoldOf, s.settings.Groups
	origins := make([]int, s.problem.Data.Len())
	for row := range origins {
		origins[row] = s.problem.Origin(row)
	}
	var groups []int
	switch {
	case foldOf != nil && len(foldOf) != d.Len():
		return nil, diag.Errorf("%s has %d rows, but the folds are given for %d", d.Name(), d.Len(), len(foldOf)).
			Advise("%v takes one integer for each row", diag.FoldOf)
	case names != nil && len(names) != d.Len():
		return nil, diag.Errorf("%s has %d rows, but the groups are given for %d", d.Name(), d.Len(), len(names))
	case foldOf != nil:
		groups, _ = split.Number(seq.Pick(foldOf, origins))
	case names != nil:
		groups, _ = split.Number(seq.Pick(names, origins))
	}
	return groups, nil
}

// innerFolds returns the folds of a selection that sees only the given rows.
func (s *search) innerFolds(ctx context.Context, rows, groups []int) ([]*fold, error) {
	if s.validation != nil {
		f, err := s.newFold(ctx, rows, nil)
		return []*fold{f}, err
	}
	foldOf, err := s.assignInnerFolds(rows, groups)
	if err != nil {
		return nil, err
	}
	folds := make([]*fold, slices.Max(foldOf)+1)
	for f := range folds {
		training, scored := split.Rows(foldOf, f)
		folds[f], err = s.newFold(ctx, seq.Pick(rows, training), seq.Pick(rows, scored))
		if err != nil {
			return nil, err
		}
	}
	return folds, nil
}

// assignInnerFolds returns the fold of each of the rows, which the user may have given.
func (s *search) assignInnerFolds(rows, groups []int) ([]int, error) {
	if s.settings.FoldOf == nil {
		return s.assignFolds(rows, groups, cmp.Or(s.settings.Folds, defaultFolds), diag.Folds)
	}
	foldOf, given := split.Number(seq.Pick(groups, rows))
	if len(given) < 2 {
		return nil, diag.Errorf("%v leaves a search only one fold", diag.FoldOf).
			At(s.problem.Place()).
			Advise("it must name two or more, and more than that with %v", diag.OuterFolds)
	}
	return foldOf, nil
}

// assignFolds splits the rows into so many folds, as the setting asks, and returns each one's fold.
func (s *search) assignFolds(rows, groups []int, folds int, setting diag.Setting) ([]int, error) {
	p := s.problem
	if len(rows) < folds {
		return nil, diag.Errorf("%d rows cannot make %d folds", len(rows), folds).
			At(p.Place()).
			Advise("lower %v", setting)
	}
	if len(rows) == p.Data.Len() {
		s.noteRareClass(folds, setting)
	}
	if groups == nil {
		return split.Stratified(s.strata(rows, folds), folds, p.Settings.Seed), nil
	}
	groupOf, present := split.Number(seq.Pick(groups, rows))
	if len(present) < folds {
		return nil, diag.Errorf("%d groups of rows cannot make %d folds", len(present), folds).
			At(p.Place()).
			Advise("lower %v", setting)
	}
	class := make([]int, len(rows))
	if s.targets.Class != nil {
		class = seq.Pick(s.targets.Class, rows)
	}
	return split.Grouped(class, groupOf, folds, p.Settings.Seed), nil
}

// strata returns the rows' classes, or else their targets' deciles, each with a row for every fold.
func (s *search) strata(rows []int, folds int) []int {
	const quantiles = 10
	if s.targets.Class != nil {
		return seq.Pick(s.targets.Class, rows)
	}
	strata := make([]int, len(rows))
	if s.problem.Task != model.Regress {
		return strata
	}
	y := seq.Pick(s.problem.Y, rows)
	sorted := slices.Sorted(slices.Values(y))
	size := max(folds, len(y)/quantiles)
	for i, v := range y {
		rank, _ := slices.BinarySearch(sorted, v)
		strata[i] = rank / size
	}
	return strata
}

func (s *search) newFold(ctx context.Context, training, scored []int) (*fold, error) {
	if err := cmp.Or(ctx.Err(), s.checkScorable(scored)); err != nil {
		return nil, err
	}
	f := &fold{held: slices.Repeat([]bool{true}, s.problem.Data.Len()), scored: scored}
	for _, row := range training {
		f.held[row] = false
	}
	if len(training) == len(f.held) {
		return f, nil
	}
	var err error
	f.encoding, err = foldEncoding(s.problem, training)
	return f, err
}

// checkScorable refuses a fold's rows if the metric has no meaning on them.
func (s *search) checkScorable(rows []int) error {
	t := s.targets
	needsPositives := s.metric == F1 || s.metric == AUC
	if rows == nil || t.Class == nil || !needsPositives {
		return nil
	}
	counts := t.Pick(rows).Counts()
	positive := slices.Index(t.Labels, t.Positive)
	var cause *diag.Error
	switch {
	case positive >= 0 && counts[positive] == 0:
		cause = diag.Errorf("a fold has none of the %d rows of class %q, so it has no %v",
			t.Counts()[positive], t.Positive, s.metric)
	case s.metric == AUC && slices.Max(counts) == len(rows):
		cause = diag.Errorf("a fold has only rows of class %q, so it has no auc", t.Labels[t.Class[rows[0]]])
	default:
		return nil
	}
	return cause.At(s.problem.Place()).Advise("use fewer folds").Advise("%v", diag.Metric.To(BalancedAccuracy.String()))
}

// noteRareClass warns of a class that cannot give every fold a row.
func (s *search) noteRareClass(folds int, setting diag.Setting) {
	if s.targets.Class == nil {
		return
	}
	class, count := rarestClass(s.targets)
	if count >= folds {
		return
	}
	s.notes.Add(diag.Warnf("class %q is rarer than the folds: "+
		"it has only %d of the %d rows that would give each fold one", s.targets.Labels[class], count, folds).
		At(s.problem.Place()).
		Advise("lower %v", setting).
		Advise("merge or drop the class"))
}

// noteMissingClasses warns of folds that miss a class, as groups and the user's folds easily do.
func (s *search) noteMissingClasses(folds []*fold) {
	if s.targets.Class == nil || s.validation != nil {
		return
	}
	totals := s.targets.Counts()
	incomplete := 0    // folds that lack a class
	var confined []int // classes that lie in one fold
	for _, f := range folds {
		lacksClass := false
		for class, count := range s.targets.Pick(f.scored).Counts() {
			switch {
			case totals[class] == 0:
			case count == 0:
				lacksClass = true
			case count == totals[class]:
				confined = append(confined, class)
			}
		}
		if lacksClass {
			incomplete++
		}
	}
	if len(confined) > 0 && s.problem.Task == model.Classify {
		s.notes.Add(diag.Warnf("one fold holds every row of class %q, "+
			"so no model that is scored on that class has seen it", s.targets.Labels[confined[0]]).
			At(s.problem.Place()).
			Advise("spread it over the folds").
			Advise("merge or drop it"))
	}
	if incomplete > 0 && s.metric == BalancedAccuracy {
		s.notes.Add(diag.Warnf("%d of the %d folds lack a class, and are balanced only over those that they have, "+
			"so rare classes count for too little", incomplete, len(folds)).
			At(s.problem.Place()).
			Advise("use fewer, larger folds"))
	}
}
