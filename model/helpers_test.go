package model_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
)

const drinks = `id,size,colour,kind
1,1.5,red,wine
2,NA,red,wine
3,5,brown,beer
4,4,yellow,beer
5,2,brown,tea
6,2.5,green,tea
`

func read(text string) *data.Dataset {
	return testkit.Must(data.Read(strings.NewReader(text), "test.csv", data.ReadOptions{}))
}

func parseFloat(word string) float64 { return testkit.Must(strconv.ParseFloat(word, 64)) }

func train(t testing.TB, d *data.Dataset, settings svm.Settings) *model.Model {
	t.Helper()
	m, _, err := svm.Train(t.Context(), d, settings)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// trained returns an SVM with the kernel of a specification.
func trained(t testing.TB, d *data.Dataset, spec string) *model.Model {
	t.Helper()
	return train(t, d, svm.Settings{Kernel: testkit.Kernel(spec), Cost: 10})
}

func predict(t testing.TB, m *model.Model, d *data.Dataset) []model.Prediction {
	t.Helper()
	predictions, _, err := m.Predict(t.Context(), d, model.PredictOptions{Decisions: true})
	if err != nil {
		t.Fatal(err)
	}
	return predictions
}

// file returns a model's .kw file.
func file(m *model.Model) []byte {
	var b bytes.Buffer
	testkit.Must(0, m.Write(&b))
	return b.Bytes()
}

// reloaded returns m after a trip through a .kw file.
func reloaded(m *model.Model) *model.Model { return testkit.Must(model.Load(file(m))) }

func loadText(text string) (*model.Model, error) { return model.Load([]byte(text)) }

func textOf(write func(io.Writer) error) string {
	var text strings.Builder
	testkit.Must(0, write(&text))
	return text.String()
}

// unscaled returns the encoding that takes the rows of x as they are.
func unscaled(x *data.Matrix) *data.Encoding {
	encoding, _, err := data.FitEncoding(data.FromMatrix(x), data.NoScale)
	return testkit.Must(encoding, err)
}

// randomParts returns a classifier of four labels with weights of the given size. Its
// first output uses none of the atoms, and its last uses all.
func randomParts(atoms *data.Matrix, spec string, size float64) model.Parts {
	rng := testkit.Rand(1)
	n, _ := atoms.Dims()
	outputs := make([]model.Output, 6)
	for o := range outputs {
		output := &outputs[o]
		output.Bias = rng.NormFloat64()
		used := rng.Perm(n)[:n*o/5]
		slices.Sort(used)
		for _, atom := range used {
			output.Atoms = append(output.Atoms, int32(atom))
			output.Weights = append(output.Weights, size*rng.NormFloat64())
		}
	}
	return model.Parts{
		Task:      model.Classify,
		Encoding:  unscaled(atoms),
		Expansion: model.Expansion{Kernel: testkit.Kernel(spec), Atoms: atoms, Outputs: outputs},
		Labels:    []string{"a", "b", "c", "d"},
		Training:  model.Training{Tolerance: 1e-3},
	}
}

// A folder holds the files of a test with other programs.
type folder struct {
	t    *testing.T
	name string
}

func newFolder(t *testing.T) folder { return folder{t: t, name: t.TempDir()} }

func (f folder) path(name string) string { return filepath.Join(f.name, name) }

func (f folder) put(name, text string) {
	testkit.Must(0, os.WriteFile(f.path(name), []byte(text), 0o600))
}

func (f folder) get(name string) string { return string(testkit.Must(os.ReadFile(f.path(name)))) }

func (f folder) run(command string) string {
	f.t.Helper()
	words := strings.Fields(command)
	return string(testkit.RunPeer(f.t, f.name, words[0], words[1:]...))
}

// agree compares predictions with another program's labels or numbers.
func agree(t *testing.T, m *model.Model, d *data.Dataset, answers []string, tolerance float64) {
	t.Helper()
	if len(answers) != d.Len() {
		t.Fatalf("%d answers for %d rows", len(answers), d.Len())
	}
	for i, p := range predict(t, m, d) {
		place := dataops.Place(d, i).String()
		if m.Parts().Task == model.Regress {
			testkit.Near(t, place, p.Value, parseFloat(answers[i]), tolerance)
		} else if data.Parse(p.Label) != data.Parse(answers[i]) {
			t.Fatalf("%s: the label is %q, and the other program's %q", place, p.Label, answers[i])
		}
	}
}
