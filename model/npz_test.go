package model_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

// array returns an .npy file.
func array[T float32 | byte](elementType, order, shape string, elements ...T) []byte {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", elementType, order, shape)
	file := append([]byte("\x93NUMPY\x01\x00"), byte(len(header)), 0)
	return testkit.Must(binary.Append(append(file, header...), binary.LittleEndian, elements))
}

func floats(shape string, elements ...float32) []byte {
	return array("<f4", "False", shape, elements...)
}

// words returns an array of words of one length.
func words(w ...string) []byte {
	return array(fmt.Sprint("|S", len(w[0])), "False", fmt.Sprint(len(w), ","), []byte(strings.Join(w, ""))...)
}

// network returns the .npz file of a small network, with some arrays changed, or left out if nil.
func network(changes map[string][]byte) []byte {
	arrays := map[string][]byte{
		"task":       words("classify"),
		"activation": words("relu"),
		"labels":     words("cat", "dog"),
		"columns":    words("a", "b"),
		"center":     floats("2,", 1, 0),
		"spread":     floats("2,", 1, 2),
		"atoms":      array[float32]("<f4", "True", "3,2", 1, 0, -1, 0, 1, 1),
		"offsets":    floats("3,", 0, 1, 0),
		"weights":    floats("1,3", 1, -2, 4),
		"bias":       floats("1,", 0.5),
	}
	maps.Copy(arrays, changes)
	var file bytes.Buffer
	z := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		if arrays[name] != nil {
			testkit.Must(testkit.Must(z.Create(name + ".npy")).Write(arrays[name]))
		}
	}
	testkit.Must(0, z.Close())
	return file.Bytes()
}

func TestNetworkFromArrays(t *testing.T) {
	d := read("kind,b,a\ncat,4,4\ndog,6,1\n")
	// The network gives the second label's logit, or else a score for each label.
	twoScores := map[string][]byte{"weights": floats("2,3", 1, 1, 1, 2, -1, 5), "bias": floats("2,", 1, 1.5)}
	for _, changes := range []map[string][]byte{nil, twoScores} {
		m := reloaded(testkit.Must(model.Load(network(changes))))
		p := predict(t, m, d)
		if p[0].Label != "cat" || p[0].Value != -2.5 || p[1].Label != "dog" || p[1].Value != 4.5 {
			t.Errorf("got %v", p)
		}
		if target := testkit.Must(dataops.FindTarget(m.Parts().Encoding, d)); target.Name() != "kind" {
			t.Errorf("the target is %q", target.Name())
		}
		_, _, err := m.Predict(t.Context(), read("a,b\n1,2\n3,\n"), model.PredictOptions{})
		testkit.WantError(t, err, `test.csv:3: column "b": the cell is missing`)
	}
}

func TestArraysThatMakeNoModel(t *testing.T) {
	for want, changes := range map[string]map[string][]byte{
		`no array "centre"`:            {"centre": floats("2,", 0, 0)},
		"task: the array is missing":   {"task": nil},
		"spread: the array is missing": {"spread": nil},
		"too large or too small":       {"spread": floats("2,", 1, 0)},
		"either this or an activation": {"kernel": words("linear")},
		`"gelu" is not relu`:           {"activation": words("gelu")},
		"offsets: 2 values, where 3":   {"offsets": floats("2,", 0, 0)},
		"it may need transposing":      {"weights": floats("3,1", 1, 2, 3)},
		"element 0 is not a finite":    {"bias": floats("1,", float32(math.NaN()))},
		"3 labels for 1 outputs":       {"labels": words("a", "b", "c")},
		"all different":                {"labels": words("a", "a")},
		"3 names for 2 features":       {"columns": words("a", "b", "c")},
		"given twice":                  {"columns": words("a", "a")},
		"atoms: the file is cut":       {"atoms": floats("1000000000,2", 1)},
		"atoms: shape [1000000000 0]":  {"atoms": floats("1000000000,0")},
		"astype(str)":                  {"labels": array[byte]("|O", "False", "2,")},
		"a regressor needs a finite":   {"task": words("regress"), "target_spread": floats("", -1)},
		"weights_indices: 0.5 is not": {
			"weights_data":    floats("1,", 1),
			"weights_indices": floats("1,", 0.5),
			"weights_indptr":  floats("2,", 0, 1),
		},
		"2 outputs on 2 features, where ": {
			"task":    words("regress"),
			"weights": floats("2,3", 1, 1, 1, 2, -1, 5),
			"bias":    floats("2,", 1, 1),
		},
	} {
		_, err := model.Load(network(changes))
		testkit.WantError(t, err, want)
	}
	whole := network(nil)
	_, err := model.Load(whole[:len(whole)/2])
	testkit.WantError(t, err, "cut short")
}

func FuzzNPZ(f *testing.F) {
	f.Add("atoms", floats("3,2", 1, 2, 3, 4, 5, 6))
	f.Add("labels", floats("2,", 1, 2))
	f.Add("weights", floats("0,3"))
	f.Add("task", words("regress"))
	d := read("a,b\n1,2\n")
	f.Fuzz(func(t *testing.T, name string, array []byte) {
		name = name[:min(len(name), 100)]
		m, err := model.Load(network(map[string][]byte{name: array}))
		if err == nil {
			_, _, _ = m.Predict(t.Context(), d, model.PredictOptions{}) // which must not panic
		}
	})
}

func TestModelsOfScikitLearn(t *testing.T) {
	if testing.Short() {
		t.Skip("Python takes seconds to start")
	}
	f := newFolder(t)
	t.Setenv("PYTHONPATH", testkit.Must(filepath.Abs("../python/src")))
	python := func(args ...string) { testkit.RunPeer(t, f.name, "python", append([]string{"-B"}, args...)...) }
	rows := func(name string) *data.Dataset {
		return testkit.Must(data.ReadFile(f.path(name+".npy"), data.ReadOptions{}))
	}
	// For two classes, scikit-learn's SVC iterates to within 0.005 of what has a closed form.
	probabilityTolerances := map[string]float64{
		"binary": 5e-3, "svc": 1e-4, "relu": 1e-6, "tanh": 1e-6, "logistic": 1e-6, "calibrated": 1e-4, "intel": 1e-4,
	}

	python(testkit.Must(filepath.Abs("testdata/sklearn_models.py")))
	const names = "svc binary nu sparse search svr nusvr novelty " +
		"calibrated intel intel-four relu tanh logistic regressor"
	for name := range strings.FieldsSeq(names) {
		t.Run(name, func(t *testing.T) {
			m := testkit.Must(model.LoadFile(f.path(name + ".npz")))
			agree(t, m, rows(name), strings.Fields(f.get(name+".answers")), 1e-3)
			tolerance, calibrated := probabilityTolerances[name]
			if calibrated != (m.Parts().Calibration != nil) {
				t.Fatalf("the calibration is %v", m.Parts().Calibration)
			}
			if !calibrated {
				return
			}
			want := strings.Fields(f.get(name + ".probabilities"))
			for _, p := range predict(t, testkit.Must(m.WithProbabilities()), rows(name)) {
				for _, got := range p.Probabilities {
					testkit.Near(t, "probability", got, parseFloat(want[0]), tolerance)
					want = want[1:]
				}
			}
		})
	}

	python("-m", "kernwright.to_npz", "bare.joblib", "named.npz", "--scaler", "scaler.joblib")
	m := testkit.Must(model.LoadFile(f.path("named.npz")))
	agree(t, m, rows("svc"), strings.Fields(f.get("svc.answers")), 0)
	if inputs := m.Parts().Encoding.Inputs(); len(inputs) != 3 || inputs[2].Name != "c" {
		t.Errorf("the inputs are %v", inputs)
	}
}
