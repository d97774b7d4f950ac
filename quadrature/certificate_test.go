package quadrature_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
	"github.com/kernwright/kernwright/svm"
)

// repeated returns a dataset with each row so many times.
func repeated(d *data.Dataset, copies int) *data.Dataset {
	return testkit.Must(dataops.Join(slices.Repeat([]*data.Dataset{d}, copies)...))
}

func TestOnlyNewRowsGiveACertificate(t *testing.T) {
	rng := testkit.Rand(1)
	train, fresh := sectors(rng, 120, 2), sectors(rng, 120, 2)
	machine := trained(t, train, svm.Settings{})
	network, _ := grown(t, train, quadrature.Settings{Atoms: 4, Feature: new(model.ReLU)})
	for name, c := range map[string]struct {
		full          *model.Model
		data, certify *data.Dataset
		certified     bool
	}{
		"the training rows":            {full: machine, data: train},
		"those, given as if new":       {full: machine, data: fresh, certify: train},
		"new rows":                     {full: machine, data: fresh, certified: true},
		"new rows, given":              {full: machine, data: train, certify: fresh, certified: true},
		"rows that a network may know": {full: network, data: fresh},
		"a network's new rows, given":  {full: network, data: train, certify: fresh, certified: true},
	} {
		small, _ := compressed(t, c.full, c.data, quadrature.Settings{Atoms: 2, Certify: c.certify})
		parts := testkit.Must(model.Load(fileOf(small))).Parts()
		if (parts.Certificate != nil) != c.certified || (parts.Estimate != nil) == c.certified {
			t.Errorf("%s: the certificate is %v, and the estimate %v", name, parts.Certificate, parts.Estimate)
		}
		if !c.certified {
			search := quadrature.Settings{MaxLoss: 0.5, Certify: c.certify}
			_, _, err := quadrature.Compress(t.Context(), c.full, c.data, search)
			wantRefusal(t, err, diag.MaxLoss)
		}
	}
}

func TestCopiesOfARowCountOnce(t *testing.T) {
	rng := testkit.Rand(2)
	full := trained(t, sectors(rng, 100, 2), svm.Settings{})
	some, others := repeated(sectors(rng, 100, 2), 4), repeated(sectors(rng, 60, 2), 4)
	for want, certify := range map[int]*data.Dataset{20: nil, 60: others} {
		small, _ := compressed(t, full, some, quadrature.Settings{Atoms: 2, Certify: certify})
		if got := small.Parts().Certificate.Rows; got != want {
			t.Errorf("the certificate counts %d rows, want %d", got, want)
		}
	}
	_, _, err := quadrature.Compress(t.Context(), full, some, quadrature.Settings{MaxLoss: 0.05, Certify: others})
	testkit.WantError(t, err, "60 independent rows (of 240) cannot certify")

	lastCopies := testkit.Must(some.Select(seq.Range(300, 400)))
	_, _, err = quadrature.Compress(t.Context(), full, some, quadrature.Settings{Atoms: 2, Certify: lastCopies})
	testkit.WantError(t, err, "are in the data too")
}

// sparseRows draws rows whose atoms do not move, so that a fit is quick and learns its rows by heart.
func sparseRows(rng *rand.Rand, n int) *data.Dataset {
	const columns, used = 300, 8
	start := []int{0}
	var index []int32
	for range n {
		for j := range int32(used) {
			index = append(index, j)
		}
		start = append(start, len(index))
	}
	values := slices.Concat(testkit.Rows(testkit.Matrix(rng, n, used, 1))...)
	x := testkit.Must(data.NewSparse(columns, start, index, values))
	return testkit.Must(data.FromMatrix(x).WithTarget(testkit.Wave(rng, x, 0)))
}

// signs labels a dataset's rows by the sign of a model's answers.
func signs(t *testing.T, m *model.Model, d *data.Dataset) *data.Dataset {
	t.Helper()
	var labels []string
	for _, p := range answers(t, m, d) {
		labels = append(labels, map[bool]string{false: "low", true: "high"}[p.Value > 0])
	}
	return testkit.Must(d.WithLabels(labels))
}

// shareBeyond returns the share of the rows on which two models are further apart than a
// bound: in their probabilities if they give them, and otherwise in their values.
func shareBeyond(t *testing.T, bound float64, a, b *model.Model, d *data.Dataset) (share float64) {
	t.Helper()
	others := answers(t, b, d)
	for i, p := range answers(t, a, d) {
		gap := math.Abs(p.Value - others[i].Value)
		if p.Probabilities != nil {
			gap = floats.Distance(p.Probabilities, others[i].Probabilities, math.Inf(1))
		}
		if gap > bound {
			share += 1 / float64(d.Len())
		}
	}
	return share
}

func TestCertificatesHoldOnFreshRows(t *testing.T) {
	if testing.Short() {
		t.Skip("a simulation")
	}
	const runs, mostMisses = 40, 6 // which a rate of 5% passes once in 300 times
	rng := testkit.Rand(3)
	train, population := sparseRows(rng, 100), sparseRows(rng, 2000)
	regressor := trained(t, train, svm.Settings{Scale: data.NoScale})
	classifier := trained(t, signs(t, regressor, train), svm.Settings{Scale: data.NoScale, Probability: true})
	classifier = testkit.Must(classifier.WithProbabilities())

	for _, copies := range []int{1, 4} {
		misses := map[string]int{}
		check := func(name string, actual, bound float64) {
			if actual > bound {
				misses[name]++
			}
		}
		for range runs {
			d := repeated(sparseRows(rng, 150), copies)
			settings := quadrature.Settings{Atoms: 20, KeepRate: true, Threads: 1}
			small, _ := compressed(t, regressor, d, settings)
			c := small.Parts().Certificate
			check("values", shareBeyond(t, c.QuantileBound, regressor, small, population), 1-c.Quantile)

			small, _ = compressed(t, classifier, d, settings)
			c = small.Parts().Certificate
			small = testkit.Must(small.WithProbabilities())
			check("labels", apart(t, classifier, small, population), c.DisagreementBound)
			gap := c.ProbabilityGap
			check("gap", shareBeyond(t, gap.QuantileBound, classifier, small, population), 1-gap.Quantile)
			check("largest gap", shareBeyond(t, gap.Largest, classifier, small, population), gap.BeyondLargest)
		}
		t.Logf("each row %d times: in %d runs the misses are %v", copies, runs, misses)
		for name, count := range misses {
			if count > mostMisses {
				t.Errorf("each row %d times: the bound on the %s fails too often", copies, name)
			}
		}
	}
}

// onALine draws a wave on normal points. A few atoms follow it almost exactly, but for the rarest rows.
func onALine(rng *rand.Rand, n int) *data.Dataset {
	x := testkit.Matrix(rng, n, 1, 1)
	return testkit.Must(data.FromMatrix(x).WithTarget(testkit.Wave(rng, x, 0.1)))
}

func TestARegressorKeepsWithinMaxLossOnFreshRows(t *testing.T) {
	if testing.Short() {
		t.Skip("a simulation")
	}
	const runs, maxLoss = 10, 0.02
	rng := testkit.Rand(4)
	population := onALine(rng, 20_000)
	for run := range runs {
		train := onALine(rng, 60)
		full := trained(t, train, svm.Settings{})
		certify := repeated(onALine(rng, 100), 1+run%2*3)
		small, _ := compressed(t, full, train, quadrature.Settings{MaxLoss: maxLoss, Certify: certify, Threads: 1})
		if actual := apart(t, full, small, population); actual > maxLoss {
			t.Errorf("the deviation is %v; %v", actual, small.Parts().Certificate)
		}
	}
}

func TestMaxLossOfARegressorRefusesFewRows(t *testing.T) {
	rng := testkit.Rand(5)
	full := trained(t, onALine(rng, 60), svm.Settings{})
	_, _, err := quadrature.Compress(t.Context(), full, onALine(rng, 150), quadrature.Settings{MaxLoss: 0.1})
	testkit.WantError(t, err, "150 rows cannot certify a loss of 0.1")
}

func TestGrowHoldsCopiesOutTogether(t *testing.T) {
	rng := testkit.Rand(6)
	noise := slices.Concat(testkit.Rows(testkit.Matrix(rng, 100, 1, 1))...)
	x := testkit.Matrix(rng, 100, 5, 1).Select(slices.Repeat(seq.Range(0, 100), 4))
	d := testkit.Must(data.FromMatrix(x).WithTarget(slices.Repeat(noise, 4)))
	_, r := grown(t, d, quadrature.Settings{Atoms: 60})
	if loss := r.Trials[0].Loss; loss < 0.7 {
		t.Errorf("noise of spread 1 has a held-out error of %v", loss)
	}
}
