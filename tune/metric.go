package tune

import (
	"math"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/enum"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/internal/score"
	"github.com/kernwright/kernwright/metric"
	"github.com/kernwright/kernwright/model"
)

// A Metric is a score that a search goes by. Each is as in [model.Evaluation].
type Metric int

// The metrics. AutoMetric is RMSE or Accuracy, or BalancedAccuracy if one class
// has three times the weight of another, and for novelty detection. Such classes
// are then balanced in the costs too, unless the settings say how to weight them.
const (
	AutoMetric Metric = iota
	Accuracy
	BalancedAccuracy
	F1
	AUC
	RMSE
	MAE
)

var metricNames = enum.Names[Metric]{"auto", "accuracy", "balanced_accuracy", "f1", "auc", "rmse", "mae"}

// String returns auto, accuracy, balanced_accuracy, f1, auc, rmse or mae.
func (m Metric) String() string { return metricNames.Of(m) }

// MarshalText implements [encoding.TextMarshaler].
func (m Metric) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler]. It takes balanced-accuracy too.
func (m *Metric) UnmarshalText(text []byte) error {
	if s := string(text); s == "balanced-accuracy" || s == "balanced" {
		text = []byte(BalancedAccuracy.String())
	}
	return metricNames.Read(m, text, "metric")
}

// LowerIsBetter reports whether m is an error, and so scores a regression.
func (m Metric) LowerIsBetter() bool { return m == RMSE || m == MAE }

// loss is lower for a better score.
func (m Metric) loss(value float64) float64 {
	if m.LowerIsBetter() {
		return value
	}
	return -value
}

// score scores a prediction for each of the targets' rows.
func (m Metric) score(targets score.Targets, predictions []model.Prediction) (outcome, error) {
	scores, err := targets.Score(predictions)
	if err != nil {
		return outcome{}, err
	}
	var value float64
	o := outcome{Score: &value}
	switch m {
	case RMSE:
		value = scores.Regression.RMSE
	case MAE:
		value = scores.Regression.MAE
	case BalancedAccuracy:
		value = scores.Classification.BalancedAccuracy
		o.Recalls = recallsOf(scores.Classification)
	case F1:
		value = scores.F1
	case AUC:
		if scores.AUC == nil {
			return outcome{}, diag.Errorf("AUC needs rows of two classes to score on").
				Advise("choose another %v", diag.Metric)
		}
		value = *scores.AUC
	default:
		value = scores.Classification.Accuracy
	}
	if !number.Finite(value) {
		return outcome{}, diag.Errorf("the predictions overflow").
			Advise("scale the features").
			Advise("lower the %v", diag.Rate)
	}
	return o, nil
}

// recallsOf returns the recall of each class that has rows.
func recallsOf(c *metric.Classification) map[int]float64 {
	recalls := map[int]float64{}
	for i, class := range c.Classes {
		if class.Rows > 0 {
			recalls[i] = class.Recall
		}
	}
	return recalls
}

// chooseMetric takes the user's metric, which must suit the task, or else the task's default.
func (s *search) chooseMetric() error {
	task := s.problem.Task
	s.metric = s.settings.Metric
	switch {
	case s.metric != AutoMetric:
		if s.metric.LowerIsBetter() != (task == model.Regress) {
			return diag.Errorf("%v does not suit the task, which is to %v", diag.Metric.To(s.metric.String()), task).
				At(s.problem.Place()).
				Advise("choose another").
				Advise("pass %v", diag.Task)
		}
	case task == model.Regress:
		s.metric = RMSE
	case task == model.Novelty:
		s.metric = BalancedAccuracy
	case s.problem.Skewed():
		s.metric = BalancedAccuracy
		s.notes.Add(diag.Notef("chose balanced accuracy, since the classes are skewed").
			Advise("%v overrides", diag.Metric))
	default:
		s.metric = Accuracy
	}
	s.balanceClasses()
	return nil
}

// balanceClasses gives skewed classes equal costs where the metric gives them equal
// weight. A user who has named the metric and a cost, a nu or a rate gets just those.
func (s *search) balanceClasses() {
	given := &s.settings.SVM
	hasWeights := given.Balanced || given.NoClassWeights || len(given.ClassWeights) > 0
	hasCells := given.Cost != 0 || given.Nu != 0 || given.Kernel.Rate() != 0 || s.settings.hasRange()
	explicit := hasWeights || hasCells && s.settings.Metric != AutoMetric
	if explicit || s.metric != BalancedAccuracy || !s.problem.Skewed() {
		return
	}
	given.Balanced = true
	s.problem = s.problem.WithBalance()
	s.notes.Add(diag.Notef("chose balanced class weights, to suit the metric").
		Advise("%v overrides", diag.NoClassWeights))
}

// meanAndStd divides by the count, as scikit-learn's searches do.
func meanAndStd(scores []float64) (mean, std float64) {
	n := float64(len(scores))
	for _, x := range scores {
		mean += x
	}
	mean /= n
	for _, x := range scores {
		std = math.Hypot(std, x-mean)
	}
	return mean, std / math.Sqrt(n)
}
