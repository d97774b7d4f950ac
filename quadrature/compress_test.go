package quadrature_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
	"github.com/kernwright/kernwright/svm"
)

func TestCompressFollowsEveryKindOfModel(t *testing.T) {
	cases := []struct {
		classes  int
		kernel   string
		settings svm.Settings
		within   float64
	}{
		{classes: 1, kernel: "gaussian", within: 2}, // of a spread of about 70
		{classes: 2, kernel: "gaussian,depth=3", within: 0.02},
		{classes: 5, kernel: "gaussian", settings: svm.Settings{Cost: 10}, within: 0.02},
		{classes: 3, kernel: "l1,depth=1", within: 0.05},
		{classes: 1, kernel: "l2", settings: svm.Settings{Nu: 0.5}, within: 8},
		{classes: 4, kernel: "poly,offset=1", within: 0.02},
		{classes: 2, kernel: "linear", settings: svm.Settings{Nu: 0.5}, within: 0.005},
		{classes: 2, kernel: "gaussian,rate=0.2", settings: svm.Settings{Task: model.Novelty, Nu: 0.2}, within: 0.03},
	}
	if testing.Short() {
		cases = cases[:3]
	}
	for _, c := range cases {
		rng := testkit.Rand(1)
		train := sectors(rng, 300, c.classes)
		test := sectors(rng, 3000, c.classes)
		c.settings.Kernel = testkit.Kernel(c.kernel)
		full := trained(t, train, c.settings)
		small, _ := compressed(t, full, train, quadrature.Settings{Atoms: 12})
		loaded := testkit.Must(model.Load(fileOf(small)))

		k := full.Parts().Expansion.Kernel
		if got := apart(t, full, loaded, test); got > c.within || atomsOf(small) > 12 {
			t.Errorf("%v: %d atoms are %v apart from the full model, want at most %v", k, atomsOf(small), got, c.within)
		}
		if same := testkit.Must(small.Parts().Expansion.Kernel.WithRate(k.Rate())); same.String() != k.String() {
			t.Errorf("%v became %v", k, same)
		}
		got, want := loaded.Parts().Estimate.String(), small.Parts().Estimate.String()
		if got != want || !strings.Contains(got, "was trained on such rows") {
			t.Errorf("the estimate %q was saved as %q", want, got)
		}
		if c.settings.Task == model.Novelty {
			far := planeRows([]float64{4, 0, -9, 9, 0, 30, 1e4, 1e4})
			if got := apart(t, full, small, far); got > 0 {
				t.Errorf("a share %v of far rows are not novel", got)
			}
		}
	}
}

// wideClusters returns a function that draws clusters, one for each class.
// They lie in a subspace of three dimensions, but for a little noise.
func wideClusters(rng *rand.Rand, columns, classes int) func(n int) *data.Dataset {
	const rank = 3
	basis := testkit.Rows(testkit.Matrix(rng, rank, columns, 1))
	centres := testkit.Rows(testkit.Matrix(rng, classes, rank, 1))
	return func(n int) *data.Dataset {
		values := make([]float64, n*columns)
		for i := range values {
			values[i] = 0.02 * rng.NormFloat64()
		}
		labels := make([]string, n)
		for i := range n {
			labels[i] = fmt.Sprint("c", i%classes)
			for axis, centre := range centres[i%classes] {
				floats.AddScaled(values[i*columns:][:columns], 4*centre+0.3*rng.NormFloat64(), basis[axis])
			}
		}
		return testkit.Must(data.FromMatrix(testkit.Must(data.NewDense(n, columns, values))).WithLabels(labels))
	}
}

func TestCompressFollowsAWideClassifier(t *testing.T) {
	cases := []struct {
		columns, classes int
		perClass         bool
	}{
		{columns: 80, classes: 4},                   // few classes keep their pairs
		{columns: 220, classes: 13, perClass: true}, // more get scores, and atoms within the leading axes
	}
	if testing.Short() {
		cases = cases[:1]
	}
	for _, c := range cases {
		draw := wideClusters(testkit.Rand(10), c.columns, c.classes)
		train, test := draw(260), draw(2000)
		full := trained(t, train, svm.Settings{Cost: 10})
		small, _ := compressed(t, full, train, quadrature.Settings{Atoms: 16, Certify: draw(500)})
		parts := small.Parts()
		if parts.PerClass != c.perClass || atomsOf(small) != 16 {
			t.Errorf("%d classes: %d atoms, and PerClass is %v", c.classes, atomsOf(small), parts.PerClass)
		}
		if got := apart(t, full, small, test); got > min(0.05, parts.Certificate.DisagreementBound) {
			t.Errorf("%d classes: the models differ on a share %v of new rows; %v", c.classes, got, parts.Certificate)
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
			top := floats.MaxIdx(want.Probabilities)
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
		some, others := sectors(rng, 100, classes), sectors(rng, 150, classes)
		a, report := compressed(t, full, train, quadrature.Settings{Atoms: 6, Threads: 1, Certify: some})
		b, _ := compressed(t, full, train, quadrature.Settings{Atoms: 6, Threads: 3, Certify: others})
		if apart(t, a, b, train) != 0 || answers(t, a, train)[0].Value != answers(t, b, train)[0].Value {
			t.Errorf("%d classes: the models differ", classes)
		}
		if c := a.Parts().Certificate; c.Rows != 100 || c.TrainingRows || warns(report) {
			t.Errorf("new rows gave %+v and %q", c, report.Notes)
		}
	}
}

// withRareClass draws rows of which one in a hundred is rare, in three clumps.
func withRareClass(rng *rand.Rand, n int) *data.Dataset {
	var values []float64
	labels := slices.Repeat([]string{"common"}, n)
	for i := range n {
		x, y := rng.NormFloat64(), rng.NormFloat64()
		if i%100 == 0 {
			sin, cos := math.Sincos(float64(i/100%3) * 2)
			x, y = 3.5*cos+x/5, 3.5*sin+y/5
			labels[i] = "rare"
		}
		values = append(values, x, y)
	}
	return testkit.Must(planeRows(values).WithLabels(labels))
}

func TestMaxLossKeepsARareClass(t *testing.T) {
	const maxLoss = 0.05 // which a constant would meet
	rng := testkit.Rand(4)
	full := trained(t, withRareClass(rng, 3000), svm.Settings{Cost: 10})
	test := withRareClass(rng, 10000)
	small, _ := compressed(t, full, withRareClass(rng, 3000), quadrature.Settings{MaxLoss: maxLoss})
	recall := func(m *model.Model) float64 {
		return testkit.Must(m.Evaluate(t.Context(), test, model.PredictOptions{})).Classification.Classes[0].Recall
	}
	if full.Parts().Labels[0] != "rare" || recall(small) < recall(full)-0.15 {
		t.Errorf("the recall of %s went from %v to %v", full.Parts().Labels[0], recall(full), recall(small))
	}
	if c := small.Parts().Certificate; c.DisagreementBound > maxLoss || atomsOf(small) > 10 {
		t.Errorf("%d atoms: %v", atomsOf(small), c)
	}
}

func TestMaxLossEndsOnTheSmallestSizeThatPasses(t *testing.T) {
	rng := testkit.Rand(5)
	full := trained(t, sectors(rng, 200, 1), svm.Settings{})
	small, r := compressed(t, full, sectors(rng, 400, 1), quadrature.Settings{MaxLoss: 6})
	at := slices.IndexFunc(r.Trials, func(trial quadrature.Trial) bool {
		return trial.Model.Parts().Certificate.RMSDeviationBound <= 6
	})
	if at < 1 || r.Trials[at].Model != small || r.Trials[at-1].Atoms*3 < atomsOf(small)*2 {
		t.Errorf("chose %d atoms from %+v", atomsOf(small), r.Trials)
	}
}

func TestSearchWhenTimeIsUp(t *testing.T) {
	rng := testkit.Rand(5)
	full := trained(t, sectors(rng, 200, 1), svm.Settings{})
	fresh := sectors(rng, 2000, 1)
	_, r := compressed(t, full, fresh, quadrature.Settings{MaxLoss: 50, TimeLimit: time.Nanosecond})
	if len(r.Trials) != 1 || !says(r, "a smaller model may do") {
		t.Errorf("%d trials, with %q", len(r.Trials), r.Notes)
	}
	unreachable := quadrature.Settings{MaxLoss: 1e-9, TimeLimit: time.Nanosecond}
	_, _, err := quadrature.Compress(t.Context(), full, fresh, unreachable)
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("with no size certified, the error is %v", err)
	}
}

func TestCompressSelectsSparseAtoms(t *testing.T) {
	rng := testkit.Rand(7)
	x := testkit.Matrix(rng, 300, 2000, 0.005)
	train := testkit.Must(data.FromMatrix(x).WithTarget(testkit.Wave(rng, x, 0)))
	settings := quadrature.Settings{Atoms: 20, TrialSizes: []int{10, 1, 5}}
	small, r := compressed(t, trained(t, train, svm.Settings{}), train, settings)
	atoms, rows := small.Parts().Expansion.Atoms, testkit.Rows(x)
	for _, atom := range testkit.Rows(atoms) {
		isRow := slices.ContainsFunc(rows, func(row []float64) bool { return slices.Equal(row, atom) })
		if !isRow || !atoms.Sparse() {
			t.Fatal("an atom is not a sparse row")
		}
	}
	if got := sizesOf(r.Trials); !slices.Equal(got, []int{1, 5, 10, 20}) {
		t.Errorf("the trials have the sizes %v", got)
	}
}

func sizesOf(trials []quadrature.Trial) (sizes []int) {
	for _, trial := range trials {
		sizes = append(sizes, trial.Atoms)
	}
	return sizes
}

func TestCompressRefusals(t *testing.T) {
	type settings = quadrature.Settings
	rng := testkit.Rand(8)
	train := sectors(rng, 200, 2)
	full := trained(t, train, svm.Settings{Scale: data.NoScale})
	unscaled := scattered(rng, 200, 1000)
	for want, c := range map[string]struct {
		d *data.Dataset
		s settings
	}{
		"either the number":    {d: train},
		"give 0.02":            {d: train, s: settings{MaxLoss: 2}},
		"ten rows or more":     {s: settings{MaxLoss: 0.1}},
		"far from every atom":  {d: unscaled, s: settings{Atoms: 5}},
		"check their units":    {d: train, s: settings{Atoms: 5, Certify: unscaled}},
		"are in the data too":  {d: train, s: settings{Atoms: 5, Certify: train}},
		"nothing to fit on":    {s: settings{Atoms: 5, Certify: train}},
		"rows with Certify":    {d: train, s: settings{MaxLoss: 0.001}},
		"no number of rows":    {d: train, s: settings{MaxLoss: 1e-12}},
		"needs a certificate":  {d: sectors(rng, 3, 2), s: settings{MaxLoss: 0.5}},
		"the model takes 2":    {d: data.FromMatrix(testkit.Matrix(rng, 50, 3, 1)), s: settings{Atoms: 5}},
		"Confidence must be":   {d: train, s: settings{Atoms: 5, Confidence: 95}},
		"finite and not negat": {d: train, s: settings{MaxLoss: math.NaN()}},
	} {
		_, _, err := quadrature.Compress(t.Context(), full, c.d, c.s)
		testkit.WantError(t, err, want)
		if _, typed := errors.AsType[*diag.Error](err); !typed {
			t.Errorf("%q is not a typed error", err)
		}
	}
	_, notes, err := full.Predict(t.Context(), unscaled, model.PredictOptions{})
	if err != nil || len(notes) != 1 || !strings.Contains(notes[0].String(), "far from every atom") {
		t.Errorf("predicting unscaled rows gave the notes %q and the error %v", notes, err)
	}
}

func TestCompressLeavesASmallModelAlone(t *testing.T) {
	train := sectors(testkit.Rand(8), 200, 2)
	full := trained(t, train, svm.Settings{})
	same, r := compressed(t, full, train, quadrature.Settings{Atoms: 1e6})
	if apart(t, full, same, train) != 0 || !says(r, "unchanged") {
		t.Errorf("more atoms than the model has gave %q", r.Notes)
	}
}

func TestCancellingEndsCompress(t *testing.T) {
	train := sectors(testkit.Rand(8), 200, 2)
	ctx, cancel := context.WithCancel(t.Context())
	settings := quadrature.Settings{Atoms: 5, Progress: func(float64) { cancel() }}
	_, _, err := quadrature.Compress(ctx, trained(t, train, svm.Settings{}), train, settings)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v", err)
	}
}

func TestCompressingTwiceSaysWhatIsCertified(t *testing.T) {
	d := sectors(testkit.Rand(1), 100, 1)
	once, _ := compressed(t, trained(t, d, svm.Settings{}), d, quadrature.Settings{Atoms: 3})
	_, r := compressed(t, once, d, quadrature.Settings{Atoms: 2})
	if !says(r, "already compressed") || !says(r, "an estimate and no certificate") {
		t.Errorf("the notes are %q", r.Notes)
	}
	for _, rows := range []*data.Dataset{d, nil} {
		same, r := compressed(t, once, rows, quadrature.Settings{Atoms: 3})
		if !bytes.Equal(fileOf(same), fileOf(once)) || says(r, "no certificate") {
			t.Errorf("the estimate went from %q to %q, with %q", once.Parts().Estimate, same.Parts().Estimate, r.Notes)
		}
	}
}

func TestCompressWarnsOfRowsThatGetOneAnswer(t *testing.T) {
	relu, _ := grown(t, sectors(testkit.Rand(2), 60, 2), quadrature.Settings{Atoms: 4, Feature: new(model.ReLU)})
	m, r := compressed(t, relu, planeRows(make([]float64, 40)), quadrature.Settings{Atoms: 2})
	if atomsOf(m) != 0 || !says(r, "is a constant") || !says(r, "says nothing of the other classes") {
		t.Errorf("%d atoms, with %q", atomsOf(m), r.Notes)
	}
}
