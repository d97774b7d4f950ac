package model_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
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

func TestLIBSVMRoundTrip(t *testing.T) {
	layered := regexp.MustCompile(`polynomial(?s:.*)coef0 1`).ReplaceAllString(threeClasses, "linear,rate=0.5,depth=2")
	for _, text := range []string{
		threeClasses, layered,
		"svm_type c_svc\nkernel_type rbf\ngamma 1\nnr_class 1\ntotal_sv 0\nrho\nlabel 3\nprobA\nprobB\nnr_sv 0\nSV\n",
		"svm_type epsilon_svr\nkernel_type precomputed\nnr_class 2\ntotal_sv 2\nrho -1\nprobA 0.5\n" +
			"SV\n-1 0:3 \n1 0:1 \n",
		"svm_type one_class\nkernel_type sigmoid\ngamma 1\ncoef0 -2\nnr_class 2\ntotal_sv 1\nrho 2\n" +
			"prob_density_marks -5 -4 -3 -2 -1 1 2 3 4 5\nSV\n1 1:2 \n",
	} {
		fromWindows := "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n\n")
		for _, saved := range []string{text, fromWindows} {
			m := reloaded(testkit.Must(loadText(saved)))
			if got := textOf(m.WriteLIBSVM); got != text {
				t.Errorf("got\n%s\nwant\n%s", got, text)
			}
		}
	}
}

func TestOnlyAPrecomputedModelExpectsWiderRows(t *testing.T) {
	const format = "svm_type epsilon_svr\nkernel_type %s\nnr_class 2\ntotal_sv 1\nrho 0\nSV\n3 %s\n"
	for text, warnings := range map[string]int{
		fmt.Sprintf(format, "precomputed", "0:2"): 0,
		fmt.Sprintf(format, "linear", "0:0 2:1"):  1,
	} {
		imported := testkit.Must(loadText(text))
		for _, m := range []*model.Model{imported, reloaded(imported)} {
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
	tied := testkit.Must(model.LoadFile("../testdata/libsvm/tie.model"))
	if got := predict(t, tied, read("1 1:1\n"))[0].Label; got != "7" {
		t.Errorf("the tie goes to %s", got)
	}
}

func TestALIBSVMModelNeedsNoLastLineFeed(t *testing.T) {
	const header = "svm_type nu_svr\nkernel_type rbf\ngamma 0.5\nnr_class 2\nrho -1\n"
	m := testkit.Must(loadText(header + "total_sv 2\nSV\n1 1:0.25 2:0.5\n-1 1:0.75 2:1"))
	testkit.Near(t, "prediction", predict(t, m, read("1 1:0.25 2:0.5\n"))[0].Value, 1.221199, 1e-6)
	for _, end := range []string{"\n", " \n"} {
		trimmed := testkit.Must(loadText(strings.TrimSuffix(threeClasses, end)))
		if got := textOf(trimmed.WriteLIBSVM); got != threeClasses {
			t.Errorf("got %s", got)
		}
	}

	_, err := loadText(header + "total_sv 3\nSV\n1 1:0.25 2:0.5\n1 1:1 2:2\n-2 1:0.75")
	testkit.WantError(t, err, "line 10", "cut short", "shorter than all the others")
}

func TestDamagedLIBSVMModels(t *testing.T) {
	for end := range strings.Index(threeClasses, "-0.5 -4") + len("-0.5 -4") {
		if _, err := loadText(threeClasses[:end]); err == nil {
			t.Fatalf("the first %d bytes pass for a model", end)
		}
	}
	for _, c := range []struct {
		old, replacement string
		line             int
		cause            string
	}{
		{"c_svc", "d_svc", 1, `unknown svm_type "d_svc"`},
		{"c_svc", "nu_svr", 6, "nu_svr needs nr_class 2"},
		{"polynomial", "chi2", 2, `unknown kernel_type "chi2"`},
		{"polynomial", "precomputed", 14, "a support vector of a precomputed kernel is 0:serial"},
		{"gamma 0.5\n", "", 12, "the header has no gamma"},
		{"gamma 0.5", "gamma nan", 4, "finite number"},
		{"gamma 0.5", "gamma 0", 2, "positive"},
		{"degree", "gamma", 4, `the key "gamma" is unknown or given twice`},
		{"nr_class 3", "nr_class 2000000000", 9, "label has 3 values"},
		{"rho 0.25", "rho", 8, "rho has 2 values, where 3 are needed"},
		{"label 7", "label 5", 0, "all different"},
		{"label 7", "label 7.5", 9, `"7.5" is not a whole number`},
		{"probB 0.5 0 0.25\n", "", 12, "the header has no probB"},
		{"nr_sv 2", "nr_sv 3", 12, "nr_sv does not add up"},
		{"-3 4 ", "-3", 16, "a support vector needs 2 coefficients"},
		{"-3 4 ", "-3 1:4", 16, `"1:4" is not a finite number`},
		{"-3 4 ", "-3 4 5", 16, `"5" is not index:value`},
		{"-3 4 ", "-3 4 2:1 2:1", 16, `"2" is not a whole number from 3`},
		{"-3 4 ", "-3 4 4294967297:1", 16, "is not a whole number"},
		{"-3 4 ", "-3 4 1:inf", 16, `"inf" is not a finite number`},
		{"-3 4 ", "-3 4\n1 1", 18, "there are more support vectors"},
	} {
		_, err := loadText(strings.Replace(threeClasses, c.old, c.replacement, 1))
		testkit.WantError(t, err, c.cause)
		if e, ok := errors.AsType[*diag.Error](err); !ok || e.Place.Line != c.line {
			t.Errorf("%v: want a typed error on line %d", err, c.line)
		}
	}
	_, err := model.LoadFile("../testdata/libsvm/cut.model")
	testkit.WantError(t, err, "cut.model:11: the model is damaged or cut short: the file ends after 2 of 3")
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
		m, err = withRange(m, ranges)
		if err == nil {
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
		a := rng.NormFloat64()
		b := rng.NormFloat64()
		c := max(0, rng.NormFloat64())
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

// precomputed returns the rows with their linear kernel against the training rows.
func precomputed(rows, training string) string {
	encoding, _, err := data.FitEncoding(read(training), data.NoScale)
	testkit.Must(0, err)
	features := func(text string) [][]float64 {
		x, _, err := encoding.Apply(read(text))
		return testkit.Rows(testkit.Must(x, err))
	}
	var text strings.Builder
	lines := strings.Split(rows, "\n")
	others := features(training)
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
				classes := svmType < 2
				train := libsvmRows(1, 60, classes, 0)
				test := libsvmRows(2, 40, classes, 0)
				if kernelType == 4 {
					train, test = precomputed(train, train), precomputed(test, train)
				}
				f := newFolder(t)
				f.put("train", train)
				f.put("test", test)
				f.run(fmt.Sprintf("svm-train -q -b 1 -n 0.6 -r 0.25 -s %d -t %d train model", svmType, kernelType))
				f.run("svm-predict test model answers")
				m := testkit.Must(loadText(f.get("model")))
				agree(t, m, read(test), strings.Fields(f.get("answers")), 1e-4)
				want := withoutNu.Replace(f.get("model"))
				if got := textOf(m.WriteLIBSVM); got != want {
					t.Errorf("got\n%s\nwant\n%s", got, want)
				}
			})
		}
	}
}
