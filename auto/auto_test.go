package auto_test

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

	"github.com/kernwright/kernwright/auto"
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

// A law draws the rows of a table, whose last column is the target.
type law struct {
	header string
	draw   func(rng *rand.Rand) string
}

func (l law) table(seed uint64, rows, copies int) *data.Dataset {
	rng := testkit.Rand(seed)
	text := []byte(l.header + "\n")
	for range rows {
		text = append(text, strings.Repeat(l.draw(rng)+"\n", copies)...)
	}
	return testkit.Must(data.Read(bytes.NewReader(text), "table.csv", data.ReadOptions{}))
}

const noise = 0.1

// mixed has a smooth column, a skewed one with a threshold, a category, gaps, and two of no use.
var mixed = law{header: "smooth,skewed,kind,gappy,junk,more,y", draw: func(rng *rand.Rand) string {
	smooth, skewed := rng.NormFloat64(), math.Exp(2*rng.NormFloat64())
	kind := rng.IntN(3)
	y := math.Sin(2*smooth) + float64(kind%2) + math.Tanh(math.Log(skewed)) + noise*rng.NormFloat64()
	gappy := fmt.Sprint(rng.Float64())
	if rng.IntN(4) == 0 {
		gappy = ""
		y++
	}
	return fmt.Sprintf("%v,%v,k%d,%s,%v,%v,%v", smooth, skewed, kind, gappy, rng.Float64(), rng.NormFloat64(), y)
}}

// sectors has three classes, and a tenth of its labels drawn at random.
var sectors = law{header: "a,b,junk,y", draw: func(rng *rand.Rand) string {
	a, b := rng.NormFloat64(), rng.NormFloat64()
	class := int(3 * (math.Atan2(a, b) + math.Pi) / (2 * math.Pi))
	if rng.IntN(10) == 0 {
		class = rng.IntN(3)
	}
	return fmt.Sprintf("%v,%v,%v,c%d", a, b, rng.NormFloat64(), class)
}}

var coins = law{header: "a,b,c,y", draw: func(rng *rand.Rand) string {
	return fmt.Sprintf("%v,%v,%v,side%d", rng.Float64(), rng.Float64(), rng.Float64(), rng.IntN(2))
}}

func fit(t *testing.T, d *data.Dataset, s auto.Settings) (*model.Model, auto.Result) {
	t.Helper()
	m, r, err := auto.Fit(t.Context(), d, s)
	if err != nil {
		t.Fatal(err)
	}
	return m, r
}

func evaluate(t *testing.T, m *model.Model, d *data.Dataset) *model.Evaluation {
	t.Helper()
	return testkit.Must(testkit.Must(m.WithProbabilities()).Evaluate(t.Context(), d, model.PredictOptions{}))
}

// wantRMSE checks the error on fresh rows, and that the score foretold it.
func wantRMSE(t *testing.T, m *model.Model, r auto.Result, fresh *data.Dataset, most float64) {
	t.Helper()
	rmse := evaluate(t, m, fresh).Regression.RMSE
	if rmse > most {
		t.Errorf("the RMSE is %v, want %v at most", rmse, most)
	}
	testkit.Near(t, "the score", r.Score, rmse, 4*r.StandardError)
}

func TestItFindsWhatMatters(t *testing.T) {
	m, r := fit(t, mixed.table(1, 400, 1), auto.Settings{})
	wantRMSE(t, m, r, mixed.table(2, 2000, 1), 1.6*noise)
	scales := map[string]float64{}
	for _, s := range m.Parts().Training.Scales {
		scales[s.Name] = s.Scale
	}
	useless := max(scales["junk"], scales["more"])
	if len(scales) != 6 || useless > 0.5*min(scales["smooth"], scales["skewed"], scales["kind"], scales["gappy"]) {
		t.Errorf("the scales are %v", scales)
	}
}

func TestProbabilitiesAreNearTheBest(t *testing.T) {
	const right = 0.9 + 0.1/3
	least := -right*math.Log(right) - (1-right)*math.Log(0.1/3)
	m, r := fit(t, sectors.table(1, 450, 1), auto.Settings{})
	e := evaluate(t, m, sectors.table(2, 3000, 1))
	if *e.LogLoss > least+0.12 {
		t.Errorf("the log loss is %v, where %v is the least possible", *e.LogLoss, least)
	}
	testkit.Near(t, "the score", r.Score, e.Classification.Accuracy, 3*r.StandardError)
}

func TestNoiseScoresChance(t *testing.T) {
	const tables = 6
	for _, copies := range []int{1, 3} {
		var mean float64
		for seed := range uint64(tables) {
			_, r := fit(t, coins.table(seed, 90/copies, copies), auto.Settings{})
			mean += r.Score / tables
		}
		// The scores rest on 180 tosses, or on 60 that are repeated.
		standardError := 0.5 / math.Sqrt(180/float64(copies))
		testkit.Near(t, fmt.Sprint("the mean score with ", copies, " copies"), mean, 0.5, 3*standardError)
	}
}

func TestManyLevelsArePlacedByTheirTargets(t *testing.T) {
	effect := func(level int) float64 { return testkit.Rand(uint64(level)).NormFloat64() }
	shops := law{header: "shop,x,y", draw: func(rng *rand.Rand) string {
		shop, x := rng.IntN(80), rng.NormFloat64()
		return fmt.Sprintf("s%d,%v,%v", shop, x, effect(shop)+x+noise*rng.NormFloat64())
	}}
	m, r := fit(t, shops.table(1, 900, 1), auto.Settings{})
	wantRMSE(t, m, r, shops.table(2, 2000, 1), 0.4) // the shops alone have a spread of 1
}

func TestThresholdsAreSharp(t *testing.T) {
	tariff := law{header: "a,b,junk,y", draw: func(rng *rand.Rand) string {
		a, b := rng.Float64(), rng.Float64()
		y := noise * rng.NormFloat64()
		if a > 0.37 && b < 0.71 {
			y += 2
		}
		return fmt.Sprintf("%v,%v,%v,%v", a, b, rng.Float64(), y)
	}}
	m, _ := fit(t, tariff.table(1, 450, 1), auto.Settings{})
	for a, want := range map[float64]float64{0.355: 0, 0.385: 2} { // both within one twelfth of the range
		p := testkit.Must(m.NewPredictor().Predict([]float64{a, 0.3, 0.5}))
		testkit.Near(t, fmt.Sprint("the answer at ", a), p.Value, want, 2*noise)
	}
}

func TestAnswersStayWithinTheEndsWhereTargetsPileUp(t *testing.T) {
	shares := law{header: "a,b,y", draw: func(rng *rand.Rand) string {
		a, b := rng.NormFloat64(), rng.NormFloat64()
		return fmt.Sprintf("%v,%v,%v", a, b, min(max(0.5+a+b+noise*rng.NormFloat64(), 0), 1))
	}}
	m, r := fit(t, shares.table(1, 300, 1), auto.Settings{})
	fresh := shares.table(2, 1000, 1)
	wantRMSE(t, m, r, fresh, noise)
	predictions, _, err := m.Predict(t.Context(), fresh, model.PredictOptions{})
	testkit.Must(0, err)
	for _, p := range predictions {
		if p.Value < -1e-12 || p.Value > 1+1e-12 {
			t.Fatalf("a share is predicted as %v", p.Value)
		}
	}
}

func TestASkewedTargetGetsItsMean(t *testing.T) {
	// Claims are mostly 0, so the square of the mean root would be far too low.
	chance := func(x float64) float64 { return 0.05 + 0.4*x }
	claims := law{header: "x,y", draw: func(rng *rand.Rand) string {
		x := rng.Float64()
		if rng.Float64() < chance(x) {
			return fmt.Sprint(x, ",", 50+100*rng.Float64())
		}
		return fmt.Sprint(x, ",0")
	}}
	m, r := fit(t, claims.table(1, 900, 1), auto.Settings{Task: model.Regress})
	if !strings.Contains(fmt.Sprint(r.Notes), "square root") {
		t.Errorf("the notes are %v", r.Notes)
	}
	for _, x := range []float64{0.2, 0.5, 0.8} {
		p := testkit.Must(m.NewPredictor().Predict([]float64{x}))
		testkit.Near(t, fmt.Sprint("the mean at ", x), p.Value, 100*chance(x), 7)
	}
}

func TestADateGivesItsWeekdayAndItsHour(t *testing.T) {
	visits := law{header: "when,y", draw: func(rng *rand.Rand) string {
		when := time.Date(2021, 1, 1, rng.IntN(24*700), 0, 0, 0, time.UTC)
		y := math.Sin(2*math.Pi*float64(when.Hour())/24) + noise*rng.NormFloat64()
		if when.Weekday() == time.Saturday || when.Weekday() == time.Sunday {
			y++
		}
		return fmt.Sprintf("%s,%v", when.Format(time.DateTime), y)
	}}
	m, r := fit(t, visits.table(1, 450, 1), auto.Settings{})
	wantRMSE(t, m, r, visits.table(2, 1000, 1), 2*noise)
}

func TestMoreRowsThanAMatrixHoldsAreAllUsed(t *testing.T) {
	if testing.Short() {
		t.Skip("takes seconds")
	}
	m, r := fit(t, mixed.table(1, 7000, 1), auto.Settings{Memory: 8 << 20})
	wantRMSE(t, m, r, mixed.table(2, 2000, 1), 1.25*noise)
}

func TestWideAndSparseRows(t *testing.T) {
	words := func(seed uint64, rows int) *data.Dataset {
		rng := testkit.Rand(seed)
		var text strings.Builder
		for i := range rows {
			fmt.Fprint(&text, i%2)
			for block := range 20 { // of which the first four tell the class
				word := rng.IntN(100)
				if block < 4 {
					word = 10*(i%2) + rng.IntN(12)
				}
				fmt.Fprintf(&text, " %d:1", 1+100*block+word)
			}
			text.WriteByte('\n')
		}
		return testkit.Must(data.Read(strings.NewReader(text.String()), "words.txt", data.ReadOptions{}))
	}
	m, r := fit(t, words(1, 300), auto.Settings{})
	accuracy := evaluate(t, m, words(2, 500)).Classification.Accuracy
	if accuracy < 0.97 || r.Members[0].Layer != "rate" || !m.Parts().Expansion.Atoms.Sparse() {
		t.Errorf("the accuracy is %v, by %+v", accuracy, r.Members)
	}
}

func TestThreadsDoNotChangeTheFileWhichLoadsWhole(t *testing.T) {
	d := mixed.table(1, 90, 1)
	var files [2]bytes.Buffer
	var m *model.Model
	for i, threads := range []int{1, 3} {
		m, _ = fit(t, d, auto.Settings{Threads: threads})
		testkit.Must(0, m.Write(&files[i]))
	}
	if !bytes.Equal(files[0].Bytes(), files[1].Bytes()) {
		t.Fatal("the files differ")
	}
	want, _, err := m.Predict(t.Context(), d, model.PredictOptions{})
	if err != nil {
		t.Fatal(err)
	}
	predictor := testkit.Must(model.Load(files[0].Bytes())).NewPredictor()
	_, records, err := d.Records([]int{0, 1, 2, 3, 4, 5, 6, 7})
	if err != nil {
		t.Fatal(err)
	}
	row := make([]data.Value, 6)
	for i, record := range records {
		for j := range row {
			row[j] = data.Parse(record[j])
		}
		testkit.Near(t, "one row", testkit.Must(predictor.PredictValues(row)).Value, want[i].Value, 1e-9)
	}
	if allocations := testing.AllocsPerRun(10, func() { testkit.Must(predictor.PredictValues(row)) }); allocations > 0 {
		t.Errorf("a prediction makes %v allocations", allocations)
	}
}

func TestBalancedWeightsMoveLabelsAndNotProbabilities(t *testing.T) {
	rare := law{header: "x,y", draw: func(rng *rand.Rand) string {
		if rng.IntN(10) == 0 {
			return fmt.Sprint(1+rng.NormFloat64(), ",ill")
		}
		return fmt.Sprint(rng.NormFloat64(), ",well")
	}}
	d, fresh := rare.table(1, 300, 1), rare.table(2, 2000, 1)
	plain, _ := fit(t, d, auto.Settings{})
	balanced, r := fit(t, d, auto.Settings{Balanced: true})
	before, after := evaluate(t, plain, fresh), evaluate(t, balanced, fresh)
	gain := after.Classification.BalancedAccuracy - before.Classification.BalancedAccuracy
	if gain < 0.08 || *after.LogLoss != *before.LogLoss || r.Metric != "balanced_accuracy" {
		t.Errorf("the balanced accuracy gains %v, and the log loss goes from %v to %v",
			gain, *before.LogLoss, *after.LogLoss)
	}
}

func TestATimeLimitStillGivesAModel(t *testing.T) {
	var reports []float64
	settings := auto.Settings{TimeLimit: 1, Progress: func(done float64) { reports = append(reports, done) }}
	m, r := fit(t, mixed.table(1, 200, 1), settings)
	wantRMSE(t, m, r, mixed.table(2, 500, 1), 1)
	if !strings.Contains(fmt.Sprint(r.Notes), "time limit") || !slices.IsSorted(reports) || slices.Max(reports) != 1 {
		t.Errorf("the notes are %v, and the progress %v", r.Notes, reports)
	}
}

func TestRefusals(t *testing.T) {
	_, _, err := auto.Fit(t.Context(), mixed.table(1, 9, 1), auto.Settings{})
	testkit.WantError(t, err, "too few")
	_, _, err = auto.Fit(t.Context(), mixed.table(1, 50, 1), auto.Settings{Task: model.Novelty})
	testkit.WantError(t, err, "novelty")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := auto.Fit(ctx, mixed.table(1, 50, 1), auto.Settings{}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func TestTinyWeightsCountForNothing(t *testing.T) {
	d := mixed.table(1, 200, 1)
	weights := slices.Repeat([]float64{1}, d.Len())
	copy(weights, slices.Repeat([]float64{1e-50, 1e-320}, 5))
	m, r := fit(t, testkit.Must(d.WithWeights(weights)), auto.Settings{})
	wantRMSE(t, m, r, mixed.table(2, 500, 1), 2.5*noise)
}
