package data_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/testkit"
)

// fitted returns the encoding of a file, after a trip through JSON.
func fitted(t *testing.T, text string, scale data.Scale) *data.Encoding {
	t.Helper()
	e, _, err := data.FitEncoding(testkit.Must(read(text, data.ReadOptions{})), scale)
	if err != nil {
		t.Fatal(err)
	}
	back := new(data.Encoding)
	if err := json.Unmarshal(testkit.Must(json.Marshal(e)), back); err != nil {
		t.Fatal(err)
	}
	return back
}

func TestApply(t *testing.T) {
	const (
		mixed  = "n,same,colour,y\n1,9,red,a\n5,9,blue,b\nNA,9,,a\n"
		plain  = "1,10,a\n3,30,b\n"
		libsvm = "1 1:2 2:5\n2 2:1\n"
	)
	images := idx(8, []uint32{1, 2}, "\x33\xff")
	for _, c := range []struct {
		name  string
		train string
		scale data.Scale
		apply string
		want  string // the rows and notes, or the error
	}{
		{"standard", mixed, data.AutoScale, mixed, "[[-1 0 0 1] [1 0 1 0] [0 2 0 0]] [warning: f:4: every feature"},
		{"minmax, unclipped", mixed, data.MinMax, "n,colour\n9,red\n", "[[3 0 1]] []"},
		{"by name", mixed, data.NoScale, "Colour,extra,N\nblue,x,7\n", "[[7 1 0]] []"},
		{
			"unseen category", mixed, data.NoScale, "n,colour\n2,green\n",
			`[[2 0 0]] [warning: f: column "colour": training never saw "green"`,
		},
		{"by position", mixed, data.NoScale, "2,0,red\n3,0,red\n", "[[2 0 1] [3 0 1]] []"},
		{
			"absent column", mixed, data.NoScale, "n,y\n1,a\n",
			`f:1: the model needs columns that are not here: "colour"`,
		},
		{"text for a number", mixed, data.NoScale, "n,colour\n1,red\nfew,red\n", `f:3: column "n": cannot read "few"`},
		{"no names", plain, data.MinMax, "2,10\n", "[[0 -1]] []"},
		{"another letter case", mixed, data.NoScale, "n,colour\n2,RED\n", "[[2 0 1]] []"},
		{"an ambiguous case", "c,y\nRed,a\nRED,b\n", data.NoScale, "c\nred\n", `never saw "red"`},
		{
			"codes as written", "c,y\n01,a\n1,b\nx,a\nz,b\nx,a\nz,b\n", data.NoScale, "c\n1\n01\n",
			"[[0 1 0 0] [1 0 0 0]] []",
		},
		{
			"a row of nothing", mixed, data.NoScale, "n,colour,same\n,,Source: lab\n",
			"warning: f:2: every feature of this row is missing",
		},
		{
			"training's date order", "d,y\n13/01/1970,a\n14/01/1970,b\n", data.NoScale, "d\n01/02/1970\n01/13/1970\n",
			"f:3: column \"d\": cannot tell the day",
		},
		{"a flag's spelling", "f,y\nTrue,a\n,b\n", data.NoScale, "f\ntrue\n", "[[1]] []"},
		{"wrong count", plain, data.MinMax, "2,10,3,4\n", "f:1: 4 columns, but the model takes 2"},
		{"LIBSVM for a table", plain, data.MinMax, "0 2:30\n", "[[-2 1]] []"},
		{"too wide for a table", plain, data.MinMax, "0 3:30\n", "3 features by position"},
		{"LIBSVM left alone", libsvm, data.AutoScale, libsvm, "[[2 5] [0 1]] []"},
		{"absent is zero", libsvm, data.MinMax, "1 1:1\n", "[[0 -1.5]] []"},
		{
			"unseen index", libsvm, data.MinMax, "1 2:5 3:7\n",
			"[[-1 1 7]] [warning: f: has features outside training's 1 to 2",
		},
		{"unseen index 0", libsvm, data.NoScale, "1 0:7 1:4\n", "[[4 0 7]] [warning"},
		{"index 0 in training", "1 0:2 1:5\n", data.NoScale, "1 1:4\n", "[[0 4]] []"},
		{"table for LIBSVM", libsvm, data.NoScale, "3,4,1\n", "[[3 4]] []"},
		{"pixels", images, data.AutoScale, images, "[[0.2 1]] []"},
		{"other image size", images, data.AutoScale, idx(8, []uint32{1, 1}, "a"), "1 features, but the model takes 2"},
	} {
		x, notes, err := fitted(t, c.train, c.scale).Apply(testkit.Must(read(c.apply, data.ReadOptions{})))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(testkit.Rows(x), notes)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestOptionsChoosePositions(t *testing.T) {
	e := fitted(t, "1,10,a\n3,30,b\n", data.NoScale)
	for _, options := range []data.ReadOptions{{Ignore: []string{"1"}}, {Target: "1"}} {
		x, _, err := e.Apply(testkit.Must(read("9,2,20\n", options)))
		if err != nil || fmt.Sprint(testkit.Rows(x)) != "[[2 20]]" {
			t.Errorf("%+v: got %v, %v", options, x, err)
		}
	}
}

func TestSparseDataStaysSparse(t *testing.T) {
	const text = "1 5:4 2147483647:1\n-1 9:2\n"
	for scale, want := range map[data.Scale]string{
		data.AutoScale: "{[4 2147483646] [4 1]}",
		data.MinMax:    "{[4 2147483646] [2 2]}",
		data.Standard:  "{[4 2147483646] [2 2]}",
	} {
		x, _, err := fitted(t, text, scale).Apply(testkit.Must(read(text, data.ReadOptions{})))
		if err != nil || !x.Sparse() || fmt.Sprint(x.Row(0)) != want {
			t.Errorf("%v: the first row is %v, %v; want %s", scale, x.Row(0), err, want)
		}
	}
}

func TestAHugeIndexAtPredictionTakesNoMemory(t *testing.T) {
	d := testkit.Must(read("1 2000000000:5\n", data.ReadOptions{}))
	x, _, err := fitted(t, "1 1:2\n2 1:4\n", data.MinMax).Apply(d)
	if err != nil || fmt.Sprint(x.Row(0)) != "{[0 1999999999] [-3 5]}" {
		t.Errorf("the row is %v, %v", x.Row(0), err)
	}
}

func TestTargetIsFoundByName(t *testing.T) {
	e := fitted(t, "a,y\n1,u\n2,v\n", data.NoScale)
	labels, _, _ := testkit.Must(dataops.FindTarget(e, testkit.Must(read("y,a\nv,1\n", data.ReadOptions{})))).Classes()
	if labels[0] != "v" {
		t.Errorf("the labels are %v", labels)
	}
	_, err := dataops.FindTarget(e, testkit.Must(read("a\n1\n", data.ReadOptions{})))
	testkit.WantError(t, err, `no column holds the target "y"`)
}

func TestDamagedEncodingsAreRefused(t *testing.T) {
	for _, text := range []string{
		`{}`,
		`{"columns":[null]}`,
		`{"columns":[{"role":"number"}]}`,
		`{"columns":[{"role":"date"}]}`,
		`{"scale":"log"}`,
		`{"array":{"width":-1}}`,
		`{"array":{"width":2,"scalers":[{"spread":1}]}}`,
		`{"array":{"width":1,"scalers":[{"spread":0}]}}`,
	} {
		if json.Unmarshal([]byte(text), new(data.Encoding)) == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

func TestMatrices(t *testing.T) {
	source := mat.NewDense(2, 3, []float64{0, 1, 0, 2, 0, 3})
	sparse := testkit.Must(data.NewSparse(3, []int{0, 1, 3}, []int32{1, 0, 2}, []float64{1, 2, 3}))
	for _, x := range []*data.Matrix{testkit.Must(data.MatrixOf(source)), sparse, testkit.Must(data.MatrixOf(sparse))} {
		got := fmt.Sprint(testkit.Rows(x.Select([]int{1, 0})), x.At(1, 2), x.At(1, 1))
		if got != "[[2 0 3] [0 1 0]] 3 0" {
			t.Errorf("got %s", got)
		}
	}
	_, err := data.NewDense(2, 2, []float64{1, 2, math.NaN(), 4})
	testkit.WantError(t, err, "row 2", "NaN")
	_, err = data.NewDense(2, 2, []float64{1})
	testkit.WantError(t, err, "do not make")
	_, err = data.NewSparse(3, []int{0, 2}, []int32{1, 1}, []float64{1, 2})
	testkit.WantError(t, err, "out of order")
	_, err = data.NewSparse(3, []int{0, 3}, []int32{1}, []float64{1})
	testkit.WantError(t, err, "row starts")
}

func TestOnlyAnEncodingThatScalesSaysSo(t *testing.T) {
	given := testkit.Must(data.NewArrayEncoding(data.ArrayLayout{Width: 1, Scalers: []data.Scaler{{Spread: 2}}}))
	for e, want := range map[*data.Encoding]bool{
		given:                                true,
		fitted(t, table, data.AutoScale):     true,
		fitted(t, table, data.NoScale):       false,
		fitted(t, "1 1:2\n", data.AutoScale): false,
	} {
		if dataops.Scales(e) != want {
			t.Errorf("Scales is not %v for features that are %v", want, e)
		}
	}
}

func TestALayoutKeepsItsHiddenFieldsThroughARoundTrip(t *testing.T) {
	e := testkit.Must(dataops.NewArrayEncoding(dataops.ArrayLayout{
		Width: 2, Indexed: true, Partial: true,
		Index: []int32{1}, Scalers: []data.Scaler{{Spread: 2}}, DropOthers: true,
	}))
	layout, _ := e.Layout()
	const want = `{"scale":"none","given":true,"array":{"width":2,"indexed":true,"partial":true,"first_index":0,` +
		`"index":[1],"scalers":[{"center":0,"spread":2}],"drop_others":true}}`
	if got := testkit.Must(json.Marshal(testkit.Must(data.NewArrayEncoding(layout)))); string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if _, used := layout.Scaler(0); used {
		t.Error("the column without a scaler is not dropped")
	}
}
