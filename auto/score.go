package auto

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kernwright/kernwright/diag"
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
	if p.Settings.Balanced {
		r.Metric = "balanced_accuracy"
		weights = f.balanced(weights)
	}
	r.Score, r.StandardError = meanOfGroups(scores, weights, f.holdout.Sizes)
	if p.Task == model.Regress {
		r.Metric = "rmse"
		r.Score = math.Sqrt(r.Score)
		r.StandardError /= 2 * max(r.Score, math.SmallestNonzeroFloat64)
	} else {
		r.StandardError = max(r.StandardError, leastAccuracyError(len(f.holdout.Sizes)))
	}
	return r, nil
}

// balanced returns the held rows' weights with a sum of 1 in each class, so that their
// mean score is the mean recall. It warns of the classes that have no held row.
func (f *fitter) balanced(weights []float64) []float64 {
	p := f.problem
	classes := seq.Pick(p.Class, f.holdout.Held)
	totals := make([]float64, len(p.Labels))
	for i, class := range classes {
		totals[class] += weights[i]
	}
	shares := make([]float64, len(weights))
	for i, class := range classes {
		shares[i] = weights[i] / totals[class]
	}
	var absent []string
	for class, total := range totals {
		if total == 0 {
			absent = append(absent, p.Labels[class])
		}
	}
	if absent != nil {
		f.notes.Add(diag.Warnf("the balanced accuracy may be too high: it leaves out the classes "+
			"with no held-out row, %d of %d, such as %q", len(absent), len(totals), absent[0]))
	}
	return shares
}

// leastAccuracyError is the standard error of so many trials that all came out alike, by
// Laplace's rule of succession. Their own spread is 0, which would claim a certainty.
func leastAccuracyError(trials int) float64 {
	n := float64(trials + 2)
	return math.Sqrt((1 - 1/n) / (n * n))
}

// meanOfGroups returns a weighted mean, and its standard error where only whole groups are
// independent. That is by the jackknife, which stays wide where one group has most of the weight.
func meanOfGroups(values, weights []float64, sizes []int) (mean, standardError float64) {
	mean = stat.Mean(values, weights)
	var squares float64
	first := 0
	for _, size := range sizes {
		end := first + size
		sum := floats.Dot(values[:first], weights[:first]) + floats.Dot(values[end:], weights[end:])
		others := sum / (floats.Sum(weights[:first]) + floats.Sum(weights[end:]))
		squares += (others - mean) * (others - mean)
		first = end
	}
	groups := float64(len(sizes))
	return mean, math.Sqrt(squares * (groups - 1) / groups)
}
