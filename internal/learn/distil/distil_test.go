package distil

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/progress"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

const hiddenRate = 1.5

// hiddenAtoms returns a problem of three bumps that are off the rows, in a plane within
// some columns. Only moving finds them. For two classes, their sum gives the log odds.
func hiddenAtoms(columns int, classes bool) *Problem {
	const rows, trainRows = 1200, 1000
	lift := func(u, v float64) []float64 {
		x := slices.Repeat([]float64{u, v}, columns/2)
		floats.Scale(1/math.Sqrt(float64(columns/2)), x)
		floats.AddConst(3, x)
		return x
	}
	rng := testkit.Rand(2)
	k := testkit.Must(testkit.Kernel("gaussian").WithRate(hiddenRate))
	var values, y []float64
	for range rows {
		x := lift(rng.NormFloat64(), rng.NormFloat64())
		values = append(values, x...)
		bumps := k.Eval(x, lift(1, 0)) - 2*k.Eval(x, lift(-0.5, 0.7)) + k.Eval(x, lift(0, -1))
		if classes {
			first := 1 / (1 + math.Exp(-4*bumps))
			y = append(y, first, 1-first)
		} else {
			y = append(y, 1+bumps)
		}
	}
	s := Sample{X: testkit.Must(data.NewDense(rows, columns, values)), Y: y, Outputs: len(y) / rows}
	return &Problem{
		Train:   s.WithRows(seq.Range(0, trainRows)),
		HeldOut: s.WithRows(seq.Range(trainRows, rows)),
		Classes: classes,
		Pool:    Units{Kernel: testkit.Kernel("gaussian,rate=0.8"), Atoms: s.X.Select(seq.Range(0, 100))},
	}
}

func TestMovingRecoversHiddenAtoms(t *testing.T) {
	for _, columns := range []int{2, 200} {
		p := hiddenAtoms(columns, false)
		r := testkit.Must(p.Fit(t.Context(), 6, Full, nil))
		testkit.Near(t, "rate", r.Net.Units.Kernel.Rate(), hiddenRate, 1e-2)
		testkit.Near(t, "error", math.Sqrt(meanSquaredError(r.Net, p.HeldOut)), 0, 1e-3)
		testkit.Near(t, "reported loss", r.Loss, meanSquaredError(r.Net, p.HeldOut), 1e-10)
	}
}

// No net's cross-entropy is below the entropy of the targets, and the hidden one attains it.
func TestDescentReachesTheEntropyOfTheTargets(t *testing.T) {
	for _, columns := range []int{2, 200} {
		p := hiddenAtoms(columns, true)
		entropy := 0.0
		for _, row := range p.HeldOut.Rows {
			for _, y := range targetOf(p.HeldOut, row) {
				entropy -= y * math.Log(y) / float64(len(p.HeldOut.Rows))
			}
		}
		r := testkit.Must(p.Fit(t.Context(), 6, Full, nil))
		if !r.Logits {
			t.Fatal("the outputs are no logits")
		}
		testkit.Near(t, "reported loss", r.Loss, crossEntropy(r.Net, p.HeldOut), 1e-5)
		testkit.Near(t, "cross-entropy", crossEntropy(r.Net, p.HeldOut), entropy, 2e-3)

		testkit.Must(0, p.Refit(t.Context(), r, slices.Concat(p.Train.Rows, p.HeldOut.Rows)))
		testkit.Near(t, "cross-entropy after the refit", crossEntropy(r.Net, p.HeldOut), entropy, 2e-3)
	}
}

func TestRefitIsRidgeRegressionOnTheGivenRows(t *testing.T) {
	n, s := randomNet(model.Section, "gaussian,rate=2", 200, 30)
	p := &Problem{Train: s.WithRows(s.Rows[:150]), HeldOut: s.WithRows(s.Rows[150:]), Pool: n.Units, Ridge: 1e-3}
	r := testkit.Must(p.Fit(t.Context(), 5, Rough, nil))
	testkit.Must(0, p.Refit(t.Context(), r, s.Rows))
	want := ridgeByQR(r.Net.Units, s, p.Ridge)
	wantAllNear(t, "weights", r.Net.Weights, want.Weights, 1e-8)
	testkit.Near(t, "end of the path", r.Path[len(r.Path)-1], math.Sqrt(meanSquaredError(want, s)), 1e-9)
}

func TestKeepWidthKeepsTheRate(t *testing.T) {
	for _, classes := range []bool{false, true} {
		p := hiddenAtoms(2, classes)
		p.KeepWidth = true
		r := testkit.Must(p.Fit(t.Context(), 3, Rough, nil))
		testkit.Near(t, "rate", r.Net.Units.Kernel.Rate(), p.Pool.Kernel.Rate(), 0)
	}
}

func TestCancellingEndsAFit(t *testing.T) {
	for _, classes := range []bool{false, true} {
		ctx, cancel := context.WithCancel(t.Context())
		onProgress := progress.New(func(float64) { cancel() })
		if _, err := hiddenAtoms(2, classes).Fit(ctx, 3, Full, onProgress); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled midway: %v", err)
		}
		if _, err := hiddenAtoms(2, classes).Fit(ctx, 3, Full, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled beforehand: %v", err)
		}
	}
}

func TestOverflowAdvisesScaling(t *testing.T) {
	n, s := randomNet(model.Section, "poly,rate=1e9,degree=90", 50, 5)
	_, fitErr := (&Problem{Train: s, HeldOut: s, Pool: n.Units}).Fit(t.Context(), 3, Rough, nil)
	_, solveErr := NewLeastSquares(t.Context(), n.Units, s, 0)
	for _, err := range []error{fitErr, solveErr} {
		e, typed := errors.AsType[*diag.Error](err)
		if !typed || !slices.Contains(e.Settings(), diag.Scale.To("standard")) {
			t.Errorf("got the error %v", err)
		}
	}
}
