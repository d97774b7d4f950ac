package libsvmcli

import (
	"context"
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/learn/fit"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// Train is svm-train.
var Train = Program{trainUsage, train}

// A trainer is one run of svm-train.
type trainer struct {
	*console
	*trainFlags
	y       []float64
	problem *fit.Problem
	session *fit.Session
	random  *generator
}

func train(ctx context.Context, c *console, args []string) error {
	f, err := parseTrainFlags(c, args)
	if err != nil {
		return err
	}
	t := &trainer{console: c, trainFlags: f, random: newGenerator()}
	if err := t.pose(); err != nil {
		return err
	}
	k, err := f.rated(t.problem)
	if err == nil {
		t.session, err = t.problem.Open(k, t.budget())
	}
	if err != nil {
		return failure(err)
	}
	defer t.session.Close()
	if f.folds > 0 {
		return t.crossValidate(ctx)
	}
	return t.trainAndSave(ctx)
}

// pose reads the rows, and makes the problem.
func (t *trainer) pose() error {
	s, err := t.settings()
	if err != nil {
		return failure(err)
	}
	file, err := os.Open(t.input)
	if err != nil {
		return cannot("open input file", t.input, err)
	}
	defer file.Close()
	d, err := data.Read(file, t.input, readOptions(t.threads))
	if err != nil {
		return badInput(t.input, err)
	}
	if t.y, err = labelsOf(d); err != nil {
		return err
	}
	if s.Task == model.Classify {
		if row := slices.IndexFunc(t.y, func(y float64) bool { return !isInteger(y) }); row >= 0 {
			return failuref("%s: the label %v is not a whole number of 32 bits, so it cannot name a class; use -s 3 for regression", d.Place(row), t.y[row])
		}
		s.ClassWeights = t.classWeights()
	}
	encoding, _, err := data.FitEncoding(d, data.NoScale)
	if err != nil {
		return failuref("%s: no row has a feature; a row is a label, and then pairs of index:value", t.input)
	}
	if t.problem, err = fit.Pose(d, s, fit.Given{Encoding: encoding}); err != nil {
		return failure(err)
	}
	t.warn(t.problem.Notes...)
	return nil
}

func (t *trainer) classWeights() map[string]float64 {
	weights := map[string]float64{}
	for _, label := range slices.Sorted(maps.Keys(t.weights)) {
		switch {
		case !slices.Contains(t.y, float64(label)):
			t.warn(diag.Warnf("class label %d specified in weight is not found", label))
		case t.form == cSVC:
			weights[strconv.Itoa(label)] = t.weights[label]
		default:
			t.warn(diag.Warnf("-w has no effect on nu-SVC"))
		}
	}
	return weights
}

// budget gives -m to the kernel values. As in LIBSVM, the solver's arrays and the
// rows come on top, and with the rows their packed copy and half of another.
func (t *trainer) budget() fit.Budget {
	b := fit.Budget{Threads: t.threads, Memory: t.problem.Memory, CacheOnly: true, Once: t.folds == 0 && t.probability == 0}
	for i := range t.y {
		row := t.problem.X.Row(i)
		b.Memory += 6 * int64(len(row.Values)+len(row.Index))
	}
	return b
}

// solve solves a trial, calibrates it if so asked, and prints LIBSVM's lines.
func (t *trainer) solve(ctx context.Context, trial fit.Trial, calibrate bool, outer [][]int) (*fit.Solution, error) {
	s, err := t.session.Solve(ctx, trial)
	if err == nil && calibrate {
		err = t.session.Calibrate(ctx, s, t.random.dealer(t.problem, outer), nil)
	}
	if err != nil {
		return nil, failure(err)
	}
	t.warn(s.Notes...)
	if fits := s.Fits(); t.problem.Task == model.Classify {
		t.printPairs(fits)
		t.info("Total nSV = %d\n", s.Atoms)
	} else {
		for _, f := range append(fits, fits[0].Inner...) {
			t.printFit(f, t.form == epsilonSVR)
		}
	}
	return s, t.stdout.Flush()
}

func (t *trainer) printPairs(fits []fit.Fit) {
	weight := func(label string) float64 { return t.weight(int(answer(model.Prediction{Label: label}))) }
	for i, first := range t.problem.Labels {
		for _, second := range t.problem.Labels[i+1:] {
			withNu := t.form == cSVC && weight(first) == weight(second)
			for _, inner := range fits[0].Inner {
				if t.printFit(inner, withNu); !inner.Trivial {
					t.info("Total nSV = %d\n", inner.Atoms)
				}
			}
			t.printFit(fits[0], withNu)
			fits = fits[1:]
		}
	}
}

func (t *trainer) printFit(f fit.Fit, withNu bool) {
	if f.Trivial {
		return
	}
	t.info("*\noptimization finished, #iter = %d\n", f.Steps)
	switch {
	case withNu:
		t.info("nu = %f\n", f.Nu)
	case t.form == nuSVC:
		t.info("C = %f\n", f.Cost)
	case t.form == nuSVR:
		t.info("epsilon = %f\n", f.Epsilon)
	}
	t.info("obj = %f, rho = %f\nnSV = %d, nBSV = %d\n", f.Objective, 0-f.Bias, f.Atoms, f.Bounded)
}

const laplaceLines = "Prob. model for test data: target value = predicted value + z,\nz: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma="

func (t *trainer) trainAndSave(ctx context.Context) error {
	if err := checkOutput(t.output, t.input); err != nil {
		return cannot("save model to file", t.output, err)
	}
	const fewRows = 500 // which train in about the time that a guard takes
	if len(t.y) <= fewRows {
		return t.solveAndWrite(ctx)
	}
	if err := checkWritable(t.output); err != nil {
		return cannot("save model to file", t.output, err)
	}
	return t.interruptibly(ctx, t.solveAndWrite)
}

func (t *trainer) solveAndWrite(ctx context.Context) error {
	s, err := t.solve(ctx, fit.Trial{}, t.probability == 1, nil)
	if err != nil {
		return err
	}
	t.session.Close() // the atoms take the cache's place
	m, err := s.Model()
	if err != nil {
		return failure(err)
	}
	if p := m.Parts(); p.Task == model.Regress && p.Calibration != nil {
		t.info("%s %s\n", laplaceLines, short(p.Calibration.Laplace))
	}
	if err := t.write(ctx, t.output, m.WriteLIBSVM); err != nil {
		return cannot("save model to file", t.output, err)
	}
	return nil
}

func (t *trainer) crossValidate(ctx context.Context) error {
	if t.folds > len(t.y) {
		t.say("WARNING: # folds (%d) > # data (%d). Will use # folds = # data instead (i.e., leave-one-out cross validation)", t.folds, len(t.y))
		t.folds = len(t.y)
	}
	var (
		pooled    score
		trial     fit.Trial
		folds     = t.random.folds(t.problem, t.folds)
		calibrate = t.probability == 1 && t.problem.Task == model.Classify // only there does it change a prediction
	)
	for _, fold := range folds {
		rows := slices.Sorted(slices.Values(fold))
		trial.Held = make([]bool, len(t.y))
		for _, row := range rows {
			trial.Held[row] = true
		}
		s, err := t.solve(ctx, trial, calibrate, folds)
		if err != nil {
			return err
		}
		predictions, err := s.Held(ctx)
		if err != nil {
			return failure(err)
		}
		for i, p := range predictions {
			pooled.add(answer(p), t.y[rows[i]])
		}
		// A sigmoid has several optima, so a start that has seen a fold could favour it.
		if t.problem.Kernel.Base() != kernel.Sigmoid {
			trial.From = s
		}
	}
	if t.problem.Task == model.Regress {
		t.print("Cross Validation Mean squared error = %s\n", pooled.meanSquaredError())
		t.print("Cross Validation Squared correlation coefficient = %s\n", pooled.squaredCorrelation())
	} else {
		t.print("Cross Validation Accuracy = %s%%\n", pooled.percent())
	}
	return nil
}
