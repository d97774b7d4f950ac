package svm_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
)

func TestEveryKernelMeetsTheKKTConditions(t *testing.T) {
	specs := []string{
		"gaussian", "gaussian,depth=1", "gaussian,depth=2", "gaussian,depth=3", "gaussian,depth=4",
		"gaussian,depth=2,layer=0:0.5:0.5", "l1", "l1,depth=3", "l2", "l2,depth=2",
		"linear", "linear,depth=2", "poly,offset=1", "poly,degree=2,depth=3", "sigmoid,rate=0.02",
	}
	rng := testkit.Rand(2)
	for layout, x := range map[string]*data.Matrix{
		"dense":  testkit.Matrix(rng, 330, 6, 1),
		"sparse": testkit.Matrix(rng, 330, 60, 0.1),
	} {
		for _, spec := range specs {
			for _, classes := range []int{0, 3} {
				t.Run(fmt.Sprint(layout, "/", spec, "/", classes), func(t *testing.T) {
					d := labelled(x, classes)
					m, _ := train(t, d, svm.Settings{Kernel: testkit.Kernel(spec), Cost: 2})
					audit(t, m, d)
					if m.Parts().Expansion.Atoms.Sparse() != x.Sparse() {
						t.Error("the atoms are not stored as the rows were")
					}
				})
			}
		}
	}
}

// In each of these, float32 kernel values alone would miss the tolerance.
func TestHardArithmetic(t *testing.T) {
	x := testkit.Matrix(testkit.Rand(3), 300, 3, 1)
	apart := slices.Concat(testkit.Rows(x)...)
	for i := range len(apart) / 2 {
		apart[i] += 1e5
	}
	for name, c := range map[string]struct {
		x *data.Matrix
		s svm.Settings
	}{
		"tight tolerance":  {x, svm.Settings{Tolerance: 1e-9}},
		"high cost":        {x, svm.Settings{Cost: 1e5, Kernel: testkit.Kernel("gaussian,rate=3")}},
		"nearly constant":  {x, svm.Settings{Cost: 1e6, Kernel: testkit.Kernel("gaussian,rate=1e-6,depth=1")}},
		"distant clusters": {dense(300, 3, apart), unscaled("gaussian,rate=1")},
	} {
		t.Run(name, func(t *testing.T) {
			d := labelled(c.x, 2)
			m, _ := train(t, d, c.s)
			audit(t, m, d)
		})
	}
}

// Beside a timestamp, a linear kernel's values are too large for float64 to resolve a margin.
func TestExhaustedDigitsAreNotConvergence(t *testing.T) {
	x := testkit.Matrix(testkit.Rand(3), 200, 3, 1)
	y := targetOf(labelled(x, 2))
	for _, shift := range []float64{1e7, 1.7e9} {
		values := slices.Concat(testkit.Rows(x)...)
		for i := range y {
			values[3*i] += shift
		}
		_, r := train(t, withTarget(dense(200, 3, values), y), unscaled("linear"))
		if r.Status != svm.Stalled || r.KKTGap < 1e-3 {
			t.Errorf("shifted by %v, the result is %+v", shift, r)
		}
	}
}

func TestAUselessKernelWarns(t *testing.T) {
	d := labelled(testkit.Matrix(testkit.Rand(3), 200, 3, 1), 2)
	for spec, want := range map[string]bool{"gaussian,rate=1e-9": true, "gaussian": false, "linear": false} {
		_, r := train(t, d, svm.Settings{Kernel: testkit.Kernel(spec), Cost: 100})
		if hasNote(r, "nearly a constant") != want {
			t.Errorf("%s: the notes are %q", spec, r.Notes)
		}
	}
}

func TestOnlyAConstantRegressionWarns(t *testing.T) {
	for text, want := range map[string]bool{"x,y\n1,0.5\n2,0.5\n": true, "x,y\n1,0.5\n2,0.7\n": false} {
		_, r := train(t, read(text), svm.Settings{})
		if hasNote(r, "is a constant") != want {
			t.Errorf("%q: the notes are %q", text, r.Notes)
		}
	}
}

func TestModelDoesNotDependOnThreadsOrMemory(t *testing.T) {
	rng := testkit.Rand(4)
	for name, d := range map[string]*data.Dataset{
		"narrow regression": labelled(testkit.Matrix(rng, 1200, 4, 1), 0),
		"wide classes":      labelled(testkit.Matrix(rng, 900, 70, 1), 4),
		"sparse pair":       labelled(testkit.Matrix(rng, 900, 300, 0.02), 2),
	} {
		m, _ := train(t, d, svm.Settings{Threads: 1})
		for _, s := range []svm.Settings{
			{Threads: 2},
			{Threads: 7},
			{Threads: 1, TimeLimit: 1000 * time.Hour},
			{Threads: 2, Memory: 1},
			{Threads: 2, Memory: 33 << 20},
		} {
			other, _ := train(t, d, s)
			if !bytes.Equal(file(t, other), file(t, m)) {
				t.Errorf("%s: %d threads and %d bytes give another file", name, s.Threads, s.Memory)
			}
		}
	}
}

func TestWeightsActAsRepeatedRows(t *testing.T) {
	rng := testkit.Rand(5)
	x := testkit.Matrix(rng, 120, 3, 1)
	y := targetOf(labelled(x, 2))
	classWeights := [2]int{1, 3}
	weights := make([]float64, len(y))
	var repeated []int
	for row := range y {
		weights[row] = float64(rng.IntN(3))
		for range int(weights[row]) * classWeights[int(y[row])] {
			repeated = append(repeated, row)
		}
	}
	s := unscaled("gaussian,rate=1")
	s.Tolerance = 1e-7
	_, want := train(t, withTarget(x.Select(repeated), seq.Pick(y, repeated)), s)

	s.ClassWeights = map[string]float64{"1.0": 3}
	d := testkit.Must(labelled(x, 2).WithWeights(weights))
	m, got := train(t, d, s)
	audit(t, m, d)
	testkit.Near(t, "objective", got.Objective, want.Objective, 1e-6)
}

func TestPredictionsAreInTheUsersUnits(t *testing.T) {
	x := testkit.Matrix(testkit.Rand(6), 200, 2, 1)
	y := testkit.Wave(testkit.Rand(6), x, 0.1)
	small := withTarget(x, y)

	values := slices.Concat(testkit.Rows(x)...)
	largeY := make([]float64, len(y))
	for i := range y {
		values[2*i] *= 1e-9
		largeY[i] = 1e6 + 1000*y[i]
	}
	large := withTarget(dense(200, 2, values), largeY)

	for _, scale := range []data.Scale{data.AutoScale, data.MinMax} {
		fitted := func(d *data.Dataset, epsilon float64) []model.Prediction {
			m, _ := train(t, d, svm.Settings{Scale: scale, Epsilon: &epsilon, Tolerance: 1e-8})
			return predict(t, m, d)
		}
		want := fitted(small, 0.05)
		for i, p := range fitted(large, 50) {
			testkit.Near(t, "prediction", p.Value, 1e6+1000*want[i].Value, 1e-3)
		}
	}
}

// outOfTimeOnceUnderWay returns settings for synctest's clock, which moves only in a sleep.
func outOfTimeOnceUnderWay() svm.Settings {
	return svm.Settings{Threads: 1, TimeLimit: time.Second, Progress: func(done float64) {
		if done > 0 {
			time.Sleep(time.Minute)
		}
	}}
}

func TestATimeLimitBeforeEveryOutputHasStartedGivesNoModel(t *testing.T) {
	x := testkit.Matrix(testkit.Rand(7), 600, 4, 1)
	check := func(t *testing.T, d *data.Dataset, s svm.Settings) {
		m, _, err := svm.Train(t.Context(), d, s)
		if m != nil || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got a model %v and the error %v", m != nil, err)
		}
	}
	synctest.Test(t, func(t *testing.T) { check(t, labelled(x, 3), outOfTimeOnceUnderWay()) })
	check(t, labelled(x, 0), svm.Settings{TimeLimit: time.Nanosecond})
	check(t, data.FromMatrix(x), svm.Settings{Task: model.Novelty, TimeLimit: time.Nanosecond})
}

func TestTimeLimitKeepsAModelAndCancellingDoesNot(t *testing.T) {
	d := labelled(testkit.Matrix(testkit.Rand(7), 600, 4, 1), 2)
	synctest.Test(t, func(t *testing.T) {
		m, r := train(t, d, outOfTimeOnceUnderWay())
		if r.Status != svm.TimedOut || m.Parts().Training.Converged || r.KKTGap < 1e-3 || !hasNote(r, "not converged") {
			t.Errorf("the result is %+v", r)
		}
	})

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	m, _, err := svm.Train(ctx, d, svm.Settings{Progress: func(float64) { cancel() }})
	if m != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got a model %v and the error %v", m != nil, err)
	}
}

func TestElapsedIsTheTimeThatTrainingTook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // whose clock moves only in a sleep
		calls := 0
		_, r := train(t, read(someClasses), svm.Settings{Threads: 1, Progress: func(float64) {
			calls++
			time.Sleep(time.Second)
		}})
		if calls == 0 || r.Elapsed != time.Duration(calls)*time.Second {
			t.Errorf("%d calls of a second each took %v", calls, r.Elapsed)
		}
	})
}

func TestProgressRisesToOne(t *testing.T) {
	var shares []float64
	d := labelled(testkit.Matrix(testkit.Rand(8), 900, 4, 1), 3)
	train(t, d, svm.Settings{Progress: func(done float64) { shares = append(shares, done) }})
	wantFullProgress(t, shares)
}

// wantFullProgress wants shares that rise from 0 to 0.99, and then a last one of 1.
func wantFullProgress(t *testing.T, shares []float64) {
	t.Helper()
	n := len(shares)
	if n < 10 || !slices.IsSorted(shares) || shares[0] != 0 || shares[n-1] != 1 {
		t.Fatalf("progress went %v", shares)
	}
	testkit.Near(t, "the share at the end of solving", shares[n-2], 0.99, 1e-9)
}

// The expected figures are LIBSVM's, or the exact ones where LIBSVM is wrong.
func TestSmallInputs(t *testing.T) {
	for name, c := range map[string]struct {
		cost, objective float64
		labels          []string
	}{
		"dups":     {1, -4, []string{"1", "-1"}},
		"swap":     {1, -1.018316, []string{"1", "-1"}},
		"zeroone":  {1, -1.018316, []string{"0", "1"}},
		"three":    {1, -3.036631, []string{"-1", "1", "2"}},
		"offset":   {100, -1 / (1 - math.Exp(-0.64)), []string{"1", "-1"}},
		"prec8":    {1, -1 - math.Exp(-9), []string{"1", "-1"}},
		"hugeidx":  {1, -1 - math.Exp(-2), []string{"1", "-1"}},
		"oneclass": {1, 0, []string{"3"}},
	} {
		d := testkit.Must(data.ReadFile("../testdata/libsvm/"+name+".txt", data.ReadOptions{}))
		m, r := train(t, d, svm.Settings{Kernel: testkit.Kernel("gaussian,rate=1"), Cost: c.cost})
		testkit.Near(t, name+": objective", r.Objective, c.objective, 1e-5)
		accuracy := evaluate(t, reloaded(t, m), d).Classification.Accuracy
		if !slices.Equal(m.Parts().Labels, c.labels) || accuracy != 1 && name != "dups" {
			t.Errorf("%s: labels %v, accuracy %v", name, m.Parts().Labels, accuracy)
		}
	}
}

func TestRowsWithoutTargetOrWeightChangeNothing(t *testing.T) {
	want, _ := train(t, read("x,y\n1,1.5\n2,2.5\n4,1\n"), svm.Settings{})
	d := testkit.Must(read("x,y\n1,1.5\n9999,9999\n2,2.5\n-777,NA\n4,1\n").WithWeights([]float64{1, 0, 1, 1, 1}))
	m, r := train(t, d, svm.Settings{})
	got := m.Parts()
	sameExpansion := reflect.DeepEqual(got.Expansion, want.Parts().Expansion)
	if !sameExpansion || !slices.Equal(got.Training.AtomRows, []int{0, 2, 4}) {
		t.Errorf("got %+v, want %+v", got, want.Parts())
	}
	first := r.Notes[0].String()
	if !strings.Contains(first, "left out 1 of 5 rows") || !strings.HasSuffix(first, "test.csv:5") {
		t.Errorf("the notes are %q", r.Notes)
	}
}
