package tune

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/model"
)

// A folder of format 1 holds scores under the first release's defaults. They can be
// compared only with more of their kind, so its search goes on under those defaults.

// followWorkFolder takes the format of the work folder. For format 1, it spells out what
// the settings meant then. Whatever is wrong with the folder is found when it is opened.
func (s *search) followWorkFolder() {
	s.format = workFormat
	if s.settings.Work == "" || s.dataset == nil {
		return
	}
	var had manifest
	text, _ := os.ReadFile(filepath.Join(s.settings.Work, manifestName))
	if json.Unmarshal(text, &had) != nil || had.Format != 1 {
		return
	}
	s.format = 1
	s.recorded = had.Search
	s.dataset = dataops.AsRelease1(s.dataset)

	given := &s.settings.SVM
	if given.Task == model.AutoTask {
		_ = given.Task.UnmarshalText([]byte(had.Search["task"])) // if it is damaged, the descriptions differ
	}
	if s.settings.Metric == AutoMetric {
		_ = s.settings.Metric.UnmarshalText([]byte(had.Search["metric"]))
	}
	if given.Task == model.Novelty && had.Search["nu"] == "" {
		given.Nu = cmp.Or(given.Nu, format1Nu)
	}
	given.NoClassWeights = !given.Balanced && len(given.ClassWeights) == 0
}

const format1Nu = 0.5

// asRecorded gives a description the words that format 1 had for the defaults that are spelled out in it.
func (s *search) asRecorded(description map[string]string) {
	given := s.settings.SVM
	if s.recorded["nu"] == "" && s.problem.Task == model.Novelty && given.Nu == format1Nu {
		description["nu"] = ""
	}
	// The digest of the rows shows whether their features are the same.
	if s.recorded["scale"] == data.AutoScale.String() && given.Scale == data.Standard {
		description["scale"] = s.recorded["scale"]
	}
}

// scoringWeights returns the weights by which d's rows count in a score. In format 1, each counts once.
func (s *search) scoringWeights(d *data.Dataset) []float64 {
	if s.format == 1 {
		return nil
	}
	return d.Weights()
}

func (s *search) refuseLeakedFolder() error {
	return adviseAnotherFolder(diag.Errorf("the folder holds a search whose folds leaked, so its scores flatter: %w",
		s.leak).At(diag.Place{File: s.settings.Work}))
}
