package tune_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/svm"
	"github.com/kernwright/kernwright/tune"
)

func wantSame(t *testing.T, how string, got, want tune.Result) {
	t.Helper()
	scores := func(r tune.Result) tune.Result {
		return tune.Result{Cells: r.Cells, Best: r.Best, Score: r.Score, Outer: r.Outer}
	}
	if !reflect.DeepEqual(scores(got), scores(want)) {
		t.Errorf("%s, the scores differ: the best is %+v, and was %+v", how, got.Best, want.Best)
	}
}

func TestScoresDoNotDependOnShardsThreadsOrMemory(t *testing.T) {
	for d, metric := range map[*data.Dataset]tune.Metric{
		table():                  tune.RMSE,
		rows(1, 80, 70, 0.15, 3): tune.AUC,
		rows(2, 80, 70, 1, 0):    tune.RMSE,
	} {
		s := tune.Settings{
			Depths:     []int{0, 2},
			Log2Rate:   span(-6, -2, 2),
			Log2Cost:   span(0, 2, 2),
			Folds:      3,
			OuterFolds: 2,
			Metric:     metric,
		}
		want := search(t, d, s)
		s.SVM = svm.Settings{Threads: 1, Memory: 1}
		wantSame(t, "with no memory", search(t, d, s), want)

		s.SVM = svm.Settings{Threads: 5}
		s.Work = t.TempDir()
		fits := 0
		for _, shard := range []int{3, 1} {
			fits += testkit.Must(tune.SearchShard(t.Context(), d, s, shard, 3)).Fits
		}
		got := search(t, d, s)
		wantSame(t, "in shards", got, want)
		if got.Reused != fits || fits == 0 || fits >= got.Fits {
			t.Errorf("two of three shards did %d of %d fits, and %d were reused", fits, got.Fits, got.Reused)
		}
	}
}

func TestAnInterruptedSearchResumes(t *testing.T) {
	rng := testkit.Rand(1)
	d := rows(1, 60, 2, 1, 0)
	s := tune.Settings{Depths: []int{0, 1}, Folds: 3}
	want := search(t, d, s)
	s.Work = t.TempDir()
	for range 6 {
		ctx, cancel := context.WithCancel(t.Context())
		left := 1 + rng.IntN(want.Fits/7)
		s.SVM.Progress = func(float64) {
			left--
			if left == 0 {
				cancel()
			}
		}
		if _, _, err := tune.Search(ctx, d, s); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
	}
	s.SVM.Progress = nil
	got := search(t, d, s)
	wantSame(t, "resumed", got, want)
	if got.Reused == 0 {
		t.Error("nothing was kept")
	}

	path := testkit.Must(filepath.Glob(filepath.Join(s.Work, "chain-*")))[0]
	damaged := bytes.Replace(testkit.Must(os.ReadFile(path)), []byte(`"score":`), []byte(`"score":-`), 1)
	testkit.Must(0, os.WriteFile(path, damaged, 0o600))
	got = search(t, d, s)
	wantSame(t, "after damage", got, want)
	wantNote(t, got, "is damaged; that work is done again")
	_, err := tune.SearchShard(t.Context(), d, s, 1, 2)
	testkit.WantError(t, err, "adapts its grid")
}

func TestShardsWithoutRangesShareAWideGrid(t *testing.T) {
	d := rows(1, 30, 2, 1, 2)
	s := tune.Settings{Depths: []int{0}, Folds: 2, Work: t.TempDir()}
	most, _, err := tune.PrepareShards(t.Context(), d, s)
	if err != nil {
		t.Fatal(err)
	}
	for shard := 1; shard <= 2; shard++ {
		testkit.Must(tune.SearchShard(t.Context(), d, s, shard, 2))
	}
	r := search(t, d, s)
	if most != 13*(2+2*3) || len(r.Cells) != 13*7 || r.Reused != r.Fits {
		t.Errorf("%d chains and %d cells, with %d of %d fits reused", most, len(r.Cells), r.Reused, r.Fits)
	}
}

func TestAnotherSearchsFolderIsRefused(t *testing.T) {
	d := rows(1, 30, 2, 1, 0)
	first := tune.Settings{Depths: []int{0}, Log2Rate: span(0, 0, 0), Log2Cost: span(0, 0, 0), Work: t.TempDir()}
	search(t, d, first)
	for want, change := range map[string]func(s *tune.Settings){
		`tol was "0.001" and is now "0.01"`: func(s *tune.Settings) { s.SVM.Tolerance = 0.01 },
		"the folds differ":                  func(s *tune.Settings) { s.Folds = 4 },
		"log2-rate was":                     func(s *tune.Settings) { s.Log2Rate = span(0, 1, 0) },
		"epsilon was":                       func(s *tune.Settings) { s.SVM.Epsilon = new(0.0) },
		"kernel was":                        func(s *tune.Settings) { s.SVM.Kernel = testkit.Kernel("l1") },
		"the validation rows differ":        func(s *tune.Settings) { s.Validation = rows(2, 30, 2, 1, 0) },
	} {
		s := first
		change(&s)
		_, _, err := tune.Search(t.Context(), d, s)
		testkit.WantError(t, err, want, "name another Work folder")
	}
	_, _, err := tune.Search(t.Context(), rows(2, 30, 2, 1, 0), first)
	testkit.WantError(t, err, "the rows differ")
	for text, want := range map[string]string{
		`{"format":3,"search":[]}`: "has format 3",
		`{"format":1,"sea`:         "damaged",
	} {
		testkit.Must(0, os.WriteFile(filepath.Join(first.Work, "search.json"), []byte(text), 0o600))
		_, _, err = tune.Search(t.Context(), d, first)
		testkit.WantError(t, err, want)
	}
}

// Fixing the classes changes how ties are broken, even in the order that the rows give.
func TestAFolderKnowsWhetherItsClassesWereFixed(t *testing.T) {
	d := rows(1, 30, 2, 1, 3)
	free := tune.Settings{Depths: []int{0}, Log2Rate: span(0, 0, 0), Log2Cost: span(0, 0, 0)}
	fixed := free
	labels, _, err := testkit.Must(d.Target()).Classes()
	if err != nil {
		t.Fatal(err)
	}
	fixed.SVM.Classes = labels
	for _, order := range [][2]tune.Settings{{free, fixed}, {fixed, free}} {
		first, second := order[0], order[1]
		first.Work = t.TempDir()
		second.Work = first.Work
		search(t, d, first)
		_, _, err := tune.Search(t.Context(), d, second)
		testkit.WantError(t, err, "other data or settings: classes was")
	}
}

// These stand for users' folders, and are never rewritten. Each has two of three shards.
func TestStoredFoldersResume(t *testing.T) {
	d := testkit.Must(data.ReadFile("testdata/v1.csv", data.ReadOptions{}))
	s := tune.Settings{
		SVM:      svm.Settings{Scale: data.NoScale, Tolerance: 1e-8},
		Depths:   []int{0, 3},
		Log2Rate: span(-3, -1, 0),
		Log2Cost: span(0, 1, 0),
		Folds:    3,
	}
	fresh := search(t, d, s)
	for folder, stored := range map[string]int{"testdata/v1": 30, "testdata/v2": 96} {
		s.Work = t.TempDir()
		testkit.Must(0, os.CopyFS(s.Work, os.DirFS(folder)))
		r := search(t, d, s)
		if r.Reused != stored || r.Fits != fresh.Fits {
			t.Errorf("%s: %d of %d fits were reused", folder, r.Reused, r.Fits)
		}
		testkit.Near(t, "score", r.Score, fresh.Score, 1e-6)
		for i, c := range r.Cells {
			testkit.Near(t, "mean", c.Mean, fresh.Cells[i].Mean, 1e-6)
		}
	}
}

func TestSearchesThatStartAtOnceShareAFolderOnlyIfTheyAreOne(t *testing.T) {
	const searches = 6
	d := rows(1, 20, 2, 1, 0)
	for _, kinds := range []int{1, searches} {
		work := filepath.Join(t.TempDir(), "new")
		var started atomic.Int64
		var all sync.WaitGroup
		for i := range searches {
			s := tune.Settings{SVM: svm.Settings{Cost: float64(1 + i%kinds)}, Work: work}
			all.Go(func() {
				if _, _, err := tune.PrepareShards(t.Context(), d, s); err == nil {
					started.Add(1)
				}
			})
		}
		all.Wait()
		files := testkit.Must(os.ReadDir(work))
		if int(started.Load()) != searches/kinds || len(files) != 1 {
			t.Errorf("of %d kinds of search, %d started, and left %v", kinds, started.Load(), files)
		}
	}
}

func TestTheTimeLimitKeepsTheBestCellSoFar(t *testing.T) {
	d := rows(1, 30, 2, 1, 0)
	s := tune.Settings{
		SVM:        svm.Settings{Cost: 1},
		Depths:     []int{0, 1},
		Log2Rate:   span(0, 0, 0),
		Work:       t.TempDir(),
		Validation: rows(2, 30, 2, 1, 0),
	}
	testkit.Must(tune.SearchShard(t.Context(), d, s, 1, 2))
	s.SVM.TimeLimit = time.Nanosecond
	m, r, err := tune.Search(t.Context(), d, s)
	if err != nil || m == nil || !r.TimedOut || len(r.Cells) != 1 {
		t.Fatalf("%v with %+v", err, r)
	}
	s.Work = ""
	_, _, err = tune.Search(t.Context(), d, s)
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestOuterFoldsThatTheTimeLimitCutsOffAreReported(t *testing.T) {
	const limit = 300 * time.Millisecond
	k := testkit.Kernel("gaussian,rate=1,depth=1")
	s := tune.Settings{
		SVM:         svm.Settings{Kernel: k, Cost: 1, Threads: 1, TimeLimit: limit},
		Folds:       2,
		OuterFolds:  2,
		Predictions: true,
	}
	synctest.Test(t, func(t *testing.T) {
		fits := 0
		s.SVM.Progress = func(float64) {
			fits++
			if fits == 3 { // the first in an outer fold
				time.Sleep(limit)
			}
		}
		r := search(t, rows(1, 40, 2, 1, 2), s)
		wantNote(t, r, "the outer folds were not finished")
		if r.Outer != nil || r.Predictions[0].Label == "" {
			t.Errorf("got %+v", r)
		}
	})
}
