package quadrature_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
	"github.com/kernwright/kernwright/svm"
)

// saddle draws points of a square, with targets from -1 to 1. Wide atoms fit those with weights that cancel.
func saddle(n int) *data.Dataset {
	rng := testkit.Rand(1)
	var values, y []float64
	for range n {
		a, b := 2*rng.Float64()-1, 2*rng.Float64()-1
		values = append(values, a, b)
		y = append(y, (a*a*a+a*b)/2)
	}
	return testkit.Must(planeRows(values).WithTarget(y))
}

// largestOffTheData returns the size of the largest answer to rows with one cell outside the square.
func largestOffTheData(t *testing.T, m *model.Model) (largest float64) {
	t.Helper()
	var values []float64
	for far := 1.5; far < 1e6; far *= 1.3 {
		values = append(values, far, 0.5, -far, 0.5, 0.5, far, 0.5, -far)
	}
	for _, p := range answers(t, m, planeRows(values)) {
		largest = max(largest, math.Abs(p.Value))
	}
	return largest
}

func TestSmallRegressorsStayNearTheTargetsOffTheData(t *testing.T) {
	const near = 1.25
	d := saddle(200)
	models := map[string]*model.Model{}
	for feature := model.Section; feature <= model.Fourier; feature++ {
		models[feature.String()], _ = grown(t, d, quadrature.Settings{Atoms: 10, Feature: &feature})
	}
	models["ukq"], _ = grown(t, d, quadrature.Settings{Atoms: 10, Method: quadrature.UKQ})
	models["compressed SVM"], _ = compressed(t, trained(t, d, svm.Settings{}), d, quadrature.Settings{Atoms: 10})
	models["compressed relu"], _ = compressed(t, models["relu"], d, quadrature.Settings{Atoms: 5})
	for name, m := range models {
		if largest := largestOffTheData(t, m); largest > near {
			t.Errorf("%s: an answer has the size %v", name, largest)
		}
		if m.Parts().Limits == nil {
			continue
		}
		if !bytes.Contains(fileOf(m), []byte(`"format_version": 2`)) {
			t.Errorf("%s: a reader of version 1 would pass over the limits", name)
		}
		if _, err := m.ExportLIBSVM(); err == nil {
			t.Errorf("%s: LIBSVM would pass over the limits", name)
		}
	}
}

func TestLinearModelsExtrapolate(t *testing.T) {
	d, linear := saddle(100), testkit.Kernel("linear")
	byGrowing, _ := grown(t, d, quadrature.Settings{Atoms: 2, Kernel: linear})
	byCompressing, _ := compressed(t, trained(t, d, svm.Settings{Kernel: linear}), d, quadrature.Settings{Atoms: 2})
	a := largestOffTheData(t, byGrowing)
	b := largestOffTheData(t, byCompressing)
	if min(a, b) < 1e4 {
		t.Errorf("the largest answers are %v and %v", a, b)
	}
}
