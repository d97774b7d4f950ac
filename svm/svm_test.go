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
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
)

// labelled returns x with a noisy wave as its target, cut into classes unless there are 0.
func labelled(x *data.Matrix, classes int) *data.Dataset {
	y := testkit.Wave(testkit.Rand(1), x, 0.2)
	for i := 0; classes > 0 && i < len(y); i++ {
		y[i] = math.Floor(min(max(y[i]+1, 0), 1.99) * float64(classes) / 2)
	}
	return testkit.Must(data.FromMatrix(x).WithTarget(y))
}

func read(text string) *data.Dataset {
	return testkit.Must(data.Read(strings.NewReader(text), "test.csv", data.ReadOptions{}))
}

func TestEveryKernelMeetsTheKKTConditions(t *testing.T) {
	rng := testkit.Rand(2)
	for layout, x := range map[string]*data.Matrix{"dense": testkit.Matrix(rng, 330, 6, 1), "sparse": testkit.Matrix(rng, 330, 60, 0.1)} {
		for _, spec := range []string{
			"gaussian", "gaussian,depth=1", "gaussian,depth=2", "gaussian,depth=3", "gaussian,depth=4", "gaussian,depth=2,layer=0:0.5:0.5",
			"l1", "l1,depth=3", "l2", "l2,depth=2", "linear", "linear,depth=2", "poly,offset=1", "poly,degree=2,depth=3", "sigmoid,rate=0.02",
		} {
			for _, classes := range []int{0, 3} {
				t.Run(fmt.Sprint(layout, "/", spec, "/", classes), func(t *testing.T) {
					d := labelled(x, classes)
					m, _ := train(t, d, svm.Settings{Kernel: testkit.Kernel(spec), Cost: 2})
					if audit(t, m, d); m.Parts().Expansion.Atoms.Sparse() != x.Sparse() {
						t.Error("the atoms are not stored as the rows were")
					}
				})
			}
		}
	}
}

// In each of these, float32 kernel values alone would miss the tolerance.
func TestHardArithmetic(t *testing.T) {
	rng := testkit.Rand(3)
	x := testkit.Matrix(rng, 300, 3, 1)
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
		"distant clusters": {testkit.Must(data.NewDense(300, 3, apart)), svm.Settings{Scale: data.NoScale, Kernel: testkit.Kernel("gaussian,rate=1")}},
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
	y := testkit.Must(testkit.Must(labelled(x, 2).Target()).Numbers())
	for _, shift := range []float64{1e7, 1.7e9} {
		values := slices.Concat(testkit.Rows(x)...)
		for i := range y {
			values[3*i] += shift
		}
		d := testkit.Must(data.FromMatrix(testkit.Must(data.NewDense(200, 3, values))).WithTarget(y))
		if _, r := train(t, d, svm.Settings{Kernel: testkit.Kernel("linear"), Scale: data.NoScale}); r.Status != svm.Stalled || r.KKTGap < 1e-3 {
			t.Errorf("shifted by %v, the result is %+v", shift, r)
		}
	}
}

func TestAUselessKernelWarns(t *testing.T) {
	d := labelled(testkit.Matrix(testkit.Rand(3), 200, 3, 1), 2)
	for spec, want := range map[string]bool{"gaussian,rate=1e-9": true, "gaussian": false, "linear": false} {
		if _, r := train(t, d, svm.Settings{Kernel: testkit.Kernel(spec), Cost: 100}); strings.Contains(fmt.Sprint(r.Notes), "nearly a constant") != want {
			t.Errorf("%s: the notes are %q", spec, r.Notes)
		}
	}
}

func TestOnlyAConstantRegressionWarns(t *testing.T) {
	for text, want := range map[string]bool{"x,y\n1,0.5\n2,0.5\n": true, "x,y\n1,0.5\n2,0.7\n": false} {
		if _, r := train(t, read(text), svm.Settings{}); strings.Contains(fmt.Sprint(r.Notes), "is a constant") != want {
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
		for _, s := range []svm.Settings{{Threads: 2}, {Threads: 7}, {Threads: 1, TimeLimit: 1000 * time.Hour}, {Threads: 2, Memory: 1}, {Threads: 2, Memory: 33 << 20}} {
			if other, _ := train(t, d, s); !bytes.Equal(file(t, other), file(t, m)) {
				t.Errorf("%s: %d threads and %d bytes give another file", name, s.Threads, s.Memory)
			}
		}
	}
}

func TestWeightsActAsRepeatedRows(t *testing.T) {
	rng := testkit.Rand(5)
	x := testkit.Matrix(rng, 120, 3, 1)
	y := testkit.Must(testkit.Must(labelled(x, 2).Target()).Numbers())
	var (
		rows             []int
		weights, repeats []float64
	)
	for i := range y {
		weights = append(weights, float64(rng.IntN(3)))
		for range int(weights[i]) * (1 + 2*int(y[i])) {
			rows, repeats = append(rows, i), append(repeats, y[i])
		}
	}
	s := svm.Settings{Kernel: testkit.Kernel("gaussian,rate=1"), Scale: data.NoScale, Tolerance: 1e-7}
	_, want := train(t, testkit.Must(data.FromMatrix(x.Select(rows)).WithTarget(repeats)), s)

	s.ClassWeights = map[string]float64{"1.0": 3}
	d := testkit.Must(labelled(x, 2).WithWeights(weights))
	m, got := train(t, d, s)
	audit(t, m, d)
	testkit.Near(t, "objective", got.Objective, want.Objective, 1e-6)
}

func TestBalancedWeightsAndThePositiveClass(t *testing.T) {
	m, _ := train(t, read("x,y\n1,no\n2,no\n3,no\n4,yes\n"), svm.Settings{Balanced: true})
	if p := m.Parts(); !slices.Equal(p.Training.ClassWeights, []float64{2.0 / 3, 2}) || p.Positive != "yes" {
		t.Errorf("class weights %v, positive class %q", p.Training.ClassWeights, p.Positive)
	}
}

func TestPredictionsAreInTheUsersUnits(t *testing.T) {
	x := testkit.Matrix(testkit.Rand(6), 200, 2, 1)
	y, values := testkit.Wave(testkit.Rand(6), x, 0.1), slices.Concat(testkit.Rows(x)...)
	small := testkit.Must(data.FromMatrix(x).WithTarget(y))
	for i := range y {
		y[i], values[2*i] = 1e6+1000*y[i], 1e-9*values[2*i]
	}
	large := testkit.Must(data.FromMatrix(testkit.Must(data.NewDense(200, 2, values))).WithTarget(y))
	for _, scale := range []data.Scale{data.AutoScale, data.MinMax} {
		predict := func(d *data.Dataset, epsilon float64) []model.Prediction {
			m, _ := train(t, d, svm.Settings{Scale: scale, Epsilon: &epsilon, Tolerance: 1e-8})
			p, _, _ := m.Predict(t.Context(), d, model.PredictOptions{})
			return p
		}
		want := predict(small, 0.05)
		for i, p := range predict(large, 50) {
			testkit.Near(t, "prediction", p.Value, 1e6+1000*want[i].Value, 1e-3)
		}
	}
}

func TestTimeLimitKeepsAModelAndCancellingDoesNot(t *testing.T) {
	d := labelled(testkit.Matrix(testkit.Rand(7), 600, 4, 1), 3)
	m, r := train(t, d, svm.Settings{TimeLimit: time.Nanosecond})
	if r.Status != svm.TimedOut || m.Parts().Training.Converged || r.KKTGap < 1e-3 || !strings.Contains(fmt.Sprint(r.Notes), "not converged") {
		t.Errorf("the result is %+v", r)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if m, _, err := svm.Train(ctx, d, svm.Settings{Progress: func(float64) { cancel() }}); m != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got a model %v and the error %v", m != nil, err)
	}
}

func TestProgressRisesToOne(t *testing.T) {
	var shares []float64
	train(t, labelled(testkit.Matrix(testkit.Rand(8), 900, 4, 1), 3), svm.Settings{Progress: func(done float64) { shares = append(shares, done) }})
	if len(shares) < 10 || !slices.IsSorted(shares) || shares[0] != 0 || shares[len(shares)-1] < 1-1e-9 {
		t.Errorf("progress went %v", shares)
	}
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
		e := testkit.Must(testkit.Must(model.Load(file(t, m))).Evaluate(t.Context(), d, model.PredictOptions{}))
		if !slices.Equal(m.Parts().Labels, c.labels) || e.Classification.Accuracy != 1 && name != "dups" {
			t.Errorf("%s: labels %v, accuracy %v", name, m.Parts().Labels, e.Classification.Accuracy)
		}
	}
}

func TestErrors(t *testing.T) {
	const classes, numbers = "x,y\n1,a\n900,b\n3,a\n", "x,y\n1,0.5\n2,0.7\n"
	for want, c := range map[string]struct {
		text string
		s    svm.Settings
	}{
		"test.csv:3: kernel poly,rate=1,degree=30 overflows": {classes, svm.Settings{Kernel: testkit.Kernel("poly,rate=1,degree=30"), Scale: data.NoScale}},
		"test.csv:3: kernel linear,rate=1,depth=2 overflows": {classes, svm.Settings{Kernel: testkit.Kernel("linear,rate=1,depth=2"), Scale: data.NoScale}},
		"no rate suits":                          {"x,y\n1e200,a\n-1e200,b\n", svm.Settings{Scale: data.NoScale}},
		"too large":                              {"x,y\n1e200,a\n-1e200,b\n", svm.Settings{}},
		"objective overflows":                    {"x,y\n1,1e308\n2,-1e308\n", svm.Settings{Scale: data.NoScale, Task: model.Regress, Cost: 1e300}},
		`test.csv:2: target "y": cannot read`:    {classes, svm.Settings{Task: model.Regress}},
		"ClassWeights=c: no row has":             {classes, svm.Settings{ClassWeights: map[string]float64{"c": 2}}},
		"Positive=c: no row has":                 {classes, svm.Settings{Positive: "c"}},
		"no classes to weight":                   {numbers, svm.Settings{Balanced: true}},
		"nu must be at most 0.6667, not 0.9":     {classes, svm.Settings{Nu: 0.9}},
		"Nu must be above 0 and at most 1":       {classes, svm.Settings{Nu: 2}},
		"novelty detection has no classes":       {classes, svm.Settings{Task: model.Novelty, Positive: "a"}},
		"Cost must be finite":                    {numbers, svm.Settings{Cost: math.NaN()}},
		"Epsilon must be finite":                 {numbers, svm.Settings{Epsilon: new(-1.0)}},
		`weight of class "a" must be a positive`: {classes, svm.Settings{ClassWeights: map[string]float64{"a": 0}}},
	} {
		_, _, err := svm.Train(t.Context(), read(c.text), c.s)
		testkit.WantError(t, err, want)
	}
	for _, empty := range []*data.Dataset{nil, testkit.Must(data.FromMatrix(testkit.Must(data.NewDense(0, 3, nil))).WithTarget(nil))} {
		_, _, err := svm.Train(t.Context(), empty, svm.Settings{})
		testkit.WantError(t, err, "no rows")
	}
}

func TestRowsWithoutTargetOrWeightChangeNothing(t *testing.T) {
	want, _ := train(t, read("x,y\n1,1.5\n2,2.5\n4,1\n"), svm.Settings{})
	d := testkit.Must(read("x,y\n1,1.5\n9999,9999\n2,2.5\n-777,NA\n4,1\n").WithWeights([]float64{1, 0, 1, 1, 1}))
	m, r := train(t, d, svm.Settings{})
	if got := m.Parts(); !reflect.DeepEqual(got.Expansion, want.Parts().Expansion) || !slices.Equal(got.Training.AtomRows, []int{0, 2, 4}) {
		t.Errorf("got %+v, want %+v", got, want.Parts())
	}
	if !strings.Contains(r.Notes[0].String(), "left out 1 of 5 rows") || !strings.HasSuffix(r.Notes[0].String(), "test.csv:5") {
		t.Errorf("the notes are %q", r.Notes)
	}
}
