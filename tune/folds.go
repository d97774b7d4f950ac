package tune

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/learn/split"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/model"
)

// A fold is one way to train and score. Its rows are the problem's.
type fold struct {
	held   []bool // not trained on: the scored rows, and those of an outer fold
	scored []int  // nil for the validation rows
	// encoding is nil if the fold's would give the same features as the problem's own.
	encoding *data.Encoding
}

// A dealer knows which rows belong together, and which should be spread out.
type dealer struct {
	*search
	group       []int // of each row; nil if rows are independent
	interrupted func() error
}

// deal makes the search's studies: one on all rows, and one without each outer fold.
func (s *search) deal(ctx context.Context, d *data.Dataset) error {
	p, all := s.problem, make([]int, s.problem.Data.Len())
	origins := make([]int, len(all))
	for row := range all {
		all[row], origins[row] = row, p.Origin(row)
	}
	dl := dealer{search: s, interrupted: ctx.Err}
	switch {
	case s.FoldOf != nil && len(s.FoldOf) != d.Len():
		return fmt.Errorf("%s has %d rows, but the folds are given for %d; a fold file holds one integer for each row", d.Name(), d.Len(), len(s.FoldOf))
	case s.Groups != nil && len(s.Groups) != d.Len():
		return fmt.Errorf("%s has %d rows, but the groups are given for %d", d.Name(), d.Len(), len(s.Groups))
	case s.FoldOf != nil:
		dl.group, _ = split.Number(seq.Pick(s.FoldOf, origins)) // outer folds keep the user's whole
	case s.Groups != nil:
		dl.group, _ = split.Number(seq.Pick(s.Groups, origins))
	}

	whole, err := dl.inner(all)
	if s.studies = []*study{{folds: whole}}; err != nil {
		return err
	}
	if s.checkClasses(whole); s.OuterFolds == 0 {
		return nil
	}
	outer, err := dl.assign(all, s.OuterFolds, "--outer-folds")
	for f := 0; err == nil && f < s.OuterFolds; f++ {
		rest, scored := split.Rows(outer, f)
		t := &study{index: len(s.studies)}
		if t.folds, err = dl.inner(rest); err == nil {
			t.outer, err = dl.fold(rest, scored)
		}
		s.studies = append(s.studies, t)
	}
	return err
}

// inner returns the folds of a search that sees only the given rows.
func (dl dealer) inner(rows []int) (folds []*fold, err error) {
	var of []int
	switch {
	case dl.Validation != nil:
		f, err := dl.fold(rows, nil)
		return []*fold{f}, err
	case dl.FoldOf == nil:
		if of, err = dl.assign(rows, cmp.Or(dl.Folds, 5), "--folds"); err != nil {
			return nil, err
		}
	default:
		if of, _ = split.Number(seq.Pick(dl.group, rows)); slices.Max(of) == 0 {
			return nil, fmt.Errorf("%s: the fold file leaves a search only one fold; it must name two or more, and more than that with --outer-folds", dl.problem.Data.Name())
		}
	}
	folds = make([]*fold, slices.Max(of)+1)
	for f := range folds {
		rest, scored := split.Rows(of, f)
		if folds[f], err = dl.fold(seq.Pick(rows, rest), seq.Pick(rows, scored)); err != nil {
			return nil, err
		}
	}
	return folds, nil
}

// assign returns the fold of each of the rows.
func (dl dealer) assign(rows []int, folds int, flag string) ([]int, error) {
	p := dl.problem
	if len(rows) < folds {
		return nil, fmt.Errorf("%s: %d rows cannot make %d folds; lower %s", p.Data.Name(), len(rows), folds, flag)
	}
	if counts := dl.truth.counts(); len(counts) > 0 && len(rows) == p.Data.Len() && slices.Min(counts) < folds {
		rarest := slices.Min(counts)
		dl.warn("%s: class %q is rarer than the folds: it has only %d of the %d rows that would give each fold one; lower %s, or merge or drop the class",
			p.Data.Name(), dl.truth.labels[slices.Index(counts, rarest)], rarest, folds, flag)
	}
	if dl.group == nil {
		return split.Stratified(dl.strata(rows, folds), folds, p.Seed), nil
	}
	group, names := split.Number(seq.Pick(dl.group, rows))
	if len(names) < folds {
		return nil, fmt.Errorf("%s: %d groups of rows cannot make %d folds; lower %s", p.Data.Name(), len(names), folds, flag)
	}
	class := make([]int, len(rows))
	if dl.truth.class != nil {
		class = seq.Pick(dl.truth.class, rows)
	}
	return split.Grouped(class, group, folds, p.Seed), nil
}

// strata returns the rows' classes, or else cuts them into slices by their target.
func (dl dealer) strata(rows []int, folds int) []int {
	p, strata := dl.problem, make([]int, len(rows))
	switch {
	case dl.truth.class != nil:
		return seq.Pick(dl.truth.class, rows)
	case p.Task == model.Regress:
		y := seq.Pick(p.Y, rows)
		sorted, size := slices.Sorted(slices.Values(y)), max(folds, len(y)/10)
		for i, v := range y {
			rank, _ := slices.BinarySearch(sorted, v)
			strata[i] = rank / size
		}
	}
	return strata
}

func (dl dealer) fold(trained, scored []int) (f *fold, err error) {
	f = &fold{held: slices.Repeat([]bool{true}, dl.problem.Data.Len()), scored: scored}
	for _, row := range trained {
		f.held[row] = false
	}
	if err := cmp.Or(dl.interrupted(), dl.checkScorable(scored)); err != nil || len(trained) == len(f.held) {
		return f, err
	}
	f.encoding, err = dl.foldEncoding(trained)
	return f, err
}

// checkScorable refuses rows on which the metric has no meaning.
func (dl dealer) checkScorable(rows []int) error {
	p := dl.problem
	if rows == nil || dl.truth.class == nil || dl.Metric != F1 && dl.Metric != AUC {
		return nil
	}
	const advice = "use fewer folds, or --metric balanced_accuracy"
	counts := dl.truth.pick(rows).counts()
	if positive := dl.truth.positive; positive >= 0 && counts[positive] == 0 {
		return fmt.Errorf("%s: a fold has none of the %d rows of class %q, so it has no %v; %s", p.Data.Name(), dl.truth.counts()[positive], dl.truth.labels[positive], dl.Metric, advice)
	}
	if dl.Metric == AUC && slices.Max(counts) == len(rows) {
		return fmt.Errorf("%s: a fold has only rows of class %q, so it has no auc; %s", p.Data.Name(), dl.truth.labels[dl.truth.class[rows[0]]], advice)
	}
	return nil
}

// checkClasses warns of folds that miss a class, as groups and fold files easily make them.
func (s *search) checkClasses(folds []*fold) {
	if s.truth.class == nil || s.Validation != nil {
		return
	}
	name, totals := s.problem.Data.Name(), s.truth.counts()
	lacking, untrained := 0, -1
	for _, f := range folds {
		counts := s.truth.pick(f.scored).counts()
		if slices.Contains(counts, 0) {
			lacking++
		}
		for class, count := range counts {
			if count == totals[class] && untrained < 0 {
				untrained = class
			}
		}
	}
	if untrained >= 0 && s.problem.Task == model.Classify {
		s.warn("%s: one fold holds every row of class %q, so no model that is scored on that class has seen it; spread it over the folds, or merge or drop it",
			name, s.truth.labels[untrained])
	}
	if lacking > 0 && s.Metric == BalancedAccuracy {
		s.warn("%s: %d of the %d folds lack a class, and are balanced only over those that they have, so rare classes count for too little; use fewer, larger folds",
			name, lacking, len(folds))
	}
}
