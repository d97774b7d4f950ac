package svm_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
)

const (
	someClasses = "x,y\n1,a\n900,b\n3,a\n"
	someNumbers = "x,y\n1,0.5\n2,0.7\n"
)

func unscaled(spec string) svm.Settings {
	return svm.Settings{Kernel: testkit.Kernel(spec), Scale: data.NoScale}
}

// wantTypedError trains, and wants a [diag.Error] with the given text.
func wantTypedError(t *testing.T, d *data.Dataset, s svm.Settings, text string) {
	t.Helper()
	_, _, err := svm.Train(t.Context(), d, s)
	testkit.WantError(t, err, text)
	if !errors.As(err, new(*diag.Error)) {
		t.Errorf("%q is a %[1]T", err)
	}
}

func TestSettingsThatDoNotSuitClasses(t *testing.T) {
	for want, s := range map[string]svm.Settings{
		"test.csv:3: kernel poly,rate=1,degree=30 overflows": unscaled("poly,rate=1,degree=30"),
		"test.csv:3: kernel linear,rate=1,depth=2 overflows": unscaled("linear,rate=1,depth=2"),
		`test.csv:3: the label "b" is not among the classes`: {Classes: []string{"a", "c"}},

		`test.csv:2: column "y": cannot read`:    {Task: model.Regress},
		"ClassWeights=c: no row has":             {ClassWeights: map[string]float64{"c": 2}},
		`weight of class "a" must be a positive`: {ClassWeights: map[string]float64{"a": 0}},
		"Positive=c: no row has":                 {Positive: "c"},
		`one class twice, as "1" and as "+1"`:    {Classes: []string{"1", "+1"}},
		"nu must be at most 0.6667, not 0.9":     {Nu: 0.9},
		"Nu must be above 0 and at most 1":       {Nu: 2},
		"novelty detection has no classes":       {Task: model.Novelty, Positive: "a"},
	} {
		wantTypedError(t, read(someClasses), s, want)
	}
}

func TestSettingsThatDoNotSuitNumbers(t *testing.T) {
	for want, s := range map[string]svm.Settings{
		"no classes to weight":   {Balanced: true},
		"this is a regression":   {Task: model.Regress, Classes: []string{"0.5", "0.7"}},
		"Cost must be finite":    {Cost: math.NaN()},
		"Epsilon must be finite": {Epsilon: new(-1.0)},
	} {
		wantTypedError(t, read(someNumbers), s, want)
	}
}

func TestNumbersThatOverflow(t *testing.T) {
	hugeFeature := read("x,y\n1e200,a\n-1e200,b\n")
	wantTypedError(t, hugeFeature, svm.Settings{Scale: data.NoScale}, "no rate suits")
	wantTypedError(t, hugeFeature, svm.Settings{}, "too large")

	hugeTarget := read("x,y\n1,1e308\n2,-1e308\n")
	s := svm.Settings{Scale: data.NoScale, Task: model.Regress, Cost: 1e300}
	wantTypedError(t, hugeTarget, s, "objective overflows")
}

func TestAnErrorHasItsPlaceAndItsSettings(t *testing.T) {
	_, _, err := svm.Train(t.Context(), read(someClasses), unscaled("poly,rate=1,degree=30"))
	typed, ok := errors.AsType[*diag.Error](err)
	if !ok {
		t.Fatalf("the error is %v", err)
	}
	if want := (diag.Place{File: "test.csv", Line: 3}); typed.Place != want {
		t.Errorf("the place is %#v", typed.Place)
	}
	if !slices.Contains(typed.Settings(), diag.Scale.To("minmax")) {
		t.Errorf("the settings are %v", typed.Settings())
	}
}

func TestNoRows(t *testing.T) {
	for _, empty := range []*data.Dataset{nil, withTarget(dense(0, 3, nil), nil)} {
		for _, task := range []model.Task{model.AutoTask, model.Novelty} {
			_, _, err := svm.Train(t.Context(), empty, svm.Settings{Task: task})
			testkit.WantError(t, err, "no rows")
		}
	}
}
