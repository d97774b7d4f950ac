package quadrature_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
	"github.com/kernwright/kernwright/svm"
)

// The rows for the certificate are drawn from a finite population, on which the true
// disagreement is known. A precomputed kernel's atoms do not move, so each run is quick.
func TestCertificatesCoverTheTrueDisagreement(t *testing.T) {
	if testing.Short() {
		t.Skip("a simulation")
	}
	const trainingRows = 40
	k := testkit.Kernel("gaussian,rate=4")
	points := testkit.Rows(testkit.Matrix(testkit.Rand(9), 2000, 2, 1))
	kernelRows := func(rows []int) *data.Dataset {
		var values []float64
		for _, i := range rows {
			for _, atom := range points[:trainingRows] {
				values = append(values, k.Eval(points[i], atom))
			}
		}
		return data.FromMatrix(testkit.Must(data.NewDense(len(rows), trainingRows, values)))
	}
	labels := make([]string, trainingRows)
	for i := range labels {
		labels[i] = fmt.Sprint(points[i][0]*points[i][1] > 0)
	}
	train := testkit.Must(kernelRows(seq.Range(0, trainingRows)).WithLabels(labels))
	full := trained(t, train, svm.Settings{Kernel: testkit.Kernel("precomputed"), Cost: 10})
	population := kernelRows(seq.Range(0, len(points)))
	fitted := kernelRows(seq.Range(0, 100))

	for runs, s := range map[int]quadrature.Settings{400: {Atoms: 6, Threads: 1}, 120: {MaxLoss: 0.15, Threads: 1}} {
		rng := testkit.Rand(uint64(runs))
		var misses, loose int
		sizes := map[int]bool{}
		for range runs {
			drawn := make([]int, 250)
			for i := range drawn {
				drawn[i] = rng.IntN(len(points))
			}
			s.Certify = kernelRows(drawn)
			small, _ := compressed(t, full, fitted, s)
			sizes[atomsOf(small)] = true
			bound := small.Parts().Certificate.DisagreementBound
			if actual := apart(t, full, small, population); actual > bound {
				misses++
			} else if actual == 0 || bound > actual+0.12 {
				loose++
			}
		}
		if 20*misses > runs || 20*loose > runs || s.MaxLoss > 0 && len(sizes) < 2 {
			t.Errorf("%d misses and %d loose bounds in %d runs, with the sizes %v", misses, loose, runs, sizes)
		}
	}
}

// A sectionSum is a bias and weighted sections of a kernel.
type sectionSum struct {
	bias    float64
	atoms   [][]float64
	weights []float64
}

// add adds an output of an expansion, times a sign.
func (f *sectionSum) add(sign float64, e model.Expansion, o int) {
	atoms, output := testkit.Rows(e.Atoms), e.Outputs[o]
	f.bias += sign * output.Bias
	for j, atom := range output.Atoms {
		f.atoms = append(f.atoms, atoms[atom])
		f.weights = append(f.weights, sign*output.Weights[j])
	}
}

// outputDifferences returns each output of an SVM, less a small model's.
func outputDifferences(full, small model.Parts) []sectionSum {
	differences := make([]sectionSum, len(full.Expansion.Outputs))
	for o := range differences {
		differences[o].add(1, full.Expansion, o)
		if !small.PerClass {
			differences[o].add(-1, small.Expansion, o)
		}
	}
	if small.PerClass {
		pair := 0
		for first := range small.Labels {
			for second := first + 1; second < len(small.Labels); second++ {
				differences[pair].add(-1, small.Expansion, first)
				differences[pair].add(1, small.Expansion, second)
				pair++
			}
		}
	}
	return differences
}

// cauchySchwarz returns the largest |f| sqrt(K(x, x)) + |bias| over the differences f
// of two models' outputs, by the scalar kernel.
func cauchySchwarz(full, small model.Parts) (bound float64) {
	k := full.Expansion.Kernel
	for _, f := range outputDifferences(full, small) {
		squaredNorm := 0.0
		for i, a := range f.atoms {
			for j, b := range f.atoms {
				squaredNorm += f.weights[i] * f.weights[j] * k.Eval(a, b)
			}
		}
		bound = max(bound, math.Sqrt(squaredNorm*k.Eval(f.atoms[0], f.atoms[0]))+math.Abs(f.bias))
	}
	if full.Task == model.Regress {
		bound *= full.Target.Spread
	}
	return bound
}

func TestWorstCaseBoundHoldsEverywhere(t *testing.T) {
	for classes, spec := range map[int]string{1: "gaussian", 2: "l2,layer=0:2:1,depth=1", 5: "gaussian"} {
		rng := testkit.Rand(6)
		full := trained(t, sectors(rng, 150, classes), svm.Settings{Kernel: testkit.Kernel(spec)})
		small, r := compressed(t, full, nil, quadrature.Settings{Atoms: 5, KeepRate: true})
		if r.WorstCase == nil || small.Parts().Certificate != nil || !says(r, "no certificate") {
			t.Fatalf("without data: %+v", r)
		}
		exact := cauchySchwarz(full.Parts(), small.Parts())
		testkit.Near(t, "the bound", *r.WorstCase, exact, 1e-6*exact)

		everywhere := scattered(rng, 3000, 2)
		got := answers(t, small, everywhere)
		for i, want := range answers(t, full, everywhere) {
			testkit.Near(t, "value", got[i].Value, want.Value, *r.WorstCase)
			for o, decision := range want.Decisions {
				testkit.Near(t, "decision", got[i].Decisions[o], decision, *r.WorstCase)
			}
		}
	}
}

func TestNoWorstCaseBoundOnceTheRateMoves(t *testing.T) {
	full := trained(t, sectors(testkit.Rand(6), 60, 1), svm.Settings{})
	if _, r := compressed(t, full, nil, quadrature.Settings{Atoms: 3}); r.WorstCase != nil {
		t.Errorf("got the bound %v", *r.WorstCase)
	}
}
