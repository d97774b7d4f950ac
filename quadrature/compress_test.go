package quadrature_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
	"github.com/kernwright/kernwright/svm"
)

// sectors labels points of the plane by their angle, with a wavy and noisy boundary.
// With one class it gives numbers instead.
func sectors(rng *rand.Rand, n, classes int) *data.Dataset {
	x := testkit.Matrix(rng, n, 2, 1)
	if classes == 1 {
		y := testkit.Wave(rng, x, 0.1)
		for i := range y {
			y[i] = 500 + 100*y[i]
		}
		return testkit.Must(data.FromMatrix(x).WithTarget(y))
	}
	labels := make([]string, n)
	for i, row := range testkit.Rows(x) {
		turn := math.Atan2(row[1], row[0])/(2*math.Pi) + 2 + 0.1*math.Hypot(row[0], row[1]) + 0.03*rng.NormFloat64()
		labels[i] = fmt.Sprint("c", int(turn*float64(classes))%classes)
	}
	return testkit.Must(data.FromMatrix(x).WithLabels(labels))
}

func spread(rng *rand.Rand, n int, width float64) *data.Matrix {
	return testkit.Must(data.NewDense(n, 2, slices.Concat(normalPoints(rng, n, 2, width)...)))
}

func trained(t *testing.T, d *data.Dataset, s svm.Settings) *model.Model {
	t.Helper()
	m, _, err := svm.Train(t.Context(), d, s)
	return testkit.Must(m, err)
}

func compressed(t *testing.T, full *model.Model, d *data.Dataset, s quadrature.Settings) (*model.Model, quadrature.Report) {
	t.Helper()
	m, r, err := quadrature.Compress(t.Context(), full, d, s)
	if err != nil {
		t.Fatal(err)
	}
	return m, r
}

func answers(t *testing.T, m *model.Model, d *data.Dataset) []model.Prediction {
	t.Helper()
	p, _, err := m.Predict(t.Context(), d, model.PredictOptions{Decisions: true})
	return testkit.Must(p, err)
}

// apart returns the share of rows with different labels, or the RMS difference of numbers.
func apart(t *testing.T, a, b *model.Model, d *data.Dataset) float64 {
	t.Helper()
	var differ, squares float64
	others := answers(t, b, d)
	for i, p := range answers(t, a, d) {
		gap := p.Value - others[i].Value
		if squares += gap * gap; p.Label != others[i].Label {
			differ++
		}
	}
	if a.Parts().Task == model.Regress {
		return math.Sqrt(squares / float64(d.Len()))
	}
	return differ / float64(d.Len())
}

func atomsOf(m *model.Model) int {
	n, _ := m.Parts().Expansion.Atoms.Dims()
	return n
}

func fileOf(m *model.Model) []byte {
	var file bytes.Buffer
	testkit.Must(0, m.Write(&file))
	return file.Bytes()
}

func says(r quadrature.Report, part string) bool {
	return strings.Contains(strings.Join(r.Notes.Strings(), "\n"), part)
}

func TestCompressFollowsEveryKindOfModel(t *testing.T) {
	for i, c := range []struct {
		classes int
		s       svm.Settings
		within  float64
	}{
		{1, svm.Settings{}, 2}, // of a spread of about 70
		{2, svm.Settings{Kernel: testkit.Kernel("gaussian,depth=3")}, 0.02},
		{5, svm.Settings{Cost: 10}, 0.02},
		{3, svm.Settings{Kernel: testkit.Kernel("l1,depth=1")}, 0.05},
		{1, svm.Settings{Kernel: testkit.Kernel("l2"), Nu: 0.5}, 8},
		{4, svm.Settings{Kernel: testkit.Kernel("poly,offset=1")}, 0.02},
		{2, svm.Settings{Kernel: testkit.Kernel("linear"), Nu: 0.5}, 0.005},
		{2, svm.Settings{Task: model.Novelty, Nu: 0.2, Kernel: testkit.Kernel("gaussian,rate=0.2")}, 0.03},
	} {
		if testing.Short() && i > 2 {
			break
		}
		rng := testkit.Rand(1)
		train, test := sectors(rng, 300, c.classes), sectors(rng, 3000, c.classes)
		full := trained(t, train, c.s)
		small, _ := compressed(t, full, train, quadrature.Settings{Atoms: 12})
		loaded, k := testkit.Must(model.Load(fileOf(small))), full.Parts().Expansion.Kernel
		if got := apart(t, full, loaded, test); got > c.within || atomsOf(small) > 12 {
			t.Errorf("%v: %d atoms are %v apart from %d, want at most %v", k, atomsOf(small), got, atomsOf(full), c.within)
		}
		if same := testkit.Must(small.Parts().Expansion.Kernel.WithRate(k.Rate())); same.String() != k.String() {
			t.Errorf("%v became %v", k, same)
		}
		if got, want := loaded.Parts().Certificate.String(), small.Parts().Certificate.String(); got != want || !strings.Contains(got, "only rows like") {
			t.Errorf("the certificate %q was saved as %q", want, got)
		}
		if c.s.Task == model.Novelty {
			far := data.FromMatrix(testkit.Must(data.NewDense(4, 2, []float64{4, 0, -9, 9, 0, 30, 1e4, 1e4})))
			if got := apart(t, full, small, far); got > 0 {
				t.Errorf("a share %v of far rows are not novel", got)
			}
		}
	}
}

func TestCompressKeepsProbabilities(t *testing.T) {
	for _, classes := range []int{2, 5} {
		rng := testkit.Rand(2)
		train, test := sectors(rng, 300, classes), sectors(rng, 500, classes)
		full := trained(t, train, svm.Settings{Probability: true})
		small, _ := compressed(t, full, train, quadrature.Settings{Atoms: 15})
		var gap float64
		got := answers(t, testkit.Must(small.WithProbabilities()), test)
		for i, want := range answers(t, testkit.Must(full.WithProbabilities()), test) {
			top := slices.Index(want.Probabilities, slices.Max(want.Probabilities))
			gap += math.Abs(got[i].Probabilities[top]-want.Probabilities[top]) / float64(test.Len())
		}
		testkit.Near(t, "mean change in the largest probability", gap, 0, 0.04)
	}
}

func TestCompressDoesNotDependOnThreadsOrOnTheCertifiedRows(t *testing.T) {
	for _, classes := range []int{1, 5} {
		rng := testkit.Rand(3)
		train := sectors(rng, 200, classes)
		full := trained(t, train, svm.Settings{})
		a, report := compressed(t, full, train, quadrature.Settings{Atoms: 6, Threads: 1, Certify: sectors(rng, 100, classes)})
		b, _ := compressed(t, full, train, quadrature.Settings{Atoms: 6, Threads: 3, Certify: sectors(rng, 150, classes)})
		if apart(t, a, b, train) != 0 || answers(t, a, train)[0].Value != answers(t, b, train)[0].Value {
			t.Errorf("%d classes: the models differ", classes)
		}
		if c := a.Parts().Certificate; c.Rows != 100 || c.TrainingRows || says(report, "warning") {
			t.Errorf("new rows gave %+v and %q", c, report.Notes)
		}
	}
}

func TestMaxLossKeepsARareClass(t *testing.T) {
	rng := testkit.Rand(4)
	draw := func(n int) *data.Dataset { // one row in a hundred, in three clumps
		values, labels := make([]float64, 2*n), slices.Repeat([]string{"common"}, n)
		for i := range n {
			values[2*i], values[2*i+1] = rng.NormFloat64(), rng.NormFloat64()
			if i%100 == 0 {
				sin, cos := math.Sincos(float64(i/100%3) * 2)
				values[2*i], values[2*i+1], labels[i] = 3.5*cos+values[2*i]/5, 3.5*sin+values[2*i+1]/5, "rare"
			}
		}
		return testkit.Must(data.FromMatrix(testkit.Must(data.NewDense(n, 2, values))).WithLabels(labels))
	}
	full, test := trained(t, draw(3000), svm.Settings{Cost: 10}), draw(10000)
	small, _ := compressed(t, full, draw(3000), quadrature.Settings{MaxLoss: 0.05}) // which a constant would meet
	recall := func(m *model.Model) float64 {
		return testkit.Must(m.Evaluate(t.Context(), test, model.PredictOptions{})).Classification.Classes[0].Recall
	}
	if c := small.Parts().Certificate; full.Parts().Labels[0] != "rare" || recall(small) < recall(full)-0.15 || c.DisagreementBound > 0.05 || atomsOf(small) > 10 {
		t.Errorf("%d atoms recall %v, and the full model %v: %v", atomsOf(small), recall(small), recall(full), c)
	}
}

func TestMaxLossEndsOnTheSmallestSizeThatPasses(t *testing.T) {
	rng := testkit.Rand(5)
	train := sectors(rng, 200, 1)
	full := trained(t, train, svm.Settings{})
	small, r := compressed(t, full, train, quadrature.Settings{MaxLoss: 6})
	if at := slices.IndexFunc(r.Trials, func(t quadrature.Trial) bool { return t.Loss <= 6 }); at < 1 || r.Trials[at].Model != small || r.Trials[at-1].Atoms*3 < atomsOf(small)*2 {
		t.Errorf("chose %d atoms from %+v", atomsOf(small), r.Trials)
	}
}

// The rows for the certificate are drawn from a finite population, on which the true
// disagreement is known. A precomputed kernel's atoms do not move, so each run is quick.
func TestCertificatesCoverTheTrueDisagreement(t *testing.T) {
	if testing.Short() {
		t.Skip("a simulation")
	}
	k, points := testkit.Kernel("gaussian,rate=4"), testkit.Rows(testkit.Matrix(testkit.Rand(9), 2000, 2, 1))
	values := func(rows []int) *data.Dataset { // against the first 40 points
		var values []float64
		for _, i := range rows {
			for _, atom := range points[:40] {
				values = append(values, k.Eval(points[i], atom))
			}
		}
		return data.FromMatrix(testkit.Must(data.NewDense(len(rows), 40, values)))
	}
	all, labels := make([]int, len(points)), make([]string, 40)
	for i := range all {
		all[i] = i
	}
	for i := range labels {
		labels[i] = fmt.Sprint(points[i][0]*points[i][1] > 0)
	}
	full := trained(t, testkit.Must(values(all[:40]).WithLabels(labels)), svm.Settings{Kernel: testkit.Kernel("precomputed"), Cost: 10})
	population, fit := values(all), values(all[:100])
	for runs, s := range map[int]quadrature.Settings{400: {Atoms: 6}, 120: {MaxLoss: 0.15}} {
		rng := testkit.Rand(uint64(runs))
		misses, idle, sizes := 0, 0, map[int]bool{}
		for range runs {
			drawn := make([]int, 250)
			for i := range drawn {
				drawn[i] = rng.IntN(len(points))
			}
			s.Certify, s.Threads = values(drawn), 1
			small, _ := compressed(t, full, fit, s)
			bound, truth := small.Parts().Certificate.DisagreementBound, apart(t, full, small, population)
			if sizes[atomsOf(small)] = true; truth > bound {
				misses++
			} else if truth == 0 || bound > truth+0.12 {
				idle++
			}
		}
		t.Logf("%d misses in %d runs, with the sizes %v", misses, runs, sizes)
		if 20*misses > runs || 20*idle > runs || s.MaxLoss > 0 && len(sizes) < 2 {
			t.Errorf("%d misses and %d idle bounds in %d runs, with the sizes %v", misses, idle, runs, sizes)
		}
	}
}

func TestWorstCaseBoundHoldsEverywhere(t *testing.T) {
	for _, classes := range []int{1, 5} {
		rng := testkit.Rand(6)
		train := sectors(rng, 150, classes)
		full := trained(t, train, svm.Settings{})
		small, r := compressed(t, full, nil, quadrature.Settings{Atoms: 5, KeepRate: true})
		if r.WorstCase == nil || small.Parts().Certificate != nil || !says(r, "no certificate") {
			t.Fatalf("without data: %+v", r)
		}
		wide := spread(rng, 3000, 2)
		got := answers(t, small, data.FromMatrix(wide))
		for i, want := range answers(t, full, data.FromMatrix(wide)) {
			testkit.Near(t, "value", got[i].Value, want.Value, *r.WorstCase)
			for o, d := range want.Decisions {
				testkit.Near(t, "decision", got[i].Decisions[o], d, *r.WorstCase)
			}
		}
	}
}

func TestCompressSelectsSparseAtoms(t *testing.T) {
	rng := testkit.Rand(7)
	x := testkit.Matrix(rng, 300, 2000, 0.005)
	train := testkit.Must(data.FromMatrix(x).WithTarget(testkit.Wave(rng, x, 0)))
	small, r := compressed(t, trained(t, train, svm.Settings{}), train, quadrature.Settings{Atoms: 20, Survey: true})
	rows := testkit.Rows(x)
	for _, atom := range testkit.Rows(small.Parts().Expansion.Atoms) {
		if !slices.ContainsFunc(rows, func(row []float64) bool { return slices.Equal(row, atom) }) || !small.Parts().Expansion.Atoms.Sparse() {
			t.Fatal("an atom is not a sparse row")
		}
	}
	if len(r.Trials) != 5 {
		t.Errorf("the survey has %d sizes", len(r.Trials))
	}
}

func TestCompressRefusals(t *testing.T) {
	rng := testkit.Rand(8)
	train := sectors(rng, 200, 2)
	full := trained(t, train, svm.Settings{Scale: data.NoScale})
	unscaled := data.FromMatrix(spread(rng, 200, 1000))
	for want, c := range map[string]struct {
		d *data.Dataset
		s quadrature.Settings
	}{
		"either the number":      {train, quadrature.Settings{}},
		"give 0.02":              {train, quadrature.Settings{MaxLoss: 2}},
		"or more with --data":    {nil, quadrature.Settings{MaxLoss: 0.1}},
		"far from every atom":    {unscaled, quadrature.Settings{Atoms: 5}},
		"check their units":      {train, quadrature.Settings{Atoms: 5, Certify: unscaled}},
		"are in the data too":    {train, quadrature.Settings{Atoms: 5, Certify: train}},
		"nothing to fit on":      {nil, quadrature.Settings{Atoms: 5, Certify: train}},
		"rows with --certify":    {train, quadrature.Settings{MaxLoss: 0.001}},
		"needs a certificate":    {sectors(rng, 3, 2), quadrature.Settings{MaxLoss: 0.5}},
		"the model takes 2":      {data.FromMatrix(testkit.Matrix(rng, 50, 3, 1)), quadrature.Settings{Atoms: 5}},
		"confidence must be":     {train, quadrature.Settings{Atoms: 5, Confidence: 95}},
		"finite and not negativ": {train, quadrature.Settings{MaxLoss: math.NaN()}},
	} {
		_, _, err := quadrature.Compress(t.Context(), full, c.d, c.s)
		testkit.WantError(t, err, want)
	}
	if _, notes, _ := full.Predict(t.Context(), unscaled, model.PredictOptions{}); len(notes) != 1 || !strings.Contains(notes[0].String(), "far from every atom") {
		t.Errorf("predicting unscaled rows gave the notes %q", notes)
	}
	if same, r := compressed(t, full, train, quadrature.Settings{Atoms: 1e6}); apart(t, full, same, train) != 0 || !says(r, "unchanged") {
		t.Errorf("more atoms than the model has gave %q", r.Notes)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	_, _, err := quadrature.Compress(cancelled, full, train, quadrature.Settings{Atoms: 5, Progress: func(float64) { cancel() }})
	testkit.WantError(t, err, "canceled")
}
