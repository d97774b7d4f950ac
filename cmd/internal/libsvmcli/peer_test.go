package libsvmcli

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
)

func theirs(t *testing.T, program string, args ...string) string {
	t.Helper()
	return string(testkit.RunPeer(t, "", program, args...))
}

// sample writes training and test files of a noisy wave, cut into three classes
// for a classifier. The last feature is in the test rows alone.
func sample(t *testing.T, form int, precomputed bool) (train, test string) {
	t.Helper()
	const rows, trainRows, columns = 200, 150, 8
	rng := testkit.Rand(3)
	matrix := testkit.Matrix(rng, rows, columns, 0.8)
	x := testkit.Rows(matrix)
	y := testkit.Wave(rng, matrix, 0.3)
	gram := testkit.Gram(testkit.Kernel("l1,rate=0.4"), matrix)
	var files [2][]byte
	for i, row := range x {
		// A trend, and rows off the origin, give even a linear kernel something to find.
		y[i] = y[i]/2 + 2*(row[1]-row[2])
		row[0]++
		if form < oneClass {
			y[i] = []float64{7, -1, 3}[int(min(max(1.5+1.2*y[i], 0), 2))]
		} else if form == oneClass {
			y[i] = math.Copysign(1, y[i])
		}
		text := fmt.Appendf(nil, "%.6g", y[i])
		if precomputed {
			text = fmt.Appendf(text, " 0:%d", i+1)
			row = gram[i][:trainRows]
		} else if i >= trainRows {
			row = append(row, 0.25)
		}
		for j, v := range row {
			if v != 0 {
				text = fmt.Appendf(text, " %d:%.7g", j+1, v)
			}
		}
		files[i/trainRows] = append(append(files[i/trainRows], text...), '\n')
	}
	return writeFile(t, files[0]), writeFile(t, files[1])
}

// predictBoth checks that the two svm-predicts agree on a model, and returns the answers.
func predictBoth(t *testing.T, test, model string, flags ...string) (printed, answers string) {
	t.Helper()
	printed = ours(t, "svm-predict", append(flags, test, model, model+".ours")...)
	want := theirs(t, "svm-predict", append(flags, test, model, model+".theirs")...)
	sameText(t, "svm-predict's lines", printed, want, 1e-5)
	sameText(t, "svm-predict's answers", contents(model+".ours"), contents(model+".theirs"), 3e-5)
	return printed, contents(model + ".ours")
}

// agree trains on both sides, and has each read the other's model.
func agree(t *testing.T, train, test string, flags []string, predictFlags ...string) {
	t.Helper()
	folder := t.TempDir()
	a, b := filepath.Join(folder, "a"), filepath.Join(folder, "b")
	got := ours(t, "svm-train", append(flags, train, a)...)
	want := theirs(t, "svm-train", append(flags, train, b)...)
	sameText(t, "svm-train's lines", withoutSteps(got), withoutSteps(want), 1e-4)
	header := func(model string) string { return strings.Split(contents(model), "\nSV\n")[0] }
	sameText(t, "the model's header", header(a), header(b), 1e-3)

	gotLines, gotAnswers := predictBoth(t, test, a, predictFlags...)
	wantLines, wantAnswers := predictBoth(t, test, b, predictFlags...)
	sameText(t, "the two models' scores", gotLines, wantLines, 1e-4)
	sameText(t, "the two models' answers", gotAnswers, wantAnswers, 1e-3)
}

// The tolerance is tight and the settings mild, so that there is one optimum and both find it.
var kernelFlags = []string{"-t 0", "-t 1 -d 2 -r 1 -g 0.7", "-t 2", "-t 3 -g 0.05 -r -0.5", "-t 4"}

func TestFormulationsAndKernelsBesideLIBSVM(t *testing.T) {
	for form, settings := range []string{"-c 2 -w7 1.5", "-n 0.6", "-n 0.3", "-c 2 -p 0.2", "-c 2 -n 0.4"} {
		for base, kernel := range kernelFlags {
			flags := strings.Fields(fmt.Sprint("-s ", form, " -e 1e-7 ", settings, " ", kernel))
			t.Run(fmt.Sprint(form, base), func(t *testing.T) {
				train, test := sample(t, form, base == precomputedKernel)
				agree(t, train, test, flags)
				flags = append(flags, "-v", "4", train)
				got, want := ours(t, "svm-train", flags...), theirs(t, "svm-train", flags...)
				sameText(t, "cross-validation", withoutSteps(got), withoutSteps(want), 1e-4)
			})
		}
	}
}

func TestProbabilitiesBesideLIBSVM(t *testing.T) {
	for _, form := range []int{cSVC, nuSVC, epsilonSVR, nuSVR} {
		t.Run(fmt.Sprint(form), func(t *testing.T) {
			train, test := sample(t, form, false)
			flags := strings.Fields(fmt.Sprint("-b 1 -e 1e-7 -g 0.5 -n 0.45 -s ", form))
			agree(t, train, test, flags, "-b", "1")
			flags = append(flags, "-q", "-v", "3", train)
			sameText(t, "cross-validation", ours(t, "svm-train", flags...), theirs(t, "svm-train", flags...), 1e-5)
		})
	}
}

func TestLeaveOneOutBesideLIBSVM(t *testing.T) {
	train, _ := sample(t, cSVC, false)
	flags := []string{"-q", "-v", "999", train}
	sameText(t, "cross-validation", ours(t, "svm-train", flags...), theirs(t, "svm-train", flags...), 0)
}

// The support vectors on the boundary fall to either side by rounding, which moves the marks a little.
func TestOneClassProbabilitiesBesideLIBSVM(t *testing.T) {
	train, test := sample(t, oneClass, false)
	var marks [2]string
	for side, run := range []func(*testing.T, string, ...string) string{ours, theirs} {
		model := filepath.Join(t.TempDir(), "model")
		run(t, "svm-train", "-s", "2", "-b", "1", "-e", "1e-7", train, model)
		predictBoth(t, test, model, "-b", "1")
		predictBoth(t, test, model)
		marks[side], _, _ = strings.Cut(contents(model), "\nSV\n")
	}
	sameText(t, "the model's header", marks[0], marks[1], 0.03)
}

func TestLIBSVMRefusesALayeredModel(t *testing.T) {
	train, test := sample(t, cSVC, false)
	model := filepath.Join(t.TempDir(), "model")
	ours(t, "svm-train", "--depth", "2", train, model)
	for _, args := range [][]string{
		{"svm-predict", test, model, os.DevNull},
		{"svm-train", "--depth", "2", train, os.DevNull},
	} {
		output, err := exec.CommandContext(t.Context(), testkit.Peer(t, args[0]), args[1:]...).CombinedOutput()
		if fmt.Sprint(err) != "exit status 1" {
			t.Errorf("%s ends with %v: %s", args[0], err, output)
		}
	}
}

// sparseFile writes rows with one entry in so many, of zeros, small integers and numbers of every size.
func sparseFile(t *testing.T, rng *rand.Rand, columns, oneIn int) string {
	t.Helper()
	var text []byte
	for range 30 {
		text = fmt.Appendf(text, "%.5g 2:3", rng.NormFloat64()) // a constant feature
		for j := 3; j < columns; j++ {
			if rng.IntN(oneIn) == 0 {
				kinds := []float64{0, float64(rng.IntN(3)), rng.NormFloat64() * math.Pow(10, float64(j-20))}
				text = fmt.Appendf(text, " %d:%v", j, kinds[max(j%3, rng.IntN(2))])
			}
		}
		text = append(text, '\n')
	}
	return writeFile(t, text)
}

func TestScaleBesideLIBSVM(t *testing.T) {
	for seed := range 12 {
		rng := testkit.Rand(uint64(seed))
		train := sparseFile(t, rng, 40, 1+seed)
		test := sparseFile(t, rng, 41, 1+seed)
		flags := strings.Fields([]string{"", "-l 0", "-l 0.1 -u 1e7 -y -1 3"}[seed%3])
		a, b := train+".ours", train+".theirs"
		got := ours(t, "svm-scale", append(flags, "-s", a, train)...)
		want := theirs(t, "svm-scale", append(flags, "-s", b, train)...)
		if got != want || contents(a) != contents(b) {
			t.Fatalf("seed %d: got\n%s%s\nwant\n%s%s", seed, contents(a), got, contents(b), want)
		}
		flags = []string{"-u", "5", "-y", "0", "1", "-r"}
		got = ours(t, "svm-scale", append(flags, b, test)...)
		want = theirs(t, "svm-scale", append(flags, a, test)...)
		if got != want {
			t.Fatalf("seed %d, restored: got\n%s\nwant\n%s", seed, got, want)
		}
	}
}

func TestLIBSVMsGridScript(t *testing.T) {
	script := os.Getenv("KERNWRIGHT_SVM_GRID")
	if script == "" {
		t.Skip("KERNWRIGHT_SVM_GRID is not set")
	}
	train, _ := sample(t, cSVC, false)
	best := func(svmTrain string) []float64 {
		printed := theirs(t, "python", script, "-log2c", "-1,7,4", "-log2g", "1,-5,-3",
			"-gnuplot", "null", "-out", "null", "-svmtrain", svmTrain, train)
		lines := strings.Split(strings.TrimSpace(printed), "\n")
		cell, _ := numbers(lines[len(lines)-1])
		if len(lines) != 10 || len(cell) != 3 {
			t.Fatalf("the script printed %s", printed)
		}
		return cell
	}
	// TestMain has put our programs first on the path.
	got, want := best(testkit.Must(exec.LookPath("svm-train"))), best(testkit.Peer(t, "svm-train"))
	cost, gamma := fmt.Sprint(got[0]), fmt.Sprint(got[1])
	rescored, _ := numbers(theirs(t, "svm-train", "-q", "-v", "5", "-c", cost, "-g", gamma, train))
	if got[2] != want[2] || rescored[0] != want[2] {
		t.Errorf("it picks %v, which LIBSVM scores %v; with LIBSVM it picks %v", got, rescored, want)
	}
}

// At a small cost every support vector may be at its bound, and rho is then the middle
// of an interval. Costs such as 0.1 do not add up exactly, which must not move it to an end.
func TestRhoWithoutFreeVectorsBesideLIBSVM(t *testing.T) {
	for form, settings := range map[int]string{cSVC: "-c 0.1 -w7 0.3", epsilonSVR: "-c 0.003"} {
		train, _ := sample(t, form, false)
		flags := append(strings.Fields(fmt.Sprint("-s ", form, " -e 1e-7 -v 10 ", settings)), train)
		got, want := ours(t, "svm-train", flags...), theirs(t, "svm-train", flags...)
		sameText(t, "cross-validation", withoutSteps(got), withoutSteps(want), 1e-4)
	}
}
