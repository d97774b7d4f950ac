package libsvmcli

import (
	"github.com/kernwright/kernwright/internal/learn/fit"
	"github.com/kernwright/kernwright/model"
)

// laplaceLines come before the width of a regression's errors.
const laplaceLines = "Prob. model for test data: target value = predicted value + z,\n" +
	"z: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma="

// A printer prints the lines of each dual of a solution, in the order in which LIBSVM solves them.
type printer struct {
	*trainer
	solution      *fit.Solution
	next          int // output
	first, second int // its classes
}

// printNext prints the next output, with those of any inner folds that calibrated it.
func (p *printer) printNext(inner []fit.Output) {
	output := p.solution.Output(p.next)
	p.next++
	if p.problem.Task != model.Classify {
		for _, o := range append([]fit.Output{output}, inner...) {
			p.printOutput(o, p.flags.svmType == epsilonSVR)
		}
		return
	}

	weight := func(class int) float64 { return p.flags.weight(int(labelValue(p.problem.Labels[class]))) }
	withNu := p.flags.svmType == cSVC && weight(p.first) == weight(p.second)
	for _, o := range inner {
		if !o.Trivial {
			p.printOutput(o, withNu)
			p.console.info("Total nSV = %d\n", o.Atoms)
		}
	}
	p.printOutput(output, withNu)
	p.second++
	if p.second == len(p.problem.Labels) {
		p.first++
		p.second = p.first + 1
	}
}

// printRest prints the outputs that are left, and a classifier's total.
func (p *printer) printRest() {
	for p.next < p.solution.Outputs() && !p.console.quiet {
		p.printNext(nil)
	}
	if p.problem.Task == model.Classify {
		p.console.info("Total nSV = %d\n", p.solution.Atoms)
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
