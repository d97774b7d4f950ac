package data_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
)

// testdata/frames.py saved one frame in three formats. It has labels past 2^53, the
// codes 042 and 42, a class NA, dates, durations, float32 numbers and gaps.
func TestAModelOfOneFrameIsTheSameFromAnyFormat(t *testing.T) {
	formats := []string{"parquet", "csv", "xlsx"}
	for target, classes := range map[string][]string{
		"label":  {"1152921504606846976", "1152921504606846977", "1152921504606846978"},
		"region": {"EU", "NA"},
		"code":   {"007", "042", "42"},
	} {
		options := data.ReadOptions{Target: target}
		if target != "label" {
			options.Categorical = []string{"label"}
		}
		frame := func(format string) *data.Dataset {
			return testkit.Must(data.ReadFile("testdata/frame."+format, options))
		}
		var want []model.Prediction
		for _, trainedOn := range formats {
			m, _, err := svm.Train(t.Context(), frame(trainedOn), svm.Settings{Cost: 100, Tolerance: 1e-8})
			if err != nil {
				t.Fatal(err)
			}
			if labels := slices.Sorted(slices.Values(m.Parts().Labels)); !slices.Equal(labels, classes) {
				t.Errorf("the classes of %s in %s are %q", target, trainedOn, labels)
			}
			for _, format := range formats {
				what := fmt.Sprintf("%s, trained on %s, from %s", target, trainedOn, format)
				got, notes, err := m.Predict(t.Context(), frame(format), model.PredictOptions{Decisions: true})
				if err != nil || len(notes) > 0 {
					t.Fatalf("%s: %v, %v", what, notes, err)
				}
				if want == nil {
					want = got
				}
				wantSamePredictions(t, what, got, want)
			}
		}
	}
}

func wantSamePredictions(t *testing.T, what string, got, want []model.Prediction) {
	t.Helper()
	const tolerance = 1e-5 // pandas writes a float32 to CSV and xlsx with more digits than it has
	for i, p := range want {
		if got[i].Label != p.Label {
			t.Errorf("%s: row %d is %s, want %s", what, i, got[i].Label, p.Label)
		}
		for pair, decision := range p.Decisions {
			testkit.Near(t, what, got[i].Decisions[pair], decision, tolerance)
		}
	}
}
