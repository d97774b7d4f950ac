package libsvmcli

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/learn/fit"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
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

// bases lists the values of -t.
var bases = []kernel.Base{kernel.Linear, kernel.Poly, kernel.Gaussian, kernel.Sigmoid, kernel.Precomputed}

type trainFlags struct {
	form, base, degree, depth       int
	gamma, offset                   float64
	cost, nu, epsilon, tolerance    float64
	megabytes                       float64
	shrinking, probability, threads int
	weights                         map[int]float64
	folds                           int // 0 without -v
	input, output                   string
}

func parseTrainFlags(c *console, args []string) (*trainFlags, error) {
	f := &trainFlags{base: 2, degree: 3, cost: 1, nu: 0.5, epsilon: 0.1, tolerance: 1e-3, megabytes: 100, shrinking: 1, weights: map[int]float64{}}
	validate := false
	files, err := options{
		"-s": integer(&f.form), "-t": integer(&f.base), "-d": integer(&f.degree), "-g": number(&f.gamma), "-r": number(&f.offset),
		"-c": number(&f.cost), "-n": number(&f.nu), "-p": number(&f.epsilon), "-m": number(&f.megabytes), "-e": number(&f.tolerance),
		"-h": integer(&f.shrinking), "-b": integer(&f.probability), "-w": {1, f.addWeight}, "-q": toggle(&c.quiet),
		"-v":      {1, func(flag string, words []string) error { validate = true; return integer(&f.folds).set(flag, words) }},
		"--depth": integer(&f.depth), "--threads": threadCount(&f.threads),
	}.parse(args)
	switch {
	case err != nil:
		return nil, err
	case validate && f.folds < 2:
		return nil, usageError("n-fold cross validation: n must >= 2")
	case len(files) == 0:
		return nil, usageError("")
	case len(files) > 2:
		c.warn(diag.Warnf("%q and what follows it have no effect; options go before the files", files[2]))
	}
	if f.input, f.output = files[0], filepath.Base(files[0])+".model"; len(files) > 1 {
		f.output = files[1]
	}
	return f, f.check()
}

func (f *trainFlags) addWeight(flag string, words []string) error {
	label, err := parseInteger(flag[2:])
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

func (f *trainFlags) usesNu() bool { return f.form == nuSVC || f.form == oneClass || f.form == nuSVR }

func (f *trainFlags) usesCost() bool { return f.form != nuSVC && f.form != oneClass }

// check has LIBSVM's messages, in its order.
func (f *trainFlags) check() error {
	for _, rule := range []struct {
		broken  bool
		message string
	}{
		{f.form < cSVC || f.form > nuSVR, "unknown svm type"},
		{f.base < 0 || f.base >= len(bases), "unknown kernel type"},
		{f.base >= 1 && f.base <= 3 && f.gamma < 0, "gamma < 0"},
		{f.base == 1 && f.degree < 0, "degree of polynomial kernel < 0"},
		{f.megabytes <= 0, "cache_size <= 0"},
		{f.tolerance <= 0, "eps <= 0"},
		{f.usesCost() && f.cost <= 0, "C <= 0"},
		{f.usesNu() && (f.nu <= 0 || f.nu > 1), "nu <= 0 or nu > 1"},
		{f.form == epsilonSVR && f.epsilon < 0, "p < 0"},
		{f.shrinking != 0 && f.shrinking != 1, "shrinking != 0 and shrinking != 1"},
		{f.probability != 0 && f.probability != 1, "probability != 0 and probability != 1"},
	} {
		if rule.broken {
			return failuref("%s", rule.message)
		}
	}
	return nil
}

// kernel returns the kernel, without its rate.
func (f *trainFlags) kernel() (kernel.Kernel, error) {
	spec := fmt.Sprintf("%v,depth=%d", bases[f.base], f.depth)
	switch bases[f.base] {
	case kernel.Poly:
		spec += fmt.Sprintf(",degree=%d,offset=%v", f.degree, f.offset)
	case kernel.Sigmoid:
		spec += fmt.Sprintf(",offset=%v", f.offset)
	}
	return kernel.Parse(spec)
}

// rated gives p's kernel its rate. Under layers the default is LIBSVM's divided by
// their slope, or for a dot product one at which they cannot overflow.
func (f *trainFlags) rated(p *fit.Problem) (kernel.Kernel, error) {
	k := p.Kernel
	switch plain := k.Base() == kernel.Linear || k.Base() == kernel.Precomputed; {
	case f.depth == 0 && plain:
		return k.WithRate(1)
	case f.gamma != 0:
		return k.WithRate(f.gamma)
	case f.depth > 0 && !k.Base().ShiftInvariant():
		return p.Rated(k)
	}
	layout, _ := p.Encoding.Layout()
	return k.WithRate(1 / float64(max(layout.FirstIndex+layout.Width-1, 1)) / k.Slope())
}

// settings returns all but the class weights.
func (f *trainFlags) settings() (s fit.Settings, err error) {
	s.Task = [...]model.Task{model.Classify, model.Classify, model.Novelty, model.Regress, model.Regress}[f.form]
	s.Scale, s.Tolerance = data.NoScale, f.tolerance
	s.Memory = int64(math.Ceil(min(f.megabytes, 1<<30) * (1 << 20)))
	if f.usesNu() {
		s.Nu = f.nu
	}
	if f.usesCost() {
		s.Cost = f.cost
	}
	if f.form == epsilonSVR {
		s.Epsilon = &f.epsilon
	}
	s.Kernel, err = f.kernel()
	return s, err
}
