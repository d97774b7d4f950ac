package model_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
)

const drinks = "id,size,colour,kind\n1,1.5,red,wine\n2,NA,red,wine\n3,5,brown,beer\n4,4,yellow,beer\n5,2,brown,tea\n6,2.5,green,tea\n"

func read(text string) *data.Dataset {
	return testkit.Must(data.Read(strings.NewReader(text), "test.csv", data.ReadOptions{}))
}

func trained(t testing.TB, d *data.Dataset, spec string) *model.Model {
	t.Helper()
	m, _, err := svm.Train(t.Context(), d, svm.Settings{Kernel: testkit.Kernel(spec), Cost: 10})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func predict(t testing.TB, m *model.Model, d *data.Dataset) []model.Prediction {
	t.Helper()
	predictions, _, err := m.Predict(t.Context(), d, model.PredictOptions{Decisions: true})
	if err != nil {
		t.Fatal(err)
	}
	return predictions
}

// randomParts returns a classifier of four labels with weights of the given size.
func randomParts(atoms *data.Matrix, spec string, size float64) model.Parts {
	rng := testkit.Rand(1)
	encoding, _, _ := data.FitEncoding(data.FromMatrix(atoms), data.NoScale)
	p := model.Parts{Task: model.Classify, Encoding: encoding, Labels: []string{"a", "b", "c", "d"}, Training: model.Training{Tolerance: 1e-3}}
	p.Expansion = model.Expansion{Kernel: testkit.Kernel(spec), Atoms: atoms, Outputs: make([]model.Output, 6)}
	n, _ := atoms.Dims()
	for o := range p.Expansion.Outputs {
		output := &p.Expansion.Outputs[o]
		output.Bias = rng.NormFloat64()
		for _, atom := range slices.Sorted(slices.Values(rng.Perm(n)[:n*o/5])) {
			output.Atoms, output.Weights = append(output.Atoms, int32(atom)), append(output.Weights, size*rng.NormFloat64())
		}
	}
	return p
}

func TestPredictionsMatchTheDefinition(t *testing.T) {
	rng := testkit.Rand(2)
	for _, shape := range []struct {
		columns int
		fill    float64
	}{{3, 1}, {70, 1}, {60, 0.1}} {
		atoms, x := testkit.Matrix(rng, 270, shape.columns, shape.fill), testkit.Matrix(rng, 270, shape.columns, shape.fill)
		for spec, size := range map[string]float64{"gaussian,rate=0.02,depth=3": 1, "l1,rate=0.3": 1, "poly,rate=0.5": 1, "gaussian,rate=0.5": 1e5} {
			checkPredictions(t, atoms, x, spec, size)
		}
	}
}

func TestRowsOnAndOffTheAtomsLattice(t *testing.T) {
	const rows, columns = 270, 71
	rng := testkit.Rand(3)
	mixed := testkit.Rows(testkit.Pixels(rng, rows, columns))
	for i := 0; i < rows; i += 2 {
		mixed[i][i%columns] += 0.4 / 255
	}
	x := testkit.Must(data.NewDense(rows, columns, slices.Concat(mixed...)))
	checkPredictions(t, testkit.Pixels(rng, rows, columns), x, "gaussian,rate=0.1", 10)
}

func checkPredictions(t *testing.T, atoms, x *data.Matrix, spec string, size float64) {
	t.Helper()
	parts, atomRows, rows := randomParts(atoms, spec, size), testkit.Rows(atoms), testkit.Rows(x)
	m := testkit.Must(model.New(parts))
	one, name := m.NewPredictor(), fmt.Sprint(spec, " on ", len(rows[0]), " columns")
	for i, p := range predict(t, m, data.FromMatrix(x)) {
		if i%9 != 0 {
			continue
		}
		single := testkit.Must(one.Predict(rows[i]))
		for o, output := range parts.Expansion.Outputs {
			want := output.Bias
			for j, atom := range output.Atoms {
				want += output.Weights[j] * parts.Expansion.Kernel.Eval(rows[i], atomRows[atom])
			}
			testkit.Near(t, name+": batch", p.Decisions[o], want, 1e-4)
			testkit.Near(t, name+": single row", single.Decisions[o], p.Decisions[o], 1e-12*size)
		}
	}
}

func TestATieGoesToTheEarliestLabel(t *testing.T) {
	parts := randomParts(testkit.Must(data.NewDense(1, 1, []float64{0})), "linear,rate=1", 0)
	parts.Labels = []string{"7", "3", "5"}
	for want, biases := range map[string][3]float64{"7": {1, -1, 1}, "3": {-1, -1, 1}, "5": {0, 0, 0}} {
		parts.Expansion.Outputs = []model.Output{{Bias: biases[0]}, {Bias: biases[1]}, {Bias: biases[2]}}
		if p := testkit.Must(testkit.Must(model.New(parts)).NewPredictor().Predict([]float64{1})); p.Label != want {
			t.Errorf("outputs %v vote for %s, want %s", biases, p.Label, want)
		}
	}
}

func TestOneRawRowWithoutAllocating(t *testing.T) {
	table := trained(t, read(drinks), "gaussian,depth=2")
	sparse := trained(t, read("1.5 3:1 90:2\n2.5 7:1\n4.5 90:1\n"), "gaussian")
	scaled := trained(t, read("a,b,y\n1,200,0.5\n2,100,1.5\n4,300,1\n"), "l1")
	p, q, r := table.NewPredictor(), sparse.NewPredictor(), scaled.NewPredictor()
	named, positions, values := map[string]data.Value{"colour": data.Text("brown"), "size": {}}, []int32{2, 89, 200}, []float64{1, 2, 0.5}
	for name, c := range map[string]struct {
		call func() (model.Prediction, error)
		want model.Prediction
	}{
		"by position": {func() (model.Prediction, error) { return r.Predict(values[1:]) }, predict(t, scaled, read("a,b\n2,0.5\n"))[0]},
		"by name":     {func() (model.Prediction, error) { return p.PredictNamed(named) }, predict(t, table, read("size,colour\n,brown\n"))[0]},
		"sparse":      {func() (model.Prediction, error) { return q.PredictSparse(positions, values) }, predict(t, sparse, read("3:1 90:2 201:0.5\n"))[0]},
		"values": {func() (model.Prediction, error) {
			return p.PredictValues([]data.Value{{}, data.Text("4.5"), data.Text("yellow")})
		}, predict(t, table, read("size,colour\n4.5,yellow\n"))[0]},
	} {
		got := testkit.Must(c.call())
		if fmt.Sprintf("%s %.9f %.9f", got.Label, got.Value, got.Decisions) != fmt.Sprintf("%s %.9f %.9f", c.want.Label, c.want.Value, c.want.Decisions) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
		if n := testing.AllocsPerRun(10, func() { testkit.Must(c.call()) }); n != 0 {
			t.Errorf("%s: %v allocations", name, n)
		}
	}
}

func TestBadRows(t *testing.T) {
	layered := trained(t, read("x,y\n1,a\n2,b\n"), "linear,depth=3")
	p, q := trained(t, read(drinks), "gaussian").NewPredictor(), trained(t, read("1 1:1 2:1\n2 2:3\n"), "gaussian").NewPredictor()
	wantError := func(want string) func(model.Prediction, error) {
		return func(_ model.Prediction, err error) { t.Helper(); testkit.WantError(t, err, want) }
	}
	wantError("has 2 values, but the model takes 3")(p.Predict([]float64{1, 2}))
	wantError(`column "size": cannot read "NaN"`)(p.Predict([]float64{1, math.NaN(), 3}))
	wantError(`no column "colour"`)(p.PredictNamed(map[string]data.Value{"size": {}}))
	wantError("no sparse rows")(p.PredictSparse(nil, nil))
	wantError("has 1 values")(q.Predict([]float64{1}))
	wantError("+Inf")(q.Predict([]float64{1, math.Inf(1)}))
	wantError("out of order")(q.PredictSparse([]int32{1, 0}, []float64{1, 1}))
	wantError("no column names")(q.PredictNamed(nil))
	wantError("overflows")(layered.NewPredictor().Predict([]float64{50}))
	_, _, err := layered.Predict(t.Context(), read("x\n1\n50\n60\n"), model.PredictOptions{})
	testkit.WantError(t, err, "test.csv:3: the kernel overflows")
}

func TestConcurrentPrediction(t *testing.T) {
	x := testkit.Matrix(testkit.Rand(3), 600, 4, 1)
	parts := randomParts(x, "gaussian,rate=1", 1)
	want, shared := predict(t, testkit.Must(model.New(parts)), data.FromMatrix(x))[599], testkit.Must(model.New(parts))
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			single := testkit.Must(shared.NewPredictor().Predict(x.Row(599).Values))
			if got := predict(t, shared, data.FromMatrix(x))[599]; !slices.Equal(got.Decisions, want.Decisions) || single.Label != want.Label {
				t.Errorf("got %v and %v, want %v", got, single, want)
			}
		})
	}
	all.Wait()
}

func TestEvaluate(t *testing.T) {
	m := trained(t, read("x,y\n1,no\n2,no\n3,no\n7,yes\n8,yes\n"), "linear") // the boundary is at 5
	test := read("y,x\nno,0\nno,6.5\nno,4\nyes,6\nyes,9\nmaybe,1\n")
	for positive, f1 := range map[string]float64{"yes": 0.8, "no": 4.0 / 6} {
		chosen := testkit.Must(m.WithPositive(positive))
		e := testkit.Must(chosen.Evaluate(t.Context(), test, model.PredictOptions{}))
		testkit.Near(t, "F1", e.F1, f1, 1e-15)
		testkit.Near(t, "AUC", *e.AUC, 5.0/6, 1e-15)
		if got := fmt.Sprint(e.Classification.Confusion); got != "[[2 1 0] [0 2 0] [1 0 0]]" || !strings.Contains(e.Notes[0].String(), `"maybe"`) {
			t.Errorf("confusion %s, notes %v", got, e.Notes)
		}
		for _, p := range predict(t, chosen, test) {
			if (p.Value > 0) != (p.Label == positive) {
				t.Errorf("with %s positive, %+v", positive, p)
			}
		}
	}
	three := trained(t, read("x,y\n1,a\n5,b\n9,c\n"), "linear")
	testkit.Near(t, "AUC of three pairs", *testkit.Must(three.Evaluate(t.Context(), read("x,y\n6,a\n5,b\n9,c\n"), model.PredictOptions{})).AUC, 2.0/3, 1e-15)

	_, err := m.Evaluate(t.Context(), read("x,y\n1,0\n2,1\n"), model.PredictOptions{})
	testkit.WantError(t, err, "test.csv:2: no label")
}

func TestMoreThreadsThanRows(t *testing.T) {
	d := read(drinks)
	m := trained(t, d, "gaussian")
	got, _, err := m.Predict(t.Context(), d, model.PredictOptions{Threads: math.MaxInt, Decisions: true})
	if err != nil || !reflect.DeepEqual(got, predict(t, m, d)) {
		t.Errorf("error %v, or other predictions", err)
	}
}
