package cli

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
)

// A servedCase is a way to make a small model, and whether LIBSVM can hold it.
type servedCase struct {
	command, data, flags string
	libsvm               bool
}

var servedCases = []servedCase{
	{command: "train", data: "two", flags: "--nu 0.3", libsvm: true},
	{command: "train", data: "four", flags: "--probability", libsvm: true},
	{command: "train", data: "four", flags: "--kernel poly", libsvm: true},
	{command: "train", data: "numbers", libsvm: true},
	{command: "train", data: "two", flags: "--task novelty --nu 0.3", libsvm: true},
	{command: "train", data: "four", flags: "--kernel gaussian,depth=2"},
	{command: "grow", data: "two", libsvm: true},
	{command: "grow", data: "four", libsvm: true},
	{command: "grow", data: "numbers", libsvm: true},
	{command: "grow", data: "four", flags: "--feature relu"},
	{command: "grow", data: "numbers", flags: "--feature fourier"},
	{command: "grow", data: "numbers", flags: "--method ukq"},
}

// writeSectors writes the same rows as LIBSVM text with three targets, each a
// function of the angle: two classes, four classes, and numbers. It returns the rows.
func writeSectors() [][]float64 {
	rows := testkit.Rows(testkit.Matrix(testkit.Rand(1), 120, 2, 1))
	files := map[string][]byte{}
	for _, row := range rows {
		angle := math.Atan2(row[1], row[0]) + math.Pi
		row[0] = 50 + 20*row[0]
		row[1] -= 3
		for name, y := range map[string]float64{
			"two":     math.Floor(angle / math.Pi),
			"four":    math.Floor(angle / 1.6),
			"numbers": 100 + 9*math.Sin(angle),
		} {
			files[name] = fmt.Appendf(files[name], "%v 1:%v 2:%v\n", y, row[0], row[1])
		}
	}
	for name, content := range files {
		writeFile(name, content)
	}
	return rows
}

// makeSmall writes the case's model of five atoms to small.kw, and returns its predictions.
func (c servedCase) makeSmall(t *testing.T) []string {
	fit := slices.Concat([]string{c.command, c.data, "--scale", "standard"}, strings.Fields(c.flags))
	if c.command == "grow" {
		mustRun(t, append(fit, "--atoms", "5", "-o", "small.kw")...)
	} else {
		mustRun(t, append(fit, "-o", "full.kw")...)
		mustRun(t, "compress", "full.kw", "--data", c.data, "--atoms", "5", "-o", "small.kw")
	}
	mustRun(t, "predict", "small.kw", c.data, "-o", "want")
	return strings.Fields(readFile("want"))
}

func (c servedCase) wantSameAnswers(t *testing.T, peer string, got, want []string) {
	t.Helper()
	if len(got) != len(want) || len(got) == 0 {
		t.Fatalf("%v: %s gives %d answers, want %d", c, peer, len(got), len(want))
	}
	const tolerance = 1e-3 // svm-scale writes six digits
	parse := func(answer string) float64 { return testkit.Must(strconv.ParseFloat(answer, 64)) }
	for i := range got {
		testkit.Near(t, fmt.Sprint(c, " in ", peer), parse(got[i]), parse(want[i]), tolerance)
	}
}

// Small models, exported, answer in svm-predict and in ONNX Runtime as they do in predict.
func TestSmallModelsAreServedElsewhere(t *testing.T) {
	testkit.Peer(t, "python")
	if testing.Short() {
		t.Skip("Python takes seconds to start")
	}
	runGraphs := testkit.Must(filepath.Abs("../../../onnx/testdata/run_graphs.py"))
	t.Chdir(t.TempDir())
	graphInput := testkit.Must(json.Marshal(map[string][][]float64{"input": writeSectors()}))

	want := make([][]string, len(servedCases))
	for i, c := range servedCases {
		want[i] = c.makeSmall(t)
		name := strconv.Itoa(i)
		mustRun(t, "export", "small.kw", "--format", "onnx", "-o", name+".onnx")
		writeFile(name+".in", graphInput)
		if c.libsvm {
			mustRun(t, "export", "small.kw", "--format", "libsvm", "-o", name)
			writeFile("scaled", testkit.RunPeer(t, ".", "svm-scale", "-r", name+".range", c.data))
			testkit.RunPeer(t, ".", "svm-predict", "scaled", name, "got")
			c.wantSameAnswers(t, "svm-predict", strings.Fields(readFile("got")), want[i])
		}
	}
	testkit.RunPeer(t, ".", "python", runGraphs)
	for i, c := range servedCases {
		var outputs [][][]string
		testkit.Must(0, json.Unmarshal([]byte(readFile(strconv.Itoa(i)+".out")), &outputs))
		c.wantSameAnswers(t, "ONNX Runtime", slices.Concat(outputs[0]...), want[i])
	}
}
