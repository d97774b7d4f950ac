package tune

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/enum"
	"github.com/kernwright/kernwright/model"
)

// A Metric is a score that a search goes by. Each is as in [model.Evaluation].
type Metric int

// The metrics. AutoMetric is RMSE or Accuracy, or BalancedAccuracy if one class
// has three times the rows of another, and for novelty detection.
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
func (m Metric) loss(score float64) float64 {
	if m.LowerIsBetter() {
		return score
	}
	return -score
}

func (m Metric) of(e *model.Evaluation) (score float64, err error) {
	switch m {
	case RMSE:
		score = e.Regression.RMSE
	case MAE:
		score = e.Regression.MAE
	case BalancedAccuracy:
		score = e.Classification.BalancedAccuracy
	case F1:
		score = e.F1
	case AUC:
		if e.AUC == nil {
			return 0, errors.New("AUC needs rows of two classes to score on; choose another --metric")
		}
		score = *e.AUC
	default:
		score = e.Classification.Accuracy
	}
	if math.IsNaN(score) || math.IsInf(score, 0) {
		return 0, errors.New("the predictions overflow; scale the features, or lower the rate")
	}
	return score, nil
}

// chooseMetric settles the metric, which must suit the task.
func (s *search) chooseMetric() error {
	const skew = 3
	p := s.problem
	regression := p.Task == model.Regress
	switch counts := s.truth.counts(); {
	case s.Metric != AutoMetric && s.Metric.LowerIsBetter() != regression:
		return fmt.Errorf("%s: --metric %v does not suit the task, which is to %v; choose another, or pass --task", p.Data.Name(), s.Metric, p.Task)
	case s.Metric != AutoMetric:
	case regression:
		s.Metric = RMSE
	case p.Task == model.Novelty:
		s.Metric = BalancedAccuracy
	case slices.Max(counts) >= skew*slices.Min(counts):
		s.Metric = BalancedAccuracy
		s.note("chose balanced accuracy, since the classes are skewed, from %d rows to %d; --metric overrides", slices.Min(counts), slices.Max(counts))
	default:
		s.Metric = Accuracy
	}
	return nil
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
