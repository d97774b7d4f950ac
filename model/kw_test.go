package model_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

func TestFilesRoundTripExactly(t *testing.T) {
	for text, spec := range map[string]string{
		drinks: "gaussian,depth=2,layer=0.1:0.2:0.7",
		"0.1 3:0.30000000000000004 2147483647:1\n0.7 9:1e-7\n": "l2,depth=1",
		"1 1:100000001\n-1 1:100000004\n":                      "gaussian",
		"3 1:1\n3 1:2\n":                                       "linear",
	} {
		d := read(text)
		m := trained(t, d, spec)
		back := testkit.Must(model.LoadFS(fstest.MapFS{"m.kw": {Data: file(m)}}, "m.kw"))
		if !bytes.Equal(file(back), file(m)) {
			t.Errorf("%s: the file changed", spec)
		}
		if !reflect.DeepEqual(predict(t, back, d), predict(t, m, d)) {
			t.Errorf("%s: the predictions changed", spec)
		}
		if !reflect.DeepEqual(back.Parts().Training, m.Parts().Training) {
			t.Errorf("%s: the record of training changed", spec)
		}
	}
}

func TestDamageIsNeverSilent(t *testing.T) {
	whole := file(trained(t, read(drinks), "gaussian"))
	for at := range whole {
		if _, err := model.Load(whole[:at]); err == nil {
			t.Fatalf("the first %d of %d bytes were accepted", at, len(whole))
		}
		// Some of a zip's bytes, such as dates, do not matter.
		damaged := bytes.Clone(whole)
		damaged[at] ^= 1 << (at % 8)
		m, err := model.Load(damaged)
		if err == nil && !bytes.Equal(file(m), whole) {
			t.Fatalf("a flipped bit in byte %d changed the model", at)
		}
	}
}

// rewritten returns a model file with a text replaced in one entry, and valid checksums.
func rewritten(whole []byte, entry, old, replacement string) []byte {
	var b bytes.Buffer
	from := testkit.Must(zip.NewReader(bytes.NewReader(whole), int64(len(whole))))
	to := zip.NewWriter(&b)
	for _, f := range from.File {
		text := string(testkit.Must(fs.ReadFile(from, f.Name)))
		if f.Name == entry {
			text = strings.Replace(text, old, replacement, 1)
		}
		testkit.Must(testkit.Must(to.Create(f.Name)).Write([]byte(text)))
	}
	testkit.Must(0, to.Close())
	return b.Bytes()
}

func TestContradictionsAreRefused(t *testing.T) {
	whole := file(trained(t, read(drinks), "gaussian,rate=1"))
	if m := testkit.Must(model.Load(rewritten(whole, "", "", ""))); !bytes.Equal(file(m), whole) {
		t.Error("compressing the entries changed the model")
	}
	for want, edit := range map[string]struct{ entry, old, replacement string }{
		"names no version":                 {"model.json", "kernwright model", "other"},
		"3 outputs":                        {"model.json", `"tea"`, `"tea", "milk"`},
		"all different":                    {"model.json", `"tea"`, `"beer"`},
		"a kernel with a rate":             {"model.json", ",rate=1", ""},
		"no encoding":                      {"model.json", `"encoding"`, `"other"`},
		"atoms: shape [6 6] is not":        {"model.json", `"green",`, ""},
		"atoms_data: the array is missing": {"model.json", `"sparse_atoms": false`, `"sparse_atoms": true`},
		"out of order":                     {"weights_indices.npy", "\n\x00", "\n\x63"},
	} {
		_, err := model.Load(rewritten(whole, edit.entry, edit.old, edit.replacement))
		testkit.WantError(t, err, "damaged", want)
	}
}

func TestANewerFormatIsNotDamage(t *testing.T) {
	whole := file(trained(t, read(drinks), "gaussian"))
	_, err := model.Load(rewritten(whole, "model.json", `"format_version": 2`, `"format_version": 3`))
	const want = "the model has format version 3, and this program knows up to 2; upgrade Kernwright to read it"
	if err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

// The script follows docs/model-file.md.
func TestNumPyPredictsFromTheFile(t *testing.T) {
	python := testkit.Peer(t, "python")
	path := filepath.Join(t.TempDir(), "m.kw")
	m := trained(t, read("1.5 1:1 2:2\n2.5 1:3\n7 2:1\n"), "gaussian,rate=0.5")
	testkit.Must(0, m.Save(t.Context(), path))
	const script = `
import json, sys, numpy
f = numpy.load(sys.argv[1])
k = numpy.exp(-0.5 * ((f["atoms"] - [2, 1]) ** 2).sum(axis=1))
scaler = json.loads(f["model.json"])["target_scaler"]
print((f["weights_data"] @ k[f["weights_indices"]] + f["bias"][0]) * scaler["spread"] + scaler["center"], end="")`
	printed := testkit.Must(exec.CommandContext(t.Context(), python, "-c", script, path).Output())
	got := testkit.Must(m.NewPredictor().Predict([]float64{2, 1}))
	testkit.Near(t, "prediction", got.Value, parseFloat(string(printed)), 1e-5)
}

// Whatever model.json says, loading fails or gives a model that can be run.
func FuzzManifest(f *testing.F) {
	d := read(drinks)
	whole := file(trained(f, d, "gaussian"))
	f.Add(`"role": "number"`, `"role": "unused"`)
	f.Add(`"classify"`, `"regress"`)
	f.Add(`"size"`, `"id"`)
	f.Fuzz(func(t *testing.T, old, replacement string) {
		m, err := model.Load(rewritten(whole, "model.json", old, replacement))
		if err != nil {
			return
		}
		predictions, _, err := m.Predict(t.Context(), d, model.PredictOptions{})
		if err == nil && len(predictions) != d.Len() {
			t.Errorf("%d predictions for %d rows", len(predictions), d.Len())
		}
	})
}
