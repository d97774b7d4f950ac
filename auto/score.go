package auto

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/kernwright/kernwright/internal/predict"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/model"
)

// score scores the blend's predictions for the held rows, by the model's own rule.
func (f *fitter) score(m *model.Model, b blend) (Result, error) {
	p := f.problem
	held := f.holdout.Held
	voter := predict.NewVoter(predict.Of(m).Rule(), false)
	// Each row scores 1 if its label is right, or else its squared error.
	scores := make([]float64, len(held))
	for i, row := range held {
		prediction, class, err := voter.Decide(f.targets.OutputsAt(b.held, i))
		switch {
		case err != nil:
			return Result{}, err
		case p.Task == model.Regress:
			miss := prediction.Value - p.Y[row]
			scores[i] = miss * miss
		case class == p.Class[row]:
			scores[i] = 1
		}
	}

	r := Result{Metric: "accuracy", ScoredRows: len(held)}
	weights := seq.Pick(p.OwnWeights(), held)
	scoredShare := 1.0
	if p.Settings.Balanced && p.Task != model.Regress {
		r.Metric = "balanced_accuracy"
		weights, scoredShare = f.balanced(weights)
	}
	groups := meansOfGroups(scores, weights, f.holdout.Sizes)
	r.Score = scoredShare * stat.Mean(scores, weights)
	r.StandardError = groups.standardError()
	if p.Task == model.Regress {
		r.Metric = "rmse"
		r.StandardError = math.Sqrt(r.Score+r.StandardError) - math.Sqrt(r.Score)
		r.Score = math.Sqrt(r.Score)
	} else {
		r.StandardError = max(r.StandardError, leastAccuracyError(groups.effectiveSize()))
	}
	return r, nil
}

// balanced returns the held rows' weights with a sum of 1 in each class, so that their mean score is
// the mean recall, and the share of the classes that have such rows. Any other could not be held
// out without leaving the fit ignorant of it, so its recall is 0.
func (f *fitter) balanced(weights []float64) (shares []float64, scoredShare float64) {
	p := f.problem
	classes := seq.Pick(p.Class, f.holdout.Held)
	totals := make([]float64, len(p.Labels))
	for i, class := range classes {
		totals[class] += weights[i]
	}
	for i, class := range classes {
		shares = append(shares, max(weights[i]/totals[class], math.SmallestNonzeroFloat64))
	}
	var scored, present float64
	for class, total := range totals {
		if total > 0 {
			scored++
		}
		if len(p.Groups[class]) > 0 {
			present++
		}
	}
	return shares, scored / present
}

// leastAccuracyError is the standard error of so many trials that all came out alike, by
// Laplace's rule of succession. Their own spread is 0, which would claim a certainty.
func leastAccuracyError(trials float64) float64 {
	n := trials + 2
	return math.Sqrt((1 - 1/n) / (n * n))
}
