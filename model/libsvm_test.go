package model_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

// threeClasses has an index 0, a huge index, a row of zeros, and numbers of more than eight digits.
const threeClasses = `svm_type c_svc
kernel_type polynomial
degree 2
gamma 0.5
coef0 1
nr_class 3
total_sv 4
rho 0.25 -1 0.10000000000000001
label 7 -3 5
probA -1 -2 -3
probB 0.5 0 0.25
nr_sv 2 1 1
SV
1 0.5 0:1 2:100000001 
2 0 2:0.1234567891 2000000000:1e+08 
-3 4 
-0.5 -4 1:-0.25 
`

func loadText(text string) (*model.Model, error) { return model.Load([]byte(text)) }

func asLIBSVM(t testing.TB, m *model.Model) string {
	t.Helper()
	var text strings.Builder
	if err := m.WriteLIBSVM(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestLIBSVMRoundTrip(t *testing.T) {
	layered := regexp.MustCompile(`polynomial(?s:.*)coef0 1`).ReplaceAllString(threeClasses, "linear,rate=0.5,depth=2")
	for _, text := range []string{
		threeClasses, layered,
		"svm_type c_svc\nkernel_type rbf\ngamma 1\nnr_class 1\ntotal_sv 0\nrho\nlabel 3\nprobA\nprobB\nnr_sv 0\nSV\n",
		"svm_type epsilon_svr\nkernel_type precomputed\nnr_class 2\ntotal_sv 2\nrho -1\nprobA 0.5\nSV\n-1 0:3 \n1 0:1 \n",
		"svm_type one_class\nkernel_type sigmoid\ngamma 1\ncoef0 -2\nnr_class 2\ntotal_sv 1\nrho 2\nprob_density_marks -5 -4 -3 -2 -1 1 2 3 4 5\nSV\n1 1:2 \n",
	} {
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n\n")} {
			throughKW := testkit.Must(model.Load(file(testkit.Must(loadText(saved)))))
			if got := asLIBSVM(t, throughKW); got != text {
				t.Errorf("got\n%s\nwant\n%s", got, text)
			}
		}
	}
}

func TestOnlyAPrecomputedModelExpectsWiderRows(t *testing.T) {
	const header = "svm_type epsilon_svr\nkernel_type %s\nnr_class 2\ntotal_sv 1\nrho 0\nSV\n3 %s\n"
	for text, warnings := range map[string]int{fmt.Sprintf(header, "precomputed", "0:2"): 0, fmt.Sprintf(header, "linear", "0:0 2:1"): 1} {
		imported := testkit.Must(loadText(text))
		for _, m := range []*model.Model{imported, testkit.Must(model.Load(file(imported)))} {
			p, notes, err := m.Predict(t.Context(), read("1 0:1 1:4 2:0.5 3:7\n"), model.PredictOptions{})
			if err != nil || p[0].Value != 1.5 || len(notes) != warnings {
				t.Errorf("%s: got %v, %q, %v", text, p, notes, err)
			}
		}
	}
}

func TestLIBSVMDecisions(t *testing.T) {
	// The kernel values are 4, 1, 1 and 0.25.
	p := predict(t, testkit.Must(loadText(threeClasses)), read("1 0:2 1:4\n"))[0]
	if got := fmt.Sprintf("%s %.6g", p.Label, p.Decisions); got != "7 [2.75 2.875 2.9]" {
		t.Errorf("got %s", got)
	}
	if p := predict(t, testkit.Must(model.LoadFile("../testdata/libsvm/tie.model")), read("1 1:1\n"))[0]; p.Label != "7" {
		t.Errorf("the tie goes to %s", p.Label)
	}
}

func TestDamagedLIBSVMModels(t *testing.T) {
	for end := range len(threeClasses) {
		if _, err := loadText(threeClasses[:end]); err == nil {
			t.Fatalf("the first %d bytes pass for a model", end)
		}
	}
	for _, c := range [][3]string{
		{"c_svc", "d_svc", `line 1: unknown svm_type "d_svc"`},
		{"c_svc", "nu_svr", "line 6: nu_svr needs nr_class 2"},
		{"polynomial", "chi2", `line 2: unknown kernel_type "chi2"`},
		{"polynomial", "precomputed", "line 14: a support vector of a precomputed kernel is 0:serial"},
		{"gamma 0.5\n", "", "the header has no gamma"},
		{"gamma 0.5", "gamma nan", "finite number"},
		{"degree", "gamma", `line 4: the key "gamma" is unknown or given twice`},
		{"nr_class 3", "nr_class 2000000000", "line 9: label has 3 values"},
		{"rho 0.25", "rho", "line 8: rho has 2 values, where 3 are needed"},
		{"label 7", "label 5", "all different"},
		{"label 7", "label 7.5", `line 9: "7.5" is not a whole number`},
		{"probB 0.5 0 0.25\n", "", "the header has no probB"},
		{"nr_sv 2", "nr_sv 3", "line 12: nr_sv does not add up"},
		{"-3 4 ", "-3", "line 16: a support vector needs 2 coefficients"},
		{"-3 4 ", "-3 1:4", `line 16: "1:4" is not a finite number`},
		{"-3 4 ", "-3 4 5", `line 16: "5" is not index:value`},
		{"-3 4 ", "-3 4 2:1 2:1", `line 16: "2" is not a whole number from 3`},
		{"-3 4 ", "-3 4 4294967297:1", "line 16"},
		{"-3 4 ", "-3 4 1:inf", `line 16: "inf" is not a finite number`},
		{"-3 4 ", "-3 4\n1 1", "line 18: there are more support vectors"},
	} {
		_, err := loadText(strings.Replace(threeClasses, c[0], c[1], 1))
		testkit.WantError(t, err, c[2])
	}
}

func FuzzLIBSVM(f *testing.F) {
	f.Add(threeClasses, "y\n0 1\n2 4\nx\n-1 1\n0 0 1\n1 0 1\n2 -5 5\n2000000000 0 1\n")
	f.Add("svm_type nu_svr\nkernel_type precomputed\nnr_class 2\ntotal_sv 1\nrho 1\nSV\n1 0:2\n", "x\n0 1\n2 0 1\n")
	d := read("1 1:1 2:3\n")
	f.Fuzz(func(t *testing.T, text, ranges string) {
		m, err := loadText(text)
		if err != nil {
			return
		}
		var once bytes.Buffer
		if m.WriteLIBSVM(&once) == nil {
			if _, err := model.Load(once.Bytes()); err != nil {
				t.Fatalf("%v in\n%s", err, &once)
			}
		}
		if m, err = m.WithRange(strings.NewReader(ranges)); err == nil {
			_, _, _ = m.Predict(t.Context(), d, model.PredictOptions{}) // which must not panic
		}
	})
}

// libsvmRows returns LIBSVM text, with three classes or with a number to predict. The
// features lie around the given origin, the third is constant, and some are absent.
func libsvmRows(seed uint64, rows int, classes bool, origin float64) string {
	var text strings.Builder
	rng := testkit.Rand(seed)
	for range rows {
		a, b, c := rng.NormFloat64(), rng.NormFloat64(), math.Max(0, rng.NormFloat64())
		y := 50 + 10*math.Sin(a+b)
		if classes {
			y = []float64{4, -1, 2}[int(min(max(a+b*c+1.5, 0), 2))]
		}
		fmt.Fprintf(&text, "%g 1:%.17g 2:%.4f 3:1", y, origin+a, b)
		if c > 0 {
			fmt.Fprintf(&text, " 5:%.4f", c)
		}
		text.WriteString("\n")
	}
	return text.String()
}

// A folder holds the files of a test with LIBSVM's programs.
type folder struct {
	*testing.T
	path string
}

func newFolder(t *testing.T) folder { return folder{t, t.TempDir()} }

func (f folder) put(name, text string) {
	f.Helper()
	if err := os.WriteFile(filepath.Join(f.path, name), []byte(text), 0o600); err != nil {
		f.Fatal(err)
	}
}

func (f folder) get(name string) string {
	return string(testkit.Must(os.ReadFile(filepath.Join(f.path, name))))
}

func (f folder) run(command string) string {
	f.Helper()
	words := strings.Fields(command)
	return string(testkit.RunPeer(f.T, f.path, words[0], words[1:]...))
}

// agree compares predictions with another program's labels or numbers.
func agree(t *testing.T, m *model.Model, d *data.Dataset, answers []string, tolerance float64) {
	t.Helper()
	if len(answers) != d.Len() {
		t.Fatalf("%d answers for %d rows", len(answers), d.Len())
	}
	for i, p := range predict(t, m, d) {
		if m.Parts().Task == model.Regress {
			testkit.Near(t, d.Place(i), p.Value, testkit.Must(strconv.ParseFloat(answers[i], 64)), tolerance)
		} else if data.Text(p.Label) != data.Text(answers[i]) {
			t.Fatalf("%s: the label is %q, and the other program's %q", d.Place(i), p.Label, answers[i])
		}
	}
}

// precomputed returns the rows with their linear kernel against the training rows.
func precomputed(rows, training string) string {
	features := func(text string) [][]float64 {
		encoding, _, _ := data.FitEncoding(read(training), data.NoScale)
		x, _, _ := encoding.Apply(read(text))
		return testkit.Rows(x)
	}
	var text strings.Builder
	lines, others := strings.Split(rows, "\n"), features(training)
	for i, row := range features(rows) {
		fmt.Fprintf(&text, "%s 0:%d", strings.Fields(lines[i])[0], i+1)
		for j, other := range others {
			fmt.Fprintf(&text, " %d:%g", j+1, testkit.Kernel("linear").Eval(row, other))
		}
		text.WriteString("\n")
	}
	return text.String()
}

func TestModelsOfRealLIBSVM(t *testing.T) {
	// The file does not say what nu was, and so the model cannot.
	withoutNu := strings.NewReplacer("nu_svc", "c_svc", "nu_svr", "epsilon_svr")
	for svmType := range 5 {
		for kernelType := range 5 {
			t.Run(fmt.Sprint(svmType, kernelType), func(t *testing.T) {
				f, train, test := newFolder(t), libsvmRows(1, 60, svmType < 2, 0), libsvmRows(2, 40, svmType < 2, 0)
				if kernelType == 4 {
					train, test = precomputed(train, train), precomputed(test, train)
				}
				f.put("train", train)
				f.put("test", test)
				f.run(fmt.Sprintf("svm-train -q -b 1 -n 0.6 -r 0.25 -s %d -t %d train model", svmType, kernelType))
				f.run("svm-predict test model answers")
				m := testkit.Must(loadText(f.get("model")))
				agree(t, m, read(test), strings.Fields(f.get("answers")), 1e-4)
				if got, want := asLIBSVM(t, m), withoutNu.Replace(f.get("model")); got != want {
					t.Errorf("got\n%s\nwant\n%s", got, want)
				}
			})
		}
	}
}
