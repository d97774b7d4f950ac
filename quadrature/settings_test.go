package quadrature_test

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
	"github.com/kernwright/kernwright/svm"
)

// wantRefusal checks that an error is typed, and that its cause names a setting.
func wantRefusal(t *testing.T, err error, setting diag.Setting) {
	t.Helper()
	e, typed := errors.AsType[*diag.Error](err)
	if !typed || !slices.Contains(e.Cause.Settings(), diag.Choice{Setting: setting}) {
		t.Errorf("got the error %v, want one that refuses %v", err, setting)
	}
}

func TestEverySettingIsReadOrRefused(t *testing.T) {
	rng := testkit.Rand(1)
	d, fresh := sectors(rng, 30, 2), sectors(rng, 30, 2)
	full := trained(t, d, svm.Settings{})
	everything := reflect.ValueOf(quadrature.Settings{
		Atoms: 2, KeepRate: true, TrialSizes: []int{1},
		MaxLoss: 0.9, Certify: fresh, Confidence: 0.9,
		Method: quadrature.UKQ, Feature: new(model.Fourier), Kernel: testkit.Kernel("gaussian,rate=2"),
		Task: model.Classify, Scale: data.NoScale,
		ClassWeights: map[string]float64{"c0": 2}, Balanced: true, Positive: "c0",
		Candidates: 20, Ridge: 0.1, Rule: new(quadrature.LineSearch), ProposalWidth: 2, Radius: 3, NoRefit: true,
		Threads: 1, Memory: 1 << 30, TimeLimit: time.Nanosecond, Seed: 2, Progress: func(float64) {},
	})
	grow := func(s quadrature.Settings) error {
		_, _, err := quadrature.Grow(t.Context(), d, s)
		return err
	}
	compress := func(s quadrature.Settings) error {
		if s.MaxLoss > 0 {
			s.Atoms = 0
			s.Certify = fresh
		}
		_, _, err := quadrature.Compress(t.Context(), full, d, s)
		return err
	}
	const (
		forCompress = " MaxLoss Certify Confidence"
		forForward  = " KeepRate TrialSizes TimeLimit"
		forPaper    = " Rule ProposalWidth Radius NoRefit"
		forGrow     = " Method Feature Kernel Task Scale ClassWeights Balanced Positive Candidates Ridge"
	)
	calls := map[string]struct {
		run     func(quadrature.Settings) error
		method  quadrature.Method
		refuses string
	}{
		"compress": {run: compress, refuses: forGrow + forPaper},
		"forward":  {run: grow, refuses: forCompress + forPaper},
		"ukq":      {run: grow, method: quadrature.UKQ, refuses: forCompress + forForward},
		"ekq":      {run: grow, method: quadrature.EKQ, refuses: forCompress + forForward + " Radius"},
		"sir":      {run: grow, method: quadrature.SIR, refuses: forCompress + forForward + " Rule Radius"},
	}
	for field, value := range everything.Fields() {
		if value.IsZero() {
			t.Fatalf("the test has no value for %s", field.Name)
		}
		for name, call := range calls {
			t.Run(name+"/"+field.Name, func(t *testing.T) {
				s := quadrature.Settings{Atoms: 2, Method: call.method}
				reflect.ValueOf(&s).Elem().FieldByIndex(field.Index).Set(value)
				err := call.run(s)
				if slices.Contains(strings.Fields(call.refuses), field.Name) {
					wantRefusal(t, err, diag.Setting(field.Name))
				} else if err != nil {
					t.Error(err)
				}
			})
		}
	}
}

func TestSettingsThatOthersMakeIdleAreRefused(t *testing.T) {
	const ukq = quadrature.UKQ
	refit := new(quadrature.GreedyRefit)
	gaussian, l1 := testkit.Kernel("gaussian,rate=2"), testkit.Kernel("l1")
	for _, c := range []struct {
		refused  diag.Setting // or "" if all are read
		settings quadrature.Settings
	}{
		{refused: diag.TrialSizes, settings: quadrature.Settings{TrialSizes: []int{1}}},
		{refused: diag.Kernel, settings: quadrature.Settings{Kernel: gaussian, Feature: new(model.ReLU)}},
		{refused: diag.Kernel, settings: quadrature.Settings{Method: ukq, Kernel: l1}},
		{refused: diag.Kernel, settings: quadrature.Settings{Method: ukq, Kernel: gaussian, ProposalWidth: 1}},
		{refused: diag.Ridge, settings: quadrature.Settings{Method: ukq, Ridge: 1, NoRefit: true}},
		{refused: diag.Radius, settings: quadrature.Settings{Method: ukq, Radius: 1, Rule: refit}},
		{settings: quadrature.Settings{Method: ukq, Kernel: l1, Feature: new(model.Fourier)}},
		{settings: quadrature.Settings{Method: ukq, Ridge: 1, NoRefit: true, Rule: refit}},
		{settings: quadrature.Settings{Method: ukq, TimeLimit: time.Second}},
		{settings: quadrature.Settings{Method: quadrature.EKQ, Radius: 1, Rule: new(quadrature.Herding)}},
	} {
		err := c.settings.Check()
		if c.refused != "" {
			wantRefusal(t, err, c.refused)
		} else if err != nil {
			t.Error(err)
		}
	}

	full := trained(t, sectors(testkit.Rand(1), 30, 2), svm.Settings{})
	_, _, err := quadrature.Compress(t.Context(), full, nil, quadrature.Settings{Atoms: 2, Confidence: 0.9})
	wantRefusal(t, err, diag.Confidence)
}
