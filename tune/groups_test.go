package tune_test

import (
	"bytes"
	"fmt"
	"math"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
	"github.com/kernwright/kernwright/tune"
)

// byHeart has one cell, which learns its training rows by heart.
func byHeart() tune.Settings {
	return tune.Settings{SVM: svm.Settings{Kernel: testkit.Kernel("gaussian,rate=2,depth=1"), Cost: 10}}
}

func TestCopiesAreNeverOnBothSides(t *testing.T) {
	const n = 200
	d := tosses(1, n, 3, 0)
	names := make([]string, d.Len())
	sites := make([]string, d.Len())
	for row := range names {
		names[row] = fmt.Sprint(row)
		sites[row] = fmt.Sprint(row % 7)
	}
	for name, change := range map[string]func(s *tune.Settings){
		"folds":        func(*tune.Settings) {},
		"outer folds":  func(s *tune.Settings) { s.OuterFolds = 3 },
		"given folds":  func(s *tune.Settings) { s.FoldOf = cycle(d.Len(), 7) },
		"small groups": func(s *tune.Settings) { s.Groups = names },
		"large groups": func(s *tune.Settings) { s.Groups = sites },
		"validation":   func(s *tune.Settings) { s.Validation = testkit.Must(d.Select(seq.Range(0, n/2))) },
	} {
		s := byHeart()
		change(&s)
		r := search(t, d, s)
		if r.Score > 0.62 || r.Best.Mean > 0.62 {
			t.Errorf("%s: coin tosses score %v, and %v in the cell", name, r.Score, r.Best.Mean)
		}
	}
}

func TestTheTrainingRowsCannotValidateThemselves(t *testing.T) {
	s := byHeart()
	s.Validation = tosses(1, 60, 1, 0)
	_, _, err := tune.Search(t.Context(), tosses(1, 60, 1, 0), s)
	testkit.WantError(t, err, "60 of the 60 held-out rows have a copy", "drop Validation")
}

func TestOnlyNewValidationRowsCountInTheScore(t *testing.T) {
	s := byHeart()
	s.Validation = tosses(1, 400, 1, 0)
	r := search(t, testkit.Must(s.Validation.Select(seq.Range(0, 200))), s)
	wantNote(t, r, "200 of the 400 held-out rows have a copy")
	testkit.Near(t, "the cell's accuracy", r.Best.Mean, 0.75, 0.05)
	testkit.Near(t, "the score", r.Score, 0.5, 0.1)
}

func TestAnIdentifierGroupsTheFolds(t *testing.T) {
	rng := testkit.Rand(1)
	var text bytes.Buffer
	text.WriteString("patient_id,a,b,c,y\n")
	for patient := range 120 {
		x := testkit.Matrix(rng, 1, 3, 1).Row(0).Values
		y := rng.IntN(2)
		for range 5 {
			fmt.Fprintf(&text, "%d,%v,%v,%v,%d\n", 1000+patient, x[0]+0.01*rng.NormFloat64(), x[1], x[2], y)
		}
	}
	r := search(t, testkit.Must(data.Read(&text, "visits.csv", data.ReadOptions{})), byHeart())
	wantNote(t, r, "the 600 rows make 120 groups")
	testkit.Near(t, "accuracy", r.Score, 0.5, 0.12)
}

func TestIndependentRowsOfTwoCategoriesKeepTheirScore(t *testing.T) {
	rng := testkit.Rand(1)
	var text bytes.Buffer
	text.WriteString("a,b,y\n")
	for range 1200 {
		a, b := rng.IntN(5), rng.IntN(4)
		fmt.Fprintf(&text, "a%d,b%d,%v\n", a, b, (a+b)%2 == 0 != (rng.Float64() < 0.06))
	}
	r := search(t, testkit.Must(data.Read(&text, "cells.csv", data.ReadOptions{})), byHeart())
	testkit.Near(t, "accuracy", r.Score, 0.94, 0.02)
}

func TestCalibrationHoldsCopiesOutTogether(t *testing.T) {
	s := byHeart().SVM
	s.Probability = true
	m, _, err := svm.Train(t.Context(), tosses(1, 200, 4, 0), s)
	calibrated := testkit.Must(testkit.Must(m, err).WithProbabilities())
	e := testkit.Must(calibrated.Evaluate(t.Context(), tosses(2, 500, 1, 0), model.PredictOptions{}))
	testkit.Near(t, "log loss on fresh coin tosses", *e.LogLoss, math.Ln2, 0.03)
}
