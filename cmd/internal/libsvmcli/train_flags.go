package libsvmcli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/kernwright/kernwright/diag"
)

const trainUsage = `Usage: svm-train [options] training_set_file [model_file]
options:
-s type      0 C-SVC (default), 1 nu-SVC, 2 one-class, 3 epsilon-SVR, 4 nu-SVR
-t kernel    0 linear, u'v
             1 polynomial, (gamma u'v + coef0)^degree
             2 radial basis function, exp(-gamma |u-v|^2) (default)
             3 sigmoid, tanh(gamma u'v + coef0)
             4 precomputed, with rows of: label 0:serial 1:K 2:K ...
-d degree    of the polynomial (default 3)
-g gamma     (default: 1 over the largest index)
-r coef0     (default 0)
-c cost      C, for types 0, 3 and 4 (default 1)
-n nu        for types 1, 2 and 4 (default 0.5)
-p epsilon   the tube of type 3 (default 0.1)
-m MB        the cache of kernel values (default 100)
-e epsilon   the tolerance at which training ends (default 0.001)
-h 0|1       accepted, and has no effect
-b 0|1       calibrate the model to give probabilities (default 0)
-wLABEL w    multiply C by w for that class, in type 0
-v n         cross-validate on n folds, and write no model
-q           print no progress
Kernwright's own:
--depth n    put n exponential layers, 0 to 4, on the kernel; LIBSVM refuses such a model
--threads n  (default: every core)
`

// The values of -s.
const (
	cSVC = iota
	nuSVC
	oneClass
	epsilonSVR
	nuSVR
)

// The values of -t.
const (
	linearKernel = iota
	polynomialKernel
	radialKernel
	sigmoidKernel
	precomputedKernel
)

// trainFlags has the types of LIBSVM's parameters, so that check can refuse what LIBSVM does.
type trainFlags struct {
	svmType                      int
	cost, nu, epsilon, tolerance float64
	weights                      map[int]float64 // by label

	kernelType, degree, depth int
	gamma, coef0              float64

	shrinking, probability int // 0 or 1
	crossValidate          bool
	folds                  int

	megabytes     float64
	threads       int
	input, output string
}

func parseTrainFlags(c *console, args []string) (*trainFlags, error) {
	f := &trainFlags{
		svmType:    cSVC,
		cost:       1,
		nu:         0.5,
		epsilon:    0.1,
		tolerance:  1e-3,
		weights:    map[int]float64{},
		kernelType: radialKernel,
		degree:     3,
		shrinking:  1,
		megabytes:  100,
	}
	files, err := options{
		"-s":        integerOption(&f.svmType),
		"-t":        integerOption(&f.kernelType),
		"-d":        integerOption(&f.degree),
		"-g":        numberOption(&f.gamma),
		"-r":        numberOption(&f.coef0),
		"-c":        numberOption(&f.cost),
		"-n":        numberOption(&f.nu),
		"-p":        numberOption(&f.epsilon),
		"-m":        numberOption(&f.megabytes),
		"-e":        numberOption(&f.tolerance),
		"-h":        integerOption(&f.shrinking),
		"-b":        integerOption(&f.probability),
		"-w":        {words: 1, set: f.addWeight},
		"-v":        {words: 1, set: f.setFolds},
		"-q":        switchOption(&c.quiet),
		"--depth":   integerOption(&f.depth),
		"--threads": threadsOption(&f.threads),
	}.parse(args)
	switch {
	case err != nil:
		return nil, err
	case f.crossValidate && f.folds < 2:
		return nil, usageError("n-fold cross validation: n must >= 2")
	case len(files) == 0:
		return nil, usageError("")
	case len(files) > 2:
		c.warn(diag.Warnf("%q and what follows it have no effect; options go before the files", files[2]))
	}
	f.input = files[0]
	f.output = filepath.Base(f.input) + ".model"
	if len(files) > 1 {
		f.output = files[1]
	}
	return f, f.check()
}

func (f *trainFlags) setFolds(_ string, words []string) (err error) {
	f.crossValidate = true
	f.folds, err = parseInteger(words[0])
	return err
}

func (f *trainFlags) addWeight(flag string, words []string) error {
	label, err := parseInteger(strings.TrimPrefix(flag, "-w"))
	if err != nil {
		return fmt.Errorf("write the label straight after -w, as in -w-1 3: %w", err)
	}
	weight, err := parseNumber(words[0])
	if err != nil || weight <= 0 {
		return fmt.Errorf("the weight must be a number above 0, not %q", words[0])
	}
	f.weights[label] = weight * f.weight(label)
	return nil
}

func (f *trainFlags) weight(label int) float64 { return cmp.Or(f.weights[label], 1) }

func (f *trainFlags) usesGamma() bool {
	return f.kernelType != linearKernel && f.kernelType != precomputedKernel
}

func (f *trainFlags) usesNu() bool {
	return f.svmType == nuSVC || f.svmType == oneClass || f.svmType == nuSVR
}

func (f *trainFlags) usesCost() bool { return f.svmType != nuSVC && f.svmType != oneClass }

// check has LIBSVM's messages, in its order.
func (f *trainFlags) check() error {
	switch {
	case f.svmType < cSVC || f.svmType > nuSVR:
		return failuref("unknown svm type")
	case f.kernelType < linearKernel || f.kernelType > precomputedKernel:
		return failuref("unknown kernel type")
	case f.usesGamma() && f.gamma < 0:
		return failuref("gamma < 0")
	case f.kernelType == polynomialKernel && f.degree < 0:
		return failuref("degree of polynomial kernel < 0")
	case f.megabytes <= 0:
		return failuref("cache_size <= 0")
	case f.tolerance <= 0:
		return failuref("eps <= 0")
	case f.usesCost() && f.cost <= 0:
		return failuref("C <= 0")
	case f.usesNu() && (f.nu <= 0 || f.nu > 1):
		return failuref("nu <= 0 or nu > 1")
	case f.svmType == epsilonSVR && f.epsilon < 0:
		return failuref("p < 0")
	case f.shrinking != 0 && f.shrinking != 1:
		return failuref("shrinking != 0 and shrinking != 1")
	case f.probability != 0 && f.probability != 1:
		return failuref("probability != 0 and probability != 1")
	}
	return nil
}
