package cli

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
)

// Small models, exported, answer in svm-predict and in ONNX Runtime as they do in predict.
func TestSmallModelsAreServedElsewhere(t *testing.T) {
	testkit.Peer(t, "python")
	if testing.Short() {
		t.Skip("Python takes seconds to start")
	}
	script := testkit.Must(filepath.Abs("../../../onnx/testdata/run_graphs.py"))
	t.Chdir(t.TempDir())
	write := func(name string, text []byte) { testkit.Must(0, os.WriteFile(name, text, 0o600)) }
	rows, files := testkit.Rows(testkit.Matrix(testkit.Rand(1), 120, 2, 1)), map[string][]byte{}
	for _, row := range rows {
		angle := math.Atan2(row[1], row[0]) + math.Pi
		row[0], row[1] = 50+20*row[0], row[1]-3
		for name, y := range map[string]float64{"two": math.Floor(angle / math.Pi), "four": math.Floor(angle / 1.6), "numbers": 100 + 9*math.Sin(angle)} {
			files[name] = fmt.Appendf(files[name], "%v 1:%v 2:%v\n", y, row[0], row[1])
		}
	}
	for name, text := range files {
		write(name, text)
	}

	cases := []struct {
		command, data, flags string
		libsvm               bool
	}{
		{"train", "two", "--nu 0.3", true},
		{"train", "four", "--probability", true},
		{"train", "four", "--kernel poly", true},
		{"train", "numbers", "", true},
		{"train", "two", "--task novelty --nu 0.3", true},
		{"train", "four", "--kernel gaussian,depth=2", false},
		{"grow", "two", "", true},
		{"grow", "four", "", true},
		{"grow", "numbers", "", true},
		{"grow", "four", "--feature relu", false},
		{"grow", "numbers", "--feature fourier", false},
		{"grow", "numbers", "--method ukq", false},
	}
	want := make([][]string, len(cases))
	agree := func(i int, peer string, got []string) {
		if len(got) != len(rows) {
			t.Fatalf("%v: %s gives %d answers", cases[i], peer, len(got))
		}
		for row, text := range got {
			// svm-scale writes six digits.
			testkit.Near(t, fmt.Sprint(cases[i], " in ", peer), testkit.Must(strconv.ParseFloat(text, 64)), testkit.Must(strconv.ParseFloat(want[i][row], 64)), 1e-3)
		}
	}
	for i, c := range cases {
		name, fit := strconv.Itoa(i), slices.Concat([]string{c.command, c.data, "--scale", "standard"}, strings.Fields(c.flags))
		if c.command == "grow" {
			said(t, append(fit, "--atoms", "5", "-o", "small.kw")...)
		} else {
			said(t, append(fit, "-o", "full.kw")...)
			said(t, "compress", "full.kw", "--data", c.data, "--atoms", "5", "-o", "small.kw")
		}
		said(t, "predict", "small.kw", c.data, "-o", "want")
		want[i] = strings.Fields(string(testkit.Must(os.ReadFile("want"))))

		said(t, "export", "small.kw", "--format", "onnx", "-o", name+".onnx")
		write(name+".in", testkit.Must(json.Marshal(map[string][][]float64{"input": rows})))
		if c.libsvm {
			said(t, "export", "small.kw", "--format", "libsvm", "-o", name)
			write("scaled", testkit.RunPeer(t, ".", "svm-scale", "-r", name+".range", c.data))
			testkit.RunPeer(t, ".", "svm-predict", "scaled", name, "got")
			agree(i, "svm-predict", strings.Fields(string(testkit.Must(os.ReadFile("got")))))
		}
	}
	testkit.RunPeer(t, ".", "python", script)
	for i := range cases {
		var outputs [][][]string
		testkit.Must(0, json.Unmarshal(testkit.Must(os.ReadFile(strconv.Itoa(i)+".out")), &outputs))
		agree(i, "ONNX Runtime", slices.Concat(outputs[0]...))
	}
}
