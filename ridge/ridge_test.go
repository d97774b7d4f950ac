package ridge_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/ridge"
)

// littleMemory leaves no room for any kernel matrix.
const littleMemory = 1 << 20

type sample struct {
	x          *data.Matrix
	y, weights []float64
}

func newSample(seed uint64, n int) sample {
	rng := testkit.Rand(seed)
	s := sample{x: testkit.Matrix(rng, n, 4, 1)}
	s.y = testkit.Wave(rng, s.x, 0.1)
	floats.AddConst(5, s.y)
	for range n {
		s.weights = append(s.weights, float64(1+rng.IntN(3)))
	}
	return s
}

func (s sample) dataset() *data.Dataset {
	return testkit.Must(testkit.Must(data.FromMatrix(s.x).WithTarget(s.y)).WithWeights(s.weights))
}

func train(t *testing.T, d *data.Dataset, s ridge.Settings) (*model.Model, ridge.Result) {
	t.Helper()
	m, r, err := ridge.Train(t.Context(), d, s)
	if err != nil || !r.Converged {
		t.Fatalf("%v: %v, at the residual %v", s.Kernel, err, r.Residual)
	}
	return m, r
}

func predict(t *testing.T, m *model.Model, x *data.Matrix) []model.Prediction {
	t.Helper()
	predictions, _, err := m.Predict(t.Context(), data.FromMatrix(x), model.PredictOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return predictions
}

// byLU returns the fit at the rows themselves, from the definition.
func byLU(gram [][]float64, y, weights []float64, lambda float64) []float64 {
	n := len(y)
	k := mat.NewDense(n, n, slices.Concat(gram...))
	c := mat.DenseCopyOf(k)
	mean := stat.Mean(y, weights)
	centred := mat.NewVecDense(n, nil)
	for i := range n {
		c.Set(i, i, c.At(i, i)+lambda/weights[i])
		centred.SetVec(i, y[i]-mean)
	}
	var a, fitted mat.VecDense
	testkit.Must(0, a.SolveVec(c, centred))
	fitted.MulVec(k, &a)
	floats.AddConst(mean, fitted.RawVector().Data)
	return fitted.RawVector().Data
}

func TestRegressionFollowsTheDefinition(t *testing.T) {
	s := newSample(1, 200)
	specs := []string{"gaussian,rate=0.5,depth=2", "l1,rate=0.3", "l2,rate=1,layer=0:1:1", "linear,rate=1"}
	for _, spec := range specs {
		k := testkit.Kernel(spec)
		want := byLU(testkit.Gram(k, s.x), s.y, s.weights, 0.05)
		for _, memory := range []int64{0, littleMemory} {
			m, r := train(t, s.dataset(), ridge.Settings{Kernel: k, Scale: data.NoScale, Ridge: 0.05, Memory: memory})
			if r.Direct != (memory == 0) {
				t.Errorf("%s in %d bytes: direct is %v", spec, memory, r.Direct)
			}
			for i, p := range predict(t, m, s.x) {
				testkit.Near(t, fmt.Sprint(spec, " in ", memory), p.Value, want[i], 1e-7)
			}
		}
	}
}

func TestAPrecomputedKernelGivesTheSameFit(t *testing.T) {
	s := newSample(2, 150)
	gram := testkit.Gram(testkit.Kernel("gaussian,rate=0.5"), s.x)
	want := byLU(gram, s.y, s.weights, 0.1)
	s.x = testkit.Must(data.NewDense(len(gram), len(gram), slices.Concat(gram...)))
	for _, memory := range []int64{0, littleMemory} {
		m, _ := train(t, s.dataset(), ridge.Settings{Kernel: testkit.Kernel("precomputed"), Ridge: 0.1, Memory: memory})
		for i, p := range predict(t, m, s.x) {
			testkit.Near(t, "prediction", p.Value, want[i], 1e-7)
		}
	}
}

// classes cuts a sample's target into so many classes.
func (s sample) classes(k int) (labels []string, d *data.Dataset) {
	for _, y := range s.y {
		labels = append(labels, strconv.Itoa(min(max(int((y-4)/2*float64(k)), 0), k-1)))
	}
	return labels, testkit.Must(testkit.Must(data.FromMatrix(s.x).WithLabels(labels)).WithWeights(s.weights))
}

func TestTheClassWithTheLargestFitWins(t *testing.T) {
	s := newSample(3, 200)
	k := testkit.Kernel("gaussian,rate=0.5")
	for _, classes := range []int{2, 4} {
		labels, d := s.classes(classes)
		fits := make([][]float64, classes)
		for c := range fits {
			y := make([]float64, len(labels))
			for i, label := range labels {
				if label == strconv.Itoa(c) {
					y[i] = 1
				}
			}
			fits[c] = byLU(testkit.Gram(k, s.x), y, s.weights, 1)
		}
		m, _ := train(t, d, ridge.Settings{Kernel: k, Scale: data.NoScale})
		for i, p := range predict(t, m, s.x) {
			won := testkit.Must(strconv.Atoi(p.Label))
			if slices.ContainsFunc(fits, func(fit []float64) bool { return fit[i] > fits[won][i]+1e-7 }) {
				t.Errorf("of %d classes, row %d gets %s, whose fit is not the largest", classes, i, p.Label)
			}
		}
	}
}

func TestProbabilitiesHoldOnFreshRows(t *testing.T) {
	fresh := newSample(5, 2000)
	for _, memory := range []int64{0, littleMemory} {
		labels, _ := fresh.classes(3)
		_, d := newSample(4, 600).classes(3)
		m, _ := train(t, d, ridge.Settings{Probability: true, Ridge: 0.1, Memory: memory})
		var claimed, right float64
		for i, p := range predict(t, testkit.Must(m.WithProbabilities()), fresh.x) {
			claimed += slices.Max(p.Probabilities) / float64(len(labels))
			if p.Label == labels[i] {
				right += 1 / float64(len(labels))
			}
		}
		testkit.Near(t, "the mean probability of the answers", claimed, right, 0.04)
	}
}

func TestRefusals(t *testing.T) {
	d := newSample(6, 100).dataset()
	for want, s := range map[string]ridge.Settings{
		"Ridge must be finite":  {Ridge: math.NaN()},
		"novelty detection":     {Task: model.Novelty},
		"not positive definite": {Kernel: testkit.Kernel("sigmoid,rate=1,offset=-2"), Ridge: 1e-3},
	} {
		_, _, err := ridge.Train(t.Context(), d, s)
		testkit.WantError(t, err, want)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := ridge.Train(ctx, d, ridge.Settings{}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func TestAgainstScikitLearn(t *testing.T) {
	s, fresh := newSample(7, 800), newSample(8, 100)
	folder := t.TempDir()
	given := map[string]any{"x": testkit.Rows(s.x), "y": s.y, "w": s.weights, "fresh": testkit.Rows(fresh.x)}
	testkit.Must(0, os.WriteFile(filepath.Join(folder, "in.json"), testkit.Must(json.Marshal(given)), 0o600))
	var want []float64
	testkit.Must(0, json.Unmarshal(testkit.RunPeer(t, folder, "python", "-c", `
import json, numpy as np
from sklearn.kernel_ridge import KernelRidge
d = {k: np.array(v) for k, v in json.load(open("in.json")).items()}
mean = np.average(d["y"], weights=d["w"])
fit = KernelRidge(alpha=0.01, kernel="rbf", gamma=0.5).fit(d["x"], d["y"] - mean, d["w"])
print(json.dumps((fit.predict(d["fresh"]) + mean).tolist()))`), &want))

	settings := ridge.Settings{Kernel: testkit.Kernel("gaussian,rate=0.5"), Scale: data.NoScale, Ridge: 0.01}
	m, _ := train(t, s.dataset(), settings)
	for i, p := range predict(t, m, fresh.x) {
		testkit.Near(t, "prediction", p.Value, want[i], 1e-6)
	}
}
