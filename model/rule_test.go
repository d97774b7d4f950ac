package model_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
)

// skewedRows draws n rows of so many classes, in which one row in 20 has each class but
// the first. A class's mean lies at the given distance from the first's.
func skewedRows(seed uint64, n, classes int, distance float64) *data.Dataset {
	rng := testkit.Rand(seed)
	var text strings.Builder
	text.WriteString("u,v,class\n")
	for i := range n {
		class := i % 20
		reach := distance
		if class == 0 || class >= classes {
			class, reach = 0, 0
		}
		sin, cos := math.Sincos(2 * float64(class))
		fmt.Fprintf(&text, "%v,%v,c%d\n", rng.NormFloat64()+reach*cos, rng.NormFloat64()+reach*sin, class)
	}
	return read(text.String())
}

func labelsOf(predictions []model.Prediction) (labels []string) {
	for _, p := range predictions {
		labels = append(labels, p.Label)
	}
	return labels
}

func TestACalibratedModelHasOneAnswer(t *testing.T) {
	for _, classes := range []int{2, 4} {
		settings := svm.Settings{Balanced: true, Probability: true}
		m := reloaded(train(t, skewedRows(1, 600, classes, 1.5), settings))
		if !bytes.Contains(file(m), []byte(`"format_version": 2`)) {
			t.Error("version 1 would give the vote")
		}
		fresh := skewedRows(2, 1000, classes, 1.5)
		calibrated := testkit.Must(m.WithProbabilities())
		plain := predict(t, m, fresh)
		for i, p := range predict(t, calibrated, fresh) {
			// Balanced weights are in inverse proportion to the classes' shares.
			weighed := slices.Clone(p.Probabilities)
			weighed[0] /= float64(21 - classes)
			want := m.Parts().Labels[slices.Index(weighed, slices.Max(weighed))]
			if p.Label != want || p.Vote != want || plain[i].Label != want || plain[i].Probabilities != nil {
				t.Fatalf("%d classes: %+v with probabilities and %+v without, want %s", classes, p, plain[i], want)
			}
		}
		for _, m := range []*model.Model{m, calibrated} {
			scores := testkit.Must(m.Evaluate(t.Context(), fresh, model.PredictOptions{}))
			if recall := scores.Classification.Classes[1].Recall; recall < 0.4 {
				t.Errorf("%d classes: a rare class has the recall %v", classes, recall)
			}
		}
		aligned := testkit.Must(model.New(m.Parts().WithVotesAligned()))
		if !slices.Equal(labelsOf(predict(t, aligned, fresh)), labelsOf(plain)) {
			t.Errorf("%d classes: aligning the votes changed the labels", classes)
		}
	}
}

func TestThePredictorFollowsTheDecisionRule(t *testing.T) {
	// The outputs are the log odds of 0.5, 0.3, 0.1 and 0.1.
	scores := []float64{math.Log(5), math.Log(3), 0, 0}
	parts := constantParts(scores, slices.Repeat([]model.PairSigmoid{{A: -1}}, 6))
	parts.DecisionRule = &model.DecisionRule{ClassWeights: []float64{1, 2, 4, 5}}
	predictor := testkit.Must(model.New(parts)).NewPredictor()
	row := []float64{1}
	allocations := testing.AllocsPerRun(10, func() { testkit.Must(predictor.Predict(row)) })
	if p := testkit.Must(predictor.Predict(row)); p.Label != "b" || allocations > 0 {
		t.Errorf("%+v, with %v allocations", p, allocations)
	}

	parts.DecisionRule.ClassWeights[0] = 0
	_, err := model.New(parts)
	testkit.WantError(t, err, "a positive finite weight for each label")
	parts.Calibration = nil
	_, err = model.New(parts)
	testkit.WantError(t, err, "only a calibrated classifier")
}

func TestNoSigmoidIsReversed(t *testing.T) {
	for seed := range uint64(12) {
		d := skewedRows(seed, 200, 2, 0)
		m := testkit.Must(train(t, d, svm.Settings{Balanced: true, Probability: true}).WithProbabilities())
		if s := m.Parts().Calibration.Sigmoids[0]; s.A >= 0 {
			t.Errorf("seed %d: %+v", seed, s)
		}
		var mean float64
		for _, p := range predict(t, m, d) {
			mean += p.Probabilities[1] / float64(d.Len())
		}
		testkit.Near(t, "the rare class's mean probability on noise", mean, 0.05, 0.02)
	}
}

func TestAClassOfOneRowDoesNotTakeOthers(t *testing.T) {
	const rows = "x,y\n-9,lone\n1,a\n2,a\n3,a\n2.5,a\n1.5,a\n11,b\n12,b\n13,b\n12.5,b\n11.5,b\n"
	d := read(rows)
	m := train(t, d, svm.Settings{Balanced: true, Probability: true})
	if got := labelsOf(predict(t, m, d)); !slices.Equal(got, testkit.Must(d.Cells("y"))) {
		t.Errorf("got %q", got)
	}
}

func TestLIBSVMGetsOnlyARuleThatItCanFollow(t *testing.T) {
	d := skewedRows(1, 400, 2, 2)
	weighed := train(t, d, svm.Settings{Balanced: true, Probability: true})
	_, err := weighed.ExportLIBSVM()
	testkit.WantError(t, err, "times its class weights", "onnx.Export")

	// With two classes, the file's vote is the most probable class.
	m := train(t, d, svm.Settings{Cost: 1, Scale: data.NoScale, Probability: true})
	l := testkit.Must(m.ExportLIBSVM())
	back := testkit.Must(loadText(textOf(l.WriteModel)))
	fresh := skewedRows(2, 1000, 2, 2)
	x, _, err := m.Parts().Encoding.Apply(fresh)
	got := predict(t, back, data.FromMatrix(testkit.Must(x, err)))
	for i, want := range predict(t, m, fresh) {
		if label := l.LabelMap()[int(parseFloat(got[i].Label))-1]; label != want.Label {
			t.Fatalf("row %d: the file gives %s, and the model %s", i, label, want.Label)
		}
	}
}
