package tune_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
	"github.com/kernwright/kernwright/tune"
)

// curve returns rows of three columns, whose target is a function of them plus noise.
func curve(seed uint64, n int, noise float64, f func(x []float64) float64) *data.Dataset {
	rng := testkit.Rand(seed)
	x := testkit.Matrix(rng, n, 3, 1)
	y := make([]float64, n)
	for i, row := range testkit.Rows(x) {
		y[i] = f(row) + noise*rng.NormFloat64()
	}
	return testkit.Must(data.FromMatrix(x).WithTarget(y))
}

func steps(x []float64) float64  { return math.Copysign(1, x[0]) + math.Copysign(1, x[1]) }
func saddle(x []float64) float64 { return x[0]*x[1] + x[2] }

// families lists the bases and depths of the cells.
func families(r tune.Result) []string {
	names := make([]string, len(r.Cells))
	for i, c := range r.Cells {
		names[i] = fmt.Sprint(c.Base, " ", c.Depth)
	}
	return slices.Compact(names)
}

func highestCost(r tune.Result) float64 {
	var highest float64
	for _, c := range r.Cells {
		highest = max(highest, c.Cost)
	}
	return highest
}

func TestDepthIsTriedOnTheBaseThatWins(t *testing.T) {
	for winner, f := range map[kernel.Base]func([]float64) float64{kernel.L1: steps, kernel.Gaussian: saddle} {
		d, test := curve(1, 80, 0.1, f), curve(2, 80, 0.1, f)
		s := tune.Settings{SVM: svm.Settings{Tolerance: 1e-5, Epsilon: new(0.1)}, Validation: test, Predictions: true}
		m, r, err := tune.Search(t.Context(), d, s)
		if err != nil {
			t.Fatal(err)
		}
		want := []string{"gaussian 0", "l1 0"}
		for depth := 1; depth <= 3; depth++ {
			want = append(want, fmt.Sprint(winner, " ", depth))
		}
		if got := families(r); !slices.Equal(got, want) {
			t.Errorf("the search tried %q, want %q", got, want)
		}
		if len(r.ByDepth) != 4 || r.ByDepth[0].Base != winner || r.Settings.Kernel.Base() != winner {
			t.Errorf("%v should win, but the best are %+v", winner, r.ByDepth)
		}
		refitted := testkit.Must(m.Evaluate(t.Context(), test, model.PredictOptions{}))
		testkit.Near(t, "refitted", refitted.Regression.RMSE, r.Best.Mean, 1e-3)
		y := testkit.Must(testkit.Must(test.Target()).Numbers())
		var length float64
		for row, p := range r.Predictions {
			length = math.Hypot(length, p.Value-y[row])
		}
		testkit.Near(t, "predictions", length/math.Sqrt(80), r.Best.Mean, 1e-12)
	}
}

func TestOuterFoldsChooseTheirOwnBase(t *testing.T) {
	s := tune.Settings{SVM: svm.Settings{Cost: 4, Epsilon: new(0.1)}, Folds: 3, OuterFolds: 2}
	for _, c := range search(t, curve(1, 160, 0.1, steps), s).Outer.Cells {
		if c.Base != kernel.L1 {
			t.Errorf("an outer fold chose %+v", c)
		}
	}
}

func TestAChoiceOfKernelKeepsToItsBase(t *testing.T) {
	d := curve(1, 40, 0.1, steps)
	deep := testkit.Must(kernel.Kernel{}.WithDepth(1))
	everyDepth := []string{"gaussian 0", "gaussian 1", "gaussian 2", "gaussian 3"}
	for name, c := range map[string]struct {
		s    tune.Settings
		want []string
	}{
		"name":   {tune.Settings{SVM: svm.Settings{Kernel: testkit.Kernel("gaussian")}}, everyDepth},
		"rate":   {tune.Settings{SVM: svm.Settings{Kernel: testkit.Must(kernel.Kernel{}.WithRate(1))}}, everyDepth},
		"depth":  {tune.Settings{SVM: svm.Settings{Kernel: deep}}, everyDepth[1:2]},
		"range":  {tune.Settings{Log2Rate: span(-2, 0, 2)}, everyDepth},
		"depths": {tune.Settings{Depths: []int{0, 1}}, everyDepth[:2]},
	} {
		c.s.SVM.Cost = 1
		c.s.Validation = curve(2, 40, 0.1, steps)
		if got := families(search(t, d, c.s)); !slices.Equal(got, c.want) {
			t.Errorf("with a %s, the search tried %q", name, got)
		}
	}
}

// Wide and sparse rows have a table of distances for each base.
func TestBasesDoNotDependOnShardsThreadsOrMemory(t *testing.T) {
	for _, fill := range []float64{0.15, 1} {
		d, test := rows(1, 50, 70, fill, 0), rows(2, 30, 70, fill, 0)
		s := tune.Settings{SVM: svm.Settings{Tolerance: 1e-5}, Log2Cost: span(1, 1, 0), Validation: test}
		want := search(t, d, s)
		for _, c := range want.Cells {
			testkit.Near(t, fmt.Sprintf("%+v", c), c.Mean, separately(t, s.SVM, c, tune.RMSE, d, test), 1e-3)
		}
		s.SVM.Threads, s.SVM.Memory = 1, 1
		wantSame(t, "with no memory", search(t, d, s), want)

		s.SVM.Threads, s.SVM.Memory = 5, 0
		s.Work = t.TempDir()
		for shard := 1; shard <= 2; shard++ {
			testkit.Must(tune.SearchShard(t.Context(), d, s, shard, 2))
		}
		got := search(t, d, s)
		wantSame(t, "in shards", got, want)
		if got.Reused != got.Fits || len(families(got)) != 5 {
			t.Errorf("the merge reused %d of %d fits, of %q", got.Reused, got.Fits, families(got))
		}

		s.SVM.Kernel = testkit.Kernel("gaussian")
		_, _, err := tune.Search(t.Context(), d, s)
		testkit.WantError(t, err, `bases was "[gaussian l1]"`)
	}
}

// interrupted runs a search on one thread until it has done so many fits.
func interrupted(t *testing.T, d *data.Dataset, s tune.Settings, fits int) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.SVM.Threads = 1
	s.SVM.Progress = func(float64) {
		fits--
		if fits == 0 {
			cancel()
		}
	}
	if _, _, err := tune.Search(ctx, d, s); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}

func TestTheLikeliestCellsComeFirstAndTheRestResume(t *testing.T) {
	d := curve(1, 60, 0.1, steps)
	s := tune.Settings{Validation: curve(2, 60, 0.1, steps)}
	want := search(t, d, s)
	s.Work = t.TempDir()
	interrupted(t, d, s, 15) // within the third chain

	s.SVM.TimeLimit = time.Nanosecond // which leaves only what the folder has
	early := search(t, d, s)
	for _, base := range []string{"gaussian", "l1"} {
		m, _, err := svm.Train(t.Context(), d, svm.Settings{Kernel: testkit.Kernel(base)})
		if err != nil {
			t.Fatal(err)
		}
		centre := math.Exp2(math.Round(math.Log2(m.Parts().Expansion.Kernel.Rate())))
		atCentre := func(c tune.Cell) bool { return c.Base.String() == base && c.Rate == centre }
		if len(early.Cells) != 12 || !slices.ContainsFunc(early.Cells, atCentre) {
			t.Errorf("the first cells lack %s at rate %v: %+v", base, centre, early.Cells)
		}
	}

	s.SVM.TimeLimit = 0
	interrupted(t, d, s, want.Fits-25)
	wantSame(t, "resumed", search(t, d, s), want)
}

// Without noise, each rise of the cost gains less than the one before, but always something.
func TestTheCostRisesOnlyWhileItGainsMoreThanTheNoise(t *testing.T) {
	s := tune.Settings{
		SVM:    svm.Settings{Kernel: testkit.Kernel("gaussian,rate=0.03"), Epsilon: new(0.01)},
		Depths: []int{0},
	}
	d := curve(1, 100, 0, saddle)
	r := search(t, d, s)
	if r.Best.Cost != highestCost(r) || r.Best.Cost <= 16 {
		t.Fatalf("the best is %+v, of costs up to %v", r.Best, highestCost(r))
	}
	for i, c := range r.Cells[1:] {
		if c.Cost < 16 || c.Cost != 4*r.Cells[i].Cost {
			continue // the first grid, or a fine step
		}
		if gain := r.Cells[i].Mean - c.Mean; gain <= c.Std/2 {
			t.Errorf("the cost rose past %v, which gained only %v", c.Cost, gain)
		}
	}
	s.SVM.Cost = 4 * r.Best.Cost
	if next := search(t, d, s).Best; next.Mean >= r.Best.Mean {
		t.Errorf("the search stopped where nothing was to be gained: %+v", next)
	}
}

func TestAFolderOfFormat1KeepsToTheGaussianAndRaisesTheCost(t *testing.T) {
	d := curve(1, 40, 0, saddle)
	s := tune.Settings{Validation: curve(2, 40, 0, saddle), Work: t.TempDir()}
	s.SVM = svm.Settings{Kernel: testkit.Kernel("gaussian"), Scale: data.NoScale, Epsilon: new(0.05)}
	now := search(t, d, s)
	manifest := testkit.Must(os.ReadFile(filepath.Join(s.Work, "search.json")))
	manifest = bytes.Replace(manifest, []byte(`"format": 2`), []byte(`"format": 1`), 1)
	s.Work = t.TempDir()
	testkit.Must(0, os.WriteFile(filepath.Join(s.Work, "search.json"), manifest, 0o600))

	s.SVM.Kernel = kernel.Kernel{}
	then := search(t, d, s)
	if !slices.Equal(families(then), families(now)) || highestCost(then) <= highestCost(now) {
		t.Errorf("it tried %q, with costs up to %v", families(then), highestCost(then))
	}
}
