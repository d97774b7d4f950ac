package cli

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
)

// matrixFiles moves to a new folder with two classes in train and test, as .csv and as LIBSVM's .txt.
func matrixFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	rng := testkit.Rand(1)
	for _, name := range []string{"train", "test"} {
		x := testkit.Matrix(rng, 200, 3, 1)
		y := testkit.Wave(rng, x, 0.3)
		table, sparse := []byte("a,b,c,y\n"), []byte{}
		for i, row := range testkit.Rows(x) {
			label := map[bool]int{false: -1, true: 1}[y[i] > 0]
			table = fmt.Appendf(table, "%v,%v,%v,%d\n", row[0], row[1], 100+10*row[2], label)
			sparse = fmt.Appendf(sparse, "%d 1:%v 2:%v 3:%v\n", label, row[0], row[1], row[2])
		}
		testkit.Must(0, os.WriteFile(name+".csv", table, 0o600))
		testkit.Must(0, os.WriteFile(name+".txt", sparse, 0o600))
	}
}

func writeMatrices(t *testing.T, lines ...string) {
	t.Helper()
	for _, line := range lines {
		var output bytes.Buffer
		if code := Run(t.Context(), strings.Fields("kernel matrix "+line), nil, &output, &output); code != 0 {
			t.Fatalf("%s: exit %d with %s", line, code, &output)
		}
	}
}

func runPeer(t *testing.T, path string, args ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), path, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v with %s", err, output)
	}
	return string(output)
}

// LIBSVM must do on our matrices just what it does with its own Gaussian. At
// the higher rate, some values are subnormal.
func TestMatrixAgainstLIBSVM(t *testing.T) {
	train, predict := testkit.Peer(t, "svm-train"), testkit.Peer(t, "svm-predict")
	matrixFiles(t)
	for _, rate := range []string{"0.5", "128"} {
		spec := "gaussian,rate=" + rate
		writeMatrices(t, spec+" train.txt -o train.libsvm", spec+" train.txt --test test.txt -o test.libsvm")
		ours := runPeer(t, train, "-t", "4", "train.libsvm", "ours") +
			runPeer(t, predict, "test.libsvm", "ours", "ours.out")
		theirs := runPeer(t, train, "-g", rate, "train.txt", "theirs") +
			runPeer(t, predict, "test.txt", "theirs", "theirs.out")
		sameAnswers := bytes.Equal(testkit.Must(os.ReadFile("ours.out")), testkit.Must(os.ReadFile("theirs.out")))
		if ours != theirs || !sameAnswers {
			t.Errorf("at rate %s, on our matrices:\n%s\nwith its own kernel:\n%s", rate, ours, theirs)
		}
	}
}

func TestMatrixAgainstScikitLearn(t *testing.T) {
	python := testkit.Peer(t, "python")
	matrixFiles(t)
	writeMatrices(t,
		"gaussian,rate=0.5 train.csv -o train.npy", "gaussian,rate=0.5 train.csv --test test.csv -o test.npy",
		"l1,rate=0.1,depth=2 train.csv --scale none --raw -o tower.csv")
	t.Log(runPeer(t, python, "-c", `
import numpy as np
from sklearn.metrics.pairwise import laplacian_kernel, rbf_kernel
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

train, test = (np.loadtxt(name, delimiter=",", skiprows=1) for name in ("train.csv", "test.csv"))
scaler = StandardScaler().fit(train[:, :3])
x, z, y = scaler.transform(train[:, :3]), scaler.transform(test[:, :3]), train[:, 3]
gram, cross = np.load("train.npy"), np.load("test.npy")
assert gram.dtype == np.float64 and (gram == gram.T).all()
for got, want in [
    (gram, rbf_kernel(x, gamma=0.5)),
    (cross, rbf_kernel(z, x, gamma=0.5)),
    (np.loadtxt("tower.csv", delimiter=","), np.exp(np.exp(laplacian_kernel(train[:, :3], gamma=0.1)))),
]:
    print("worst relative error", abs(got / want - 1).max())
    np.testing.assert_allclose(got, want, rtol=1e-12)
assert (SVC(kernel="precomputed").fit(gram, y).predict(cross) == SVC(gamma=0.5).fit(x, y).predict(z)).all()
`))
}
