package model_test

import (
	"bytes"
	"math"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/pairs"
	"github.com/kernwright/kernwright/internal/score"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

// manyClasses returns a classifier with two atoms for each class. The noise in its
// biases makes classes beat each other in circles, so that votes are often tied.
func manyClasses(seed uint64, classes int, noise float64) model.Parts {
	rng := testkit.Rand(seed)
	atoms := testkit.Matrix(rng, 2*classes, 3, 1)
	parts := model.Parts{
		Task:      model.Classify,
		Encoding:  unscaled(atoms),
		Expansion: model.Expansion{Kernel: testkit.Kernel("gaussian,rate=1"), Atoms: atoms},
		Training:  model.Training{Tolerance: 1e-9},
	}
	for class := range classes {
		parts.Labels = append(parts.Labels, strconv.Itoa(class))
	}
	for first, second := range pairs.All(classes) {
		parts.Expansion.Outputs = append(parts.Expansion.Outputs, model.Output{
			Bias:    noise * rng.NormFloat64(),
			Atoms:   []int32{int32(2 * first), int32(2*first + 1), int32(2 * second), int32(2*second + 1)},
			Weights: []float64{1, 0.5, -1, -0.5},
		})
	}
	return parts
}

// slowVote sums every pair from the kernel's formula, and counts the votes.
func slowVote(p model.Parts, row data.Row) (decisions []float64, label string) {
	var values []float64
	for _, atom := range testkit.Rows(p.Expansion.Atoms) {
		values = append(values, p.Expansion.Kernel.Eval(atom, row.Values))
	}
	votes := make([]int, len(p.Labels))
	for first, second := range pairs.All(len(votes)) {
		output := p.Expansion.Outputs[len(decisions)]
		decision := output.Bias
		for j, atom := range output.Atoms {
			decision += output.Weights[j] * values[atom]
		}
		decisions = append(decisions, decision)
		if decision > 0 {
			votes[first]++
		} else {
			votes[second]++
		}
	}
	return decisions, p.Labels[slices.Index(votes, slices.Max(votes))]
}

// Labels alone come from a few of the pairs, and from 257 classes all the pairs are summed row by row.
func TestManyClassesVoteAsAllTheirPairsDo(t *testing.T) {
	near := func(got, want []float64) bool {
		return slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 })
	}
	for seed, c := range []struct {
		classes, rows int
		noise         float64
	}{{16, 100, 0.3}, {17, 100, 3}, {40, 100, 0}, {40, 100, 0.05}, {40, 100, 1}, {260, 8, 0.1}} {
		parts := manyClasses(uint64(seed), c.classes, c.noise)
		m := testkit.Must(model.New(parts))
		x := testkit.Matrix(testkit.Rand(9), c.rows, 3, 1)
		labels, _, err := m.Predict(t.Context(), data.FromMatrix(x), model.PredictOptions{})
		testkit.Must(0, err)
		predictor := m.NewPredictor()
		for i, full := range predict(t, m, data.FromMatrix(x)) {
			decisions, want := slowVote(parts, x.Row(i))
			alone := testkit.Must(predictor.Predict(x.Row(i).Values))
			if labels[i].Label != want || full.Label != want || alone.Label != want || labels[i].Decisions != nil {
				t.Fatalf("%+v, row %d: got %v, %s and %s, want %s", c, i, labels[i], full.Label, alone.Label, want)
			}
			if !near(full.Decisions, decisions) || !near(alone.Decisions, decisions) {
				t.Fatalf("%+v, row %d: the decision values are off", c, i)
			}
		}
	}
}

func TestManyClassesAreScoredAsFromAllTheirPairs(t *testing.T) {
	const classes = 40
	parts := manyClasses(1, classes, 0.1)
	m := testkit.Must(model.New(parts))
	targets := score.Targets{Labels: parts.Labels, Unseen: []string{strconv.Itoa(classes)}}
	y := make([]float64, 2*classes)
	for row := range y {
		targets.Class = append(targets.Class, (row+1)/2)
		y[row] = float64(targets.Class[row])
	}
	d := testkit.Must(data.FromMatrix(parts.Expansion.Atoms).WithTarget(y))
	got := testkit.Must(m.Evaluate(t.Context(), d, model.PredictOptions{}))
	want := testkit.Must(targets.Score(predict(t, m, d)))
	if *got.AUC != *want.AUC || got.Classification.Accuracy != want.Classification.Accuracy {
		t.Errorf("got %v and %v, want %v and %v",
			*got.AUC, got.Classification.Accuracy, *want.AUC, want.Classification.Accuracy)
	}
}

func TestManyClassesRefuseARowThatOverflows(t *testing.T) {
	parts := manyClasses(1, 40, 0.1)
	parts.Expansion.Kernel = testkit.Kernel("poly,rate=1,degree=3")
	x := testkit.Must(data.NewDense(2, 3, []float64{1, 1, 1, 1e200, 1, 1}))
	_, _, err := testkit.Must(model.New(parts)).Predict(t.Context(), data.FromMatrix(x), model.PredictOptions{})
	testkit.WantError(t, err, "row 2", "overflows")
}

func TestPackedOutputsAreTheSameOutputs(t *testing.T) {
	listed := manyClasses(1, 3, 1)
	packedParts := func(change func(*model.PackedOutputs)) model.Parts {
		p := &model.PackedOutputs{Start: []int{0, 4, 8, 12}}
		for _, output := range listed.Expansion.Outputs {
			p.Biases = append(p.Biases, output.Bias)
			p.Atoms = append(p.Atoms, output.Atoms...)
			p.Weights = append(p.Weights, output.Weights...)
		}
		change(p)
		parts := listed
		parts.Expansion.Outputs, parts.Expansion.Packed = nil, p
		return parts
	}
	m := testkit.Must(model.New(packedParts(func(*model.PackedOutputs) {})))
	if !reflect.DeepEqual(m.Parts(), listed) || !bytes.Equal(file(m), file(testkit.Must(model.New(listed)))) {
		t.Error("the packed outputs make another model")
	}
	for _, damage := range []func(*model.PackedOutputs){
		func(p *model.PackedOutputs) { p.Start = nil },
		func(p *model.PackedOutputs) { p.Start[1] = 13 },
		func(p *model.PackedOutputs) { p.Atoms = p.Atoms[1:] },
		func(p *model.PackedOutputs) { p.Sines = []float64{1} },
	} {
		_, err := model.New(packedParts(damage))
		testkit.WantError(t, err, "fit together")
	}
}
