package onnx_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
)

func column(cells ...string) [][]string { return slices.Collect(slices.Chunk(cells, 1)) }

// identityTrials have a category whose cells the graph gets as they were written, and a
// number with gaps and a wild cell.
func identityTrials(t *testing.T) (trials []trial) {
	rng := testkit.Rand(4)
	for _, c := range []struct{ levels, others, inputType string }{
		{"01 02 2A XX", "1 2a xx 03", "string"},
		{"01 02 10", "1 2 03", "string"},
		{"2.1 2.10 v3", "2.100 V3", "string"},
		{"9007199254740993 9007199254740992 5", "9007199254740994", "string"},
		{"red Green BLUE", "Red GREEN blue", "string"},
		{"1 2.5 3", "1.0 4", "float64"},
	} {
		levels := strings.Fields(c.levels)
		training := fmt.Appendf(nil, "code,x,y\n%s,99999,0.5\n%s,,1.5\n", levels[0], levels[1])
		for i := range 60 {
			level := i % len(levels)
			training = fmt.Appendf(training, "%s,%.3f,%d.5\n", levels[level], rng.NormFloat64(), level)
		}
		options := data.ReadOptions{Categorical: []string{"code"}}
		d := testkit.Must(data.Read(bytes.NewReader(training), "table", options))
		m, _, err := svm.Train(t.Context(), d, svm.Settings{Task: model.Regress})
		if err != nil {
			t.Fatal(err)
		}
		x := m.Parts().Encoding.Inputs()[1]
		if x.Gap == 0 || x.Scaler.Limit == 0 || len(m.Parts().Encoding.Inputs()[0].Categories) != len(levels) {
			t.Fatalf("%s: the inputs are %+v", c.levels, m.Parts().Encoding.Inputs())
		}

		rows := []byte("code,x\n")
		feed := map[string][][]string{}
		for i, code := range slices.Concat(levels, strings.Fields(c.others)) {
			number := []string{"0.5", "nan", "-1e6"}[i%3]
			rows = fmt.Appendf(rows, "%s,%s\n", code, strings.TrimSuffix(number, "nan"))
			feed["code"] = append(feed["code"], []string{code})
			feed["x"] = append(feed["x"], []string{number})
			feed["input"] = append(feed["input"], []string{code, number})
		}
		if g, _ := exported(t, m); g.Inputs[0].Type != c.inputType {
			t.Errorf("%s: the inputs are %v", c.levels, g.Inputs)
		}
		d = testkit.Must(data.Read(bytes.NewReader(rows), "rows", data.ReadOptions{}))
		trials = append(trials, trial{name: c.levels, model: m, rows: d, feed: feed})
	}
	return trials
}

// listTrial has a list of numbers between other columns.
func listTrial(t *testing.T) trial {
	scaler := data.Scaler{Center: 1, Spread: 2}
	encoding := testkit.Must(data.NewTableEncoding([]data.Input{
		{Name: "size", Kind: "number", Scaler: scaler},
		{Name: "e[0]", List: "e", Kind: "number", Scaler: scaler, Gap: 2},
		{Name: "e[1]", List: "e", Kind: "unused"},
		{Name: "e[2]", List: "e", Kind: "number", Scaler: scaler},
		{Name: "colour", Kind: "category", Categories: []string{"blue", "red"}},
	}))
	rng := testkit.Rand(5)
	p := randomParts(rng, testkit.Matrix(rng, 20, encoding.Features(), 1), "gaussian,rate=0.3", 1)
	p.Task = model.Regress
	p.Target = scaler
	p.Encoding = encoding
	m := testkit.Must(model.New(p))
	if g, _ := exported(t, m); fmt.Sprint(g.Inputs) != "[{size float64 1} {e float64 3} {colour string 1}]" {
		t.Errorf("the inputs are %v", g.Inputs)
	}

	const rows = "size,e[0],e[1],e[2],colour\n1,2,3,4,red\n0,,,,blue\n"
	feed := map[string][][]string{
		"size":   column("1", "0"),
		"e":      {{"2", "3", "4"}, {"nan", "nan", "nan"}},
		"colour": column("red", "blue"),
	}
	d := testkit.Must(data.Read(strings.NewReader(rows), "rows", data.ReadOptions{}))
	return trial{name: "list", model: m, rows: d, feed: feed}
}
