package svm_test

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/svm"
)

// The figures are those of LIBSVM 3.37 at the same settings.
func TestPublicData(t *testing.T) {
	for _, c := range []struct {
		train, test      string
		rate, cost       float64
		objective, score float64
	}{
		{"heart_scale", "heart_scale", 1.0 / 13, 1, -100.877288, 234.0 / 270},
		{"elevators.train.gz", "elevators.test.gz", 0.5, 1, -970.2267, 0.10447},
		{"pol.train.gz", "pol.test.gz", 1, 1, -1755.5065, 0.22422},
		{"letter.train.gz", "letter.test.gz", 1, 10, -29104.368, 0.97575},
	} {
		t.Run(c.train, func(t *testing.T) {
			if testing.Short() && c.train != "heart_scale" {
				t.Skip("a large file")
			}
			open := func(name string) *data.Dataset {
				return testkit.Must(data.ReadFile(testkit.Data(t, "bench/"+name), data.ReadOptions{}))
			}
			d := open(c.train)
			s := unscaled(fmt.Sprint("gaussian,rate=", c.rate))
			s.Cost = c.cost
			s.Epsilon = new(0.001)
			m, r := train(t, d, s)
			testkit.Near(t, "objective", r.Objective, c.objective, -1e-5*c.objective)
			audit(t, m, d)
			e := evaluate(t, m, open(c.test))
			if e.Regression != nil {
				testkit.Near(t, "RMSE", e.Regression.RMSE, c.score, 2e-5)
			} else {
				testkit.Near(t, "accuracy", e.Classification.Accuracy, c.score, 3e-4)
			}
		})
	}
}

// LIBSVM has no layers, so it gets their float64 Gram matrix.
func TestLayersAgainstLIBSVM(t *testing.T) {
	svmTrain, svmPredict := testkit.Peer(t, "svm-train"), testkit.Peer(t, "svm-predict")
	x := testkit.Matrix(testkit.Rand(9), 400, 5, 1)
	for _, spec := range []string{
		"gaussian", "gaussian,depth=1", "gaussian,depth=2", "gaussian,depth=3", "gaussian,depth=4",
		"l1,depth=3", "l2,depth=1", "gaussian,depth=3,layer=0.1:0.4:0.5", "poly,degree=2,depth=2",
	} {
		for classes, flags := range map[int][]string{0: {"-s", "3", "-p", "0.1"}, 3: {"-w1", "2.5"}} {
			t.Run(fmt.Sprint(spec, "/", classes), func(t *testing.T) {
				d := labelled(x, classes)
				s := svm.Settings{Kernel: testkit.Kernel(spec), Cost: 3, Tolerance: 1e-5, Scale: data.NoScale}
				if classes > 0 {
					s.ClassWeights = map[string]float64{"1": 2.5}
				}
				m, r := train(t, d, s)

				folder := t.TempDir()
				gram := testkit.Gram(m.Parts().Expansion.Kernel, x)
				writePrecomputed(t, filepath.Join(folder, "gram"), targetOf(d), gram)
				args := slices.Concat(flags, []string{"-t", "4", "-c", "3", "-e", "1e-5", "gram", "model"})
				objective := sumOfObjectives(run(t, folder, svmTrain, args...))
				testkit.Near(t, "objective", r.Objective, objective, 1e-6*math.Abs(objective))

				run(t, folder, svmPredict, "gram", "model", "predictions")
				theirs := testkit.Must(data.ReadFile(filepath.Join(folder, "predictions"), data.ReadOptions{}))
				e := evaluate(t, m, withTarget(x, targetOf(theirs)))
				if classes == 0 {
					testkit.Near(t, "RMS difference", e.Regression.RMSE, 0, 1e-4)
				} else {
					testkit.Near(t, "agreement", e.Classification.Accuracy, 1, 0)
				}
			})
		}
	}
}

func writePrecomputed(t *testing.T, path string, y []float64, gram [][]float64) {
	t.Helper()
	var text []byte
	for i, row := range gram {
		text = fmt.Appendf(text, "%v 0:%d", y[i], i+1)
		for j, v := range row {
			text = fmt.Appendf(text, " %d:%v", j+1, v)
		}
		text = append(text, '\n')
	}
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
}

// sumOfObjectives adds up the objectives that svm-train has printed.
func sumOfObjectives(printed string) float64 {
	var sum float64
	for _, match := range regexp.MustCompile(`obj = (\S+),`).FindAllStringSubmatch(printed, -1) {
		sum += testkit.Must(strconv.ParseFloat(match[1], 64))
	}
	return sum
}

func run(t *testing.T, folder, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = folder
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, output)
	}
	return string(output)
}
