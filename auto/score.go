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
	weights := p.OwnWeights()
	if p.Settings.Balanced {
		r.Metric = "balanced_accuracy"
		weights = p.RowWeights()
	}
	r.Score, r.StandardError = meanOfGroups(scores, seq.Pick(weights, held), f.holdout.Sizes)
	if p.Task == model.Regress {
		r.Metric = "rmse"
		r.Score = math.Sqrt(r.Score)
		r.StandardError /= 2 * max(r.Score, math.SmallestNonzeroFloat64)
	}
	return r, nil
}

// meanOfGroups returns a weighted mean, and its standard error where only whole groups are independent.
func meanOfGroups(values, weights []float64, sizes []int) (mean, standardError float64) {
	mean = stat.Mean(values, weights)
	var squares, total float64
	first := 0
	for _, size := range sizes {
		var excess float64
		for i := first; i < first+size; i++ {
			excess += weights[i] * (values[i] - mean)
			total += weights[i]
		}
		squares += excess * excess
		first += size
	}
	return mean, math.Sqrt(squares) / total
}
