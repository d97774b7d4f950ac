package onnx_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/onnx"
	"github.com/kernwright/kernwright/svm"
)

// moved returns x with an offset added to each entry, zeros included.
func moved(x *data.Matrix, offset func(i, j int) float64) *data.Matrix {
	n, columns := x.Dims()
	values := slices.Concat(testkit.Rows(x)...)
	for at := range values {
		values[at] += offset(at/columns, at%columns)
	}
	return rows.Compact(testkit.Must(data.NewDense(n, columns, values)))
}

// featureTrials has every feature and kernel, on dense and sparse atoms, near the origin and far from it.
func featureTrials() (trials []trial) {
	rng := testkit.Rand(1)
	dense := testkit.Matrix(rng, 60, 5, 1)
	sparse := testkit.Matrix(rng, 330, 240, 0.03)
	oneFullColumn := func(i, j int) float64 {
		if j == 3 {
			return float64(i%5) / 9
		}
		return 0
	}
	someHugeEntries := func(i, j int) float64 {
		if i%10 == 0 && j == 7 {
			return 1e9
		}
		return 0
	}
	near := map[string]*data.Matrix{"dense": dense, "sparse": sparse, "mixed": moved(sparse, oneFullColumn)}
	far := map[string]*data.Matrix{
		"far":        moved(dense, func(_, _ int) float64 { return 1e9 }),
		"two places": moved(dense, func(i, _ int) float64 { return 1e8 * float64(i%2) }),
		"sparse far": moved(sparse, someHugeEntries),
	}
	add := func(kinds map[string]*data.Matrix, feature string) {
		for kind, x := range kinds {
			// Some of the rows are atoms, at a distance of 0.
			n, _ := x.Dims()
			p := randomParts(rng, x.Select(seq.Range(0, n-20)), feature, 1)
			p.Task = model.Regress
			p.Target = data.Scaler{Center: 5, Spread: 3}
			trials = append(trials, arrayTrial(feature+" "+kind, p, x.Select(seq.Range(n-30, n))))
		}
	}
	for _, spec := range []string{
		"gaussian,rate=0.7", "gaussian,rate=1e-8,depth=4", "gaussian,rate=1,layer=0.1:0:0.9,depth=2",
		"l1,rate=0.1,depth=2", "l2,rate=0.3", "l2,rate=0.01,depth=3",
	} {
		add(near, spec)
		add(far, spec)
	}
	for _, spec := range []string{
		"linear,rate=2", "linear,rate=0.05,depth=3", "sigmoid,rate=0.5,offset=-0.2", "precomputed,rate=1",
		"poly,rate=0.5,offset=-1", "poly,rate=0.1,degree=2,offset=0.5,depth=1", "poly,rate=0.3,layer=1:2",
		"gaussian-derivative", "relu", "tanh", "sigmoid", "fourier",
	} {
		add(near, spec)
	}
	return trials
}

// taskTrials has every way to turn outputs into answers.
func taskTrials() (trials []trial) {
	rng := testkit.Rand(2)
	atoms := testkit.Matrix(rng, 400, 3, 1)
	x := testkit.Matrix(rng, 40, 3, 1)
	add := func(name string, p model.Parts) { trials = append(trials, arrayTrial(name, p, x)) }
	addClassifiers := func(labels []string, perClass bool) {
		p := classifier(rng, atoms, "gaussian,rate=2", labels, perClass)
		add(fmt.Sprint(labels, perClass, "calibrated"), p)
		weighed := p
		weighed.DecisionRule = &model.DecisionRule{}
		for range labels {
			weighed.DecisionRule.ClassWeights = append(weighed.DecisionRule.ClassWeights, 0.2+rng.Float64())
		}
		add(fmt.Sprint(labels, perClass, "weighed"), weighed)
		if perClass {
			sigmoids := slices.Repeat([]model.PairSigmoid{{A: -1}}, len(p.Calibration.Sigmoids))
			p.Calibration = &model.Calibration{Sigmoids: sigmoids}
			add(fmt.Sprint(labels, "softmax"), p)
		}
		// Without atoms or biases, every vote is tied.
		p.Expansion.Atoms = atoms.Select(nil)
		p.Expansion.Outputs = make([]model.Output, len(p.Expansion.Outputs))
		p.Calibration = nil
		add(fmt.Sprint(labels, perClass, "constant"), p)
	}
	many := strings.Split("abcdefghijklmnopqrstuvwxyz", "")
	for _, labels := range [][]string{
		{"only"}, {"1", "-1"}, {"no", "yes"}, {"7", "-3", "5"}, {"007", "1.5", "2"}, many,
		{"042", "42"}, {"2.1", "2.10"}, {"1E2", "5"}, {"9007199254740993", "9007199254740992"},
		{"18446744073709551615", "18446744073709551614"},
	} {
		addClassifiers(labels, false)
		if len(labels) > 2 {
			addClassifiers(labels, true)
		}
	}

	p := randomParts(rng, atoms, "gaussian,rate=2", 1)
	p.Task = model.Novelty
	p.Calibration = &model.Calibration{Marks: []float64{-2, -1, -0.5, 0.5, 1, 2}}
	add("novelty", p)

	for name, layout := range map[string]dataops.ArrayLayout{
		"scaled": {
			Width:      3,
			FirstIndex: 1,
			Scalers:    []data.Scaler{{Center: 1, Spread: 2}, {Spread: 1}, {Center: -0.5, Spread: 0.5}},
		},
		"clipped": {
			Width:   3,
			Scalers: []data.Scaler{{Spread: 0.1, Limit: 2}, {Spread: 1}, {Spread: 1, Limit: 0.1}},
		},
		"some scaled": {Width: 3, Index: []int32{1}, Scalers: []data.Scaler{{Spread: 4}}},
		"some dropped": {
			Width:      3,
			Index:      []int32{0, 2},
			Scalers:    []data.Scaler{{Center: 1, Spread: 2}, {Spread: 4}},
			DropOthers: true,
		},
	} {
		p.Encoding = testkit.Must(dataops.NewArrayEncoding(layout))
		add(name, p)
	}
	return trials
}

// The columns are named as the graph's own values are, to provoke a clash.
const table = `id,prediction,kind,colour,ripe,grade,day,constant_7,same
101,1000000001.5,wine,red,yes,1,2024-01-01,3,7
102,,wine,red,no,2,2024-01-05,4,7
103,1000000005,beer,brown,,2,2024-02-01,-999,7
104,1000000004,beer,,no,3,,1,7
105,1000000002,tea,brown,yes,,2024-03-01,2,7
106,1000000002.5,tea,green,yes,1,2024-01-20,9,7
`

// newRows has cells that training never saw. Its days are 19724 and 19800 after 1970.
const newRows = `id,prediction,kind,colour,ripe,grade,day,constant_7,same
1,1000000003,tea,blue,TRUE,2,2024-01-02,-999,NA
2,,tea,green,0,9,,5,8
3,1000000001,tea,,maybe,,2024-03-18,,7
`

func tableModel(t *testing.T, ignore ...string) *model.Model {
	t.Helper()
	d := testkit.Must(data.Read(strings.NewReader(table), "table", data.ReadOptions{
		Target:      "kind",
		Ignore:      ignore,
		Categorical: []string{"grade"},
		Missing:     []string{"-999"},
	}))
	m, _, err := svm.Train(t.Context(), d, svm.Settings{Cost: 10})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func tableTrials(t *testing.T) []trial {
	byColumn := map[string][][]string{
		"prediction_": column("1000000003", "nan", "1000000001"),
		"colour":      column("blue", "green", ""),
		"ripe":        column("TRUE", "0", "maybe"),
		"grade":       column("2", "9", "nan"),
		"day":         column("19724", "nan", "19800"),
		"constant_7":  column("-999", "5", "nan"),
	}
	asOne := map[string][][]string{"input": {
		strings.Fields("1 1000000003 nan nan 2 0 -999 nan"),
		strings.Fields("2 nan 0 0 9 inf 5 8"),
		strings.Fields("3 1000000001 1 1 nan 1 nan 7"),
	}}
	d := testkit.Must(data.Read(strings.NewReader(newRows), "rows", data.ReadOptions{}))
	return []trial{
		{name: "table", model: tableModel(t, "id"), rows: d, feed: byColumn},
		{name: "table of numbers", model: tableModel(t, "id", "colour", "ripe", "day"), rows: d, feed: asOne},
	}
}

func TestInputsAndOutputs(t *testing.T) {
	const byColumn = "[{prediction_ float64 1} {colour string 1} {ripe string 1} " +
		"{grade float64 1} {day float64 1} {constant_7 float64 1}]"
	for want, m := range map[string]*model.Model{
		byColumn:              tableModel(t, "id"),
		"[{input float64 8}]": tableModel(t, "id", "colour", "ripe", "day"),
	} {
		g, file := exported(t, m)
		if got := fmt.Sprint(g.Inputs, g.Outputs); got != want+" [{prediction string 0} {decision float64 3}]" {
			t.Errorf("got %s", got)
		}
		if _, again := exported(t, m); !bytes.Equal(file, again) {
			t.Error("the same model gives other bytes")
		}
	}
}

func TestSparseAtomsAndWeightsStaySparse(t *testing.T) {
	rng := testkit.Rand(3)
	labels := strings.Split("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", "")
	m := testkit.Must(model.New(classifier(rng, testkit.Matrix(rng, 500, 2000, 0.01), "l1,rate=1", labels, false)))
	var native bytes.Buffer
	testkit.Must(0, m.Write(&native))
	_, file := exported(t, m)
	if len(file) > 3*native.Len() {
		t.Errorf("the graph takes %d bytes, and the model %d", len(file), native.Len())
	}
}

func TestHugeIndicesAreRefused(t *testing.T) {
	d := testkit.Must(data.ReadFile("../testdata/libsvm/hugeidx.txt", data.ReadOptions{}))
	m, _, err := svm.Train(t.Context(), d, svm.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	_, err = onnx.Export(m)
	testkit.WantError(t, err, "an ONNX input is dense", "export with "+string(diag.ExportLIBSVM))
}
