package model_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

func withRange(m *model.Model, text string) (*model.Model, error) {
	return m.WithRange(strings.NewReader(text))
}

func TestRangeFoldsIntoTheModel(t *testing.T) {
	const svr = "svm_type epsilon_svr\nkernel_type linear\nnr_class 2\ntotal_sv 1\nrho -0.5\nSV\n2 1:1 3:10\n"
	m := testkit.Must(withRange(testkit.Must(loadText(svr)), "y\n0 1\n100 110\nx\n-1 1\n0 0 1\n1 0 4\n3 10 20\n"))
	m = reloaded(m)
	// The scaled rows are 1:0.5 3:-3 and 1:-1 3:1.
	for i, p := range predict(t, m, read("0 1:3 2:9 7:1\n0 3:20\n")) {
		testkit.Near(t, "prediction", p.Value, []float64{-485, 285}[i], 1e-9)
	}
	_, err := withRange(m, "x\n0 1\n1 0 1\n")
	testkit.WantError(t, err, "scales its features already")
	_, err = withRange(testkit.Must(loadText(svr)), "x\n0 1\n1 0 1\n")
	testkit.WantError(t, err, "uses feature 3, which the range file drops")
	_, err = withRange(trained(t, read(drinks), "gaussian"), "x\n0 1\n1 0 1\n")
	testkit.WantError(t, err, "LIBSVM's format")
}

func TestRangeRestoresScaledLabels(t *testing.T) {
	m := testkit.Must(withRange(trained(t, read("-1 1:0\n1 1:1\n"), "gaussian"), "y\n-1 1\n2 4\nx\n0 1\n1 10 20\n"))
	p := predict(t, m, read("0 1:10\n0 1:20\n"))
	if p[0].Label != "2" || p[1].Label != "4" || m.Parts().Positive != "4" {
		t.Errorf("got %v, with %q positive", p, m.Parts().Positive)
	}
}

func TestRangeOfRealLIBSVM(t *testing.T) {
	for svmType, labelScaling := range map[int]string{0: "", 3: "-y 0 1"} {
		f := newFolder(t)
		// Training never saw the features that are added to the test rows.
		test := strings.ReplaceAll(libsvmRows(4, 50, svmType == 0, 1e9), "3:1", "3:8 4:2")
		f.put("train", libsvmRows(3, 80, svmType == 0, 1e9))
		f.put("test", strings.ReplaceAll(test, "\n", " 9:1\n"))
		f.put("scaled", f.run("svm-scale -l -0.5 -u 2 -s range "+labelScaling+" train"))
		f.run(fmt.Sprintf("svm-train -q -c 10 -s %d scaled model", svmType))
		f.put("scaled", f.run("svm-scale -r range test"))
		f.run("svm-predict scaled model answers")

		answers := strings.Fields(f.get("answers"))
		if svmType == 3 {
			var low, high float64
			testkit.Must(fmt.Sscanf(f.get("range"), "y\n0 1\n%g %g", &low, &high))
			for i, z := range answers {
				answers[i] = fmt.Sprint(low + (high-low)*parseFloat(z))
			}
		}
		m := testkit.Must(withRange(testkit.Must(loadText(f.get("model"))), f.get("range")))
		agree(t, m, read(f.get("test")), answers, 1e-3) // svm-scale writes six digits
	}
}
