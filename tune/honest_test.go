package tune_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
	"github.com/kernwright/kernwright/tune"
)

// tosses returns n random rows, each so many times. A label is a coin toss, which the first column may bias.
func tosses(seed uint64, n, copies int, signal float64) *data.Dataset {
	rng := testkit.Rand(seed)
	x := testkit.Matrix(rng, n, 5, 1)
	labels := make([]string, n)
	for i := range labels {
		labels[i] = fmt.Sprint(signal*x.At(i, 0)+rng.NormFloat64() > 0)
	}
	origin := slices.Repeat(seq.Range(0, n), copies)
	return testkit.Must(data.FromMatrix(x.Select(origin)).WithLabels(seq.Pick(labels, origin)))
}

// wideGrid has cells that differ enough for the best to be lucky.
func wideGrid() tune.Settings {
	return tune.Settings{
		SVM:      svm.Settings{Scale: data.NoScale, Threads: 1},
		Depths:   []int{0},
		Log2Rate: span(-3, 5, 2),
		Log2Cost: span(-1, 7, 4),
	}
}

func TestTheScoreOnNoiseIsChance(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow under the race detector")
	}
	const searches = 30
	for name, c := range map[string]struct {
		copies     int
		metric     tune.Metric
		validation bool
	}{
		"accuracy":        {copies: 1, metric: tune.Accuracy},
		"auc":             {copies: 1, metric: tune.AUC},
		"repeated rows":   {copies: 3, metric: tune.BalancedAccuracy},
		"validation rows": {copies: 1, metric: tune.Accuracy, validation: true},
	} {
		var score, best float64
		for seed := range uint64(searches) {
			s := wideGrid()
			s.Metric = c.metric
			if c.validation {
				s.Validation = tosses(searches+seed, 60, 1, 0)
			}
			r := search(t, tosses(seed, 60, c.copies, 0), s)
			score += r.Score / searches
			best += r.Best.Mean / searches
		}
		if math.Abs(score-0.5) > 0.04 || best < score+0.05 {
			t.Errorf("%s: the score averages %.3f, and the best cell's %.3f", name, score, best)
		}
	}
}

func TestTheScoreOnSignalIsThatOfFreshRows(t *testing.T) {
	fresh := tosses(1000, 2000, 1, 4)
	for n, searches := range map[int]uint64{80: 20, 450: 4} { // nested, and not
		var gap float64
		for seed := range searches {
			m, r, err := tune.Search(t.Context(), tosses(seed, n, 1, 4), wideGrid())
			e := testkit.Must(testkit.Must(m, err).Evaluate(t.Context(), fresh, model.PredictOptions{}))
			gap += (r.Score - e.Classification.Accuracy) / float64(searches)
		}
		testkit.Near(t, fmt.Sprintf("the gap on %d rows", n), gap, 0, 0.03)
	}
}

func TestAnErrorOnNoiseIsNotBelowTheBestCells(t *testing.T) {
	rng := testkit.Rand(1)
	y := slices.Concat(testkit.Rows(testkit.Matrix(rng, 60, 1, 1))...)
	d := testkit.Must(data.FromMatrix(testkit.Matrix(rng, 60, 5, 1)).WithTarget(y))
	if r := search(t, d, wideGrid()); r.Score <= r.Best.Mean {
		t.Errorf("the score is %v, and the best cell's %v", r.Score, r.Best.Mean)
	}
}

func TestOneCellIsNoChoice(t *testing.T) {
	s := tune.Settings{SVM: svm.Settings{Kernel: testkit.Kernel("gaussian,rate=1,depth=1"), Cost: 1}}
	if r := search(t, tosses(1, 60, 1, 0), s); r.Score != r.Best.Mean || r.Fits != 5 {
		t.Errorf("the score is %v and the mean %v, from %d fits", r.Score, r.Best.Mean, r.Fits)
	}
}

// Two folds of the user's cannot be nested, so the score comes from theirs alone.
func TestTheScoreOnNoiseIsChanceWithoutOuterFolds(t *testing.T) {
	const searches = 150
	s := wideGrid()
	s.FoldOf = cycle(60, 2)
	var score float64
	for seed := range uint64(searches) {
		score += search(t, tosses(seed, 60, 1, 0), s).Score / searches
	}
	testkit.Near(t, "the mean score", score, 0.5, 0.04)
}

func TestTheScoreSurvivesATimeLimitBeforeTheOuterFolds(t *testing.T) {
	d := tosses(1, 60, 1, 0)
	s := wideGrid()
	s.Work = t.TempDir()
	search(t, d, s)
	for _, path := range testkit.Must(filepath.Glob(filepath.Join(s.Work, "chain-*"))) {
		if !strings.Contains(string(testkit.Must(os.ReadFile(path))), `"study":0`) {
			testkit.Must(0, os.Remove(path))
		}
	}
	s.SVM.TimeLimit = time.Nanosecond
	if r := search(t, d, s); !r.TimedOut || !(r.Score < r.Best.Mean) {
		t.Errorf("the score is %v, and the best cell's %v; timed out: %v", r.Score, r.Best.Mean, r.TimedOut)
	}
}

// A model that never predicts the rare class would be perfect on the folds that lack it.
func TestAFoldWithoutARareClassDoesNotFlatter(t *testing.T) {
	labels := slices.Repeat([]string{"common"}, 60)
	copy(labels, []string{"rare", "rare"})
	d := testkit.Must(tosses(1, 60, 1, 0).WithLabels(labels))
	s := tune.Settings{SVM: svm.Settings{Kernel: testkit.Kernel("gaussian,rate=1e-4,depth=1"), Cost: 1e-3}}
	s.SVM.NoClassWeights = true
	for _, outerFolds := range []int{0, 5} {
		s.OuterFolds = outerFolds
		testkit.Near(t, "balanced accuracy", search(t, d, s).Score, 0.5, 1e-12)
	}
}
