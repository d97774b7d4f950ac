package model_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/format/npy"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

// Each of these draws one raw number.
func pixel(rng *rand.Rand) float64    { return float64(rng.IntN(256)) }
func fraction(rng *rand.Rand) float64 { return pixel(rng) / 255 }
func single(rng *rand.Rand) float64   { return float64(float32(max(rng.NormFloat64(), 0))) }
func double(rng *rand.Rand) float64   { return rng.NormFloat64() }

func shortest(rng *rand.Rand) float64 {
	return parseFloat(strconv.FormatFloat(single(rng), 'g', -1, 32))
}

// nearlyShortest is seldom a number that no float32 stands for.
func nearlyShortest(rng *rand.Rand) float64 {
	if rng.IntN(100) == 0 {
		return []float64{math.Pi, 1e-300, math.Copysign(0, -1)}[rng.IntN(3)]
	}
	return shortest(rng)
}

// An atomCase is raw rows, and the array that should hold them once they are atoms.
type atomCase struct {
	draw   func(*rand.Rand) float64
	scale  data.Scale
	sparse bool
	array  string
	bytes  float64 // for each value, at most
}

var atomCases = map[string]atomCase{
	"pixels":           {pixel, data.NoScale, false, "atoms_codes", 1.1},
	"fractions":        {fraction, data.NoScale, false, "atoms_codes", 1.1},
	"scaled fractions": {fraction, data.Standard, false, "atoms_codes", 2.4},
	"sparse pixels":    {pixel, data.NoScale, true, "atoms_codes", 5.4},
	"singles":          {single, data.NoScale, false, "atoms_float32", 4.1},
	"scaled singles":   {single, data.MinMax, false, "atoms_float32", 4.1},
	"decimals":         {shortest, data.NoScale, false, "atoms_decimals", 4.1},
	"default decimals": {shortest, data.AutoScale, false, "atoms_decimals", 4.1},
	"sparse decimals":  {shortest, data.NoScale, true, "atoms_decimals", 8.6},
	"exceptions":       {nearlyShortest, data.Standard, false, "atoms_decimals", 4.3},
	"doubles":          {double, data.Standard, false, "atoms", 8.1},
}

// model returns a regressor whose atoms are so many rows, encoded.
func (c atomCase) model(n, columns int) *model.Model {
	rng := testkit.Rand(1)
	values := make([]float64, n*columns)
	for i := range values {
		values[i] = c.draw(rng)
	}
	d := data.FromMatrix(testkit.Must(data.NewDense(n, columns, values)))
	encoding, _, err := data.FitEncoding(d, c.scale)
	testkit.Must(0, err)
	atoms, _, err := encoding.Apply(d)
	testkit.Must(0, err)
	return testkit.Must(model.New(model.Parts{
		Task:     model.Regress,
		Encoding: encoding,
		Target:   data.Scaler{Spread: 1},
		Expansion: model.Expansion{
			Kernel:  testkit.Kernel("gaussian,rate=1"),
			Atoms:   rows.Reshape(atoms, columns, 0, c.sparse),
			Outputs: []model.Output{{}},
		},
	}))
}

func entry(whole []byte, name string) ([]byte, error) {
	return fs.ReadFile(testkit.Must(zip.NewReader(bytes.NewReader(whole), int64(len(whole)))), name)
}

func hasVersion(whole []byte, version string) bool {
	return bytes.Contains(testkit.Must(entry(whole, "model.json")), []byte(`"format_version": `+version))
}

func atomBits(m *model.Model) (bits []uint64) {
	for _, value := range slices.Concat(testkit.Rows(m.Outline().Expansion.Atoms)...) {
		bits = append(bits, math.Float64bits(value))
	}
	return bits
}

func TestCompactAtomsComeBackExactly(t *testing.T) {
	for name, c := range atomCases {
		m := c.model(1600, 70).Compactly()
		whole := file(m)
		back := testkit.Must(model.Load(whole))
		if !slices.Equal(atomBits(back), atomBits(m)) || !bytes.Equal(file(back), whole) {
			t.Errorf("%s: the atoms or the file changed", name)
		}
		each := float64(len(whole)) / float64(rows.Entries(m.Outline().Expansion.Atoms))
		if _, err := entry(whole, c.array+".npy"); err != nil || each > c.bytes {
			t.Errorf("%s: %.2f bytes a value, and the error %v", name, each, err)
		}
	}
}

func TestOnlyALargeSavingNeedsVersion2(t *testing.T) {
	pixels := atomCases["pixels"]
	large := pixels.model(1600, 100)
	doubles := atomCases["doubles"].model(1600, 100)
	if !hasVersion(file(pixels.model(1400, 100)), "1") || !hasVersion(file(doubles), "1") {
		t.Error("a model that saves less than a megabyte has version 2")
	}
	if whole := file(large); !hasVersion(whole, "2") || len(whole) > 170_000 {
		t.Errorf("the large model takes %d bytes, or has version 1", len(whole))
	}

	// This is the large model as the first release wrote it.
	var atoms bytes.Buffer
	testkit.Must(0, npy.Write(&atoms, []int{1600, 100}, testkit.Rows(large.Outline().Expansion.Atoms)...))
	small := file(pixels.model(1, 100))
	old := rewritten(small, "atoms.npy", string(testkit.Must(entry(small, "atoms.npy"))), atoms.String())
	if !hasVersion(file(testkit.Must(model.Load(old))), "1") {
		t.Error("a model of version 1 was saved again as another")
	}
}

func TestManySigmoidsGoToAnArray(t *testing.T) {
	const classes = 200
	parts := manyClasses(1, classes, 1)
	parts.Calibration = new(model.Calibration)
	rng := testkit.Rand(1)
	for range parts.Expansion.Outputs {
		sigmoid := model.PairSigmoid{A: -rng.Float64(), B: double(rng)}
		parts.Calibration.Sigmoids = append(parts.Calibration.Sigmoids, sigmoid)
	}
	whole := file(testkit.Must(model.New(parts)))
	if manifest := testkit.Must(entry(whole, "model.json")); len(manifest) > 20*classes || !hasVersion(whole, "2") {
		t.Errorf("the manifest takes %d bytes, or has version 1", len(manifest))
	}
	if !reflect.DeepEqual(testkit.Must(model.Load(whole)).Outline().Calibration, parts.Calibration) {
		t.Error("the sigmoids changed")
	}
}

func TestContradictoryCodingsAreRefused(t *testing.T) {
	codes := file(atomCases["scaled fractions"].model(1600, 2).Compactly())
	decimals := file(atomCases["exceptions"].model(1600, 2).Compactly())
	for _, c := range []struct {
		whole  []byte
		array  string
		shape  []int
		values []float64
		want   string
	}{
		{codes, "atoms_levels", []int{2, 1}, []float64{1, 2}, "names no level"},
		{codes, "atoms_levels", []int{3, 1}, []float64{1, 2, 3}, "3 values, where 2"},
		{codes, "atoms_levels", []int{1, 1}, []float64{math.NaN()}, "atoms_levels: row 1"},
		{codes, "atoms_codes", []int{1, 2}, []float64{0, -1}, "names no level"},
		{codes, "atoms_codes", []int{1 << 30, 2}, []float64{0, 0}, "cut short"},
		{decimals, "atoms_scalers", []int{1, 2}, []float64{0, 1}, "2 values, where 4"},
		{decimals, "atoms_scalers", []int{2, 2}, []float64{0, 1, 0, 0}, "atoms_scalers: row"},
		{decimals, "atoms_exceptions", []int{2, 2}, []float64{5, 1, 4, 1}, "must rise"},
		{decimals, "atoms_exceptions", []int{1, 2}, []float64{3200, 1}, "must rise"},
		{decimals, "atoms_exceptions", []int{1}, []float64{0}, "must rise"},
		{decimals, "atoms_decimals", []int{1, 2}, []float64{0, 1e300}, "damaged"},
	} {
		var array bytes.Buffer
		testkit.Must(0, npy.Write(&array, c.shape, c.values))
		name := c.array + ".npy"
		_, err := model.Load(rewritten(c.whole, name, string(testkit.Must(entry(c.whole, name))), array.String()))
		testkit.WantError(t, err, "damaged", c.want)
	}
}

func TestTheManualsPythonReadsCompactAtoms(t *testing.T) {
	python := testkit.Peer(t, "python")
	manual := string(testkit.Must(os.ReadFile("../docs/model-file.md")))
	_, snippet, _ := strings.Cut(manual, "```python\n")
	snippet, _, _ = strings.Cut(snippet, "```")
	script := snippet + `
import sys
for path in sys.argv[1:]:
    print(*atoms(np.load(path)).view(np.uint64).ravel())`

	arguments := []string{"-c", script}
	var want strings.Builder
	for name, c := range atomCases {
		if c.sparse {
			continue
		}
		m := c.model(1200, 2).Compactly()
		path := filepath.Join(t.TempDir(), name+".kw")
		testkit.Must(0, m.Save(t.Context(), path))
		arguments = append(arguments, path)
		fmt.Fprintln(&want, strings.Trim(fmt.Sprint(atomBits(m)), "[]"))
	}
	printed := testkit.Must(exec.CommandContext(t.Context(), python, arguments...).Output())
	if string(printed) != want.String() {
		t.Error("NumPy has other atoms")
	}
}
