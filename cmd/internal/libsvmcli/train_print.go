package libsvmcli

import (
	"github.com/kernwright/kernwright/internal/learn/fit"
	"github.com/kernwright/kernwright/internal/pairs"
	"github.com/kernwright/kernwright/model"
)

// laplaceLines come before the width of a regression's errors.
const laplaceLines = "Prob. model for test data: target value = predicted value + z,\n" +
	"z: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma="

// printSolution prints the lines of each dual, in the order in which LIBSVM solves them.
func (t *trainer) printSolution(solution *fit.Solution) {
	if t.problem.Task == model.Classify {
		t.printPairs(solution.Outputs)
		t.console.info("Total nSV = %d\n", solution.Atoms)
		return
	}
	withNu := t.flags.svmType == epsilonSVR
	output := solution.Outputs[0]
	t.printOutput(output, withNu)
	for _, inner := range output.Inner {
		t.printOutput(inner, withNu)
	}
}

func (t *trainer) printPairs(outputs []fit.Output) {
	weight := func(class int) float64 { return t.flags.weight(int(labelValue(t.problem.Labels[class]))) }
	pair := 0
	for first, second := range pairs.All(len(t.problem.Labels)) {
		withNu := t.flags.svmType == cSVC && weight(first) == weight(second)
		for _, inner := range outputs[pair].Inner {
			if !inner.Trivial {
				t.printOutput(inner, withNu)
				t.console.info("Total nSV = %d\n", inner.Atoms)
			}
		}
		t.printOutput(outputs[pair], withNu)
		pair++
	}
}

func (t *trainer) printOutput(o fit.Output, withNu bool) {
	if o.Trivial {
		return
	}
	c := t.console
	c.info("*\noptimization finished, #iter = %d\n", o.Steps)
	switch {
	case withNu:
		c.info("nu = %f\n", o.Nu)
	case t.flags.svmType == nuSVC:
		c.info("C = %f\n", o.Cost)
	case t.flags.svmType == nuSVR:
		c.info("epsilon = %f\n", o.Epsilon)
	}
	rho := 0 - o.Bias // -o.Bias would print a bias of 0 as -0
	c.info("obj = %f, rho = %f\n", o.Objective, rho)
	c.info("nSV = %d, nBSV = %d\n", o.Atoms, o.Bounded)
}

func (t *trainer) printValidation(s *score) {
	if t.problem.Task == model.Regress {
		t.console.print("Cross Validation Mean squared error = %s\n", s.meanSquaredError())
		t.console.print("Cross Validation Squared correlation coefficient = %s\n", s.squaredCorrelation())
		return
	}
	t.console.print("Cross Validation Accuracy = %s%%\n", s.percentCorrect())
}
