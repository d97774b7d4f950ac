package tune_test

import (
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
	"github.com/kernwright/kernwright/tune"
)

func TestHeldOutPredictionsFollowTheDecisionRule(t *testing.T) {
	for _, classes := range []int{2, 4} {
		validation := rows(2, 300, 3, 1, classes)
		settings := tune.Settings{
			SVM: svm.Settings{
				Kernel:       testkit.Kernel("gaussian,rate=0.5"),
				Cost:         1,
				ClassWeights: map[string]float64{"a": 4},
				Probability:  true,
			},
			Depths:      []int{0},
			Validation:  validation,
			Predictions: true,
		}
		m, result, err := tune.Search(t.Context(), rows(1, 150, 3, 1, classes), settings)
		if err != nil {
			t.Fatal(err)
		}
		want, _, err := m.Predict(t.Context(), validation, model.PredictOptions{})
		for i, p := range testkit.Must(want, err) {
			if got := result.Predictions[i].Label; got != p.Label {
				t.Fatalf("%d classes, row %d: the search gave %s, and its model gives %s", classes, i, got, p.Label)
			}
		}

		settings.Validation = nil
		_, result, err = tune.Search(t.Context(), validation, settings)
		for i, p := range testkit.Must(result, err).Predictions {
			if p.Probabilities == nil {
				t.Fatalf("%d classes: row %d was held out from a model that only votes", classes, i)
			}
		}
	}
}
