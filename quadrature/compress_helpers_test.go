package quadrature_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
	"github.com/kernwright/kernwright/svm"
)

// sectors labels points of the plane by their angle, with a wavy and noisy boundary.
// With one class it gives numbers instead.
func sectors(rng *rand.Rand, n, classes int) *data.Dataset {
	x := testkit.Matrix(rng, n, 2, 1)
	if classes == 1 {
		y := testkit.Wave(rng, x, 0.1)
		for i := range y {
			y[i] = 500 + 100*y[i]
		}
		return testkit.Must(data.FromMatrix(x).WithTarget(y))
	}
	labels := make([]string, n)
	for i, row := range testkit.Rows(x) {
		turn := math.Atan2(row[1], row[0])/(2*math.Pi) + 2 + 0.1*math.Hypot(row[0], row[1]) + 0.03*rng.NormFloat64()
		labels[i] = fmt.Sprint("c", int(turn*float64(classes))%classes)
	}
	return testkit.Must(data.FromMatrix(x).WithLabels(labels))
}

// planeRows returns unlabelled rows of two columns.
func planeRows(values []float64) *data.Dataset {
	return data.FromMatrix(testkit.Must(data.NewDense(len(values)/2, 2, values)))
}

// scattered returns normal points of the plane.
func scattered(rng *rand.Rand, n int, width float64) *data.Dataset {
	values := make([]float64, 2*n)
	for i := range values {
		values[i] = width * rng.NormFloat64()
	}
	return planeRows(values)
}

func trained(t *testing.T, d *data.Dataset, s svm.Settings) *model.Model {
	t.Helper()
	m, _, err := svm.Train(t.Context(), d, s)
	return testkit.Must(m, err)
}

func compressed(
	t *testing.T, full *model.Model, d *data.Dataset, s quadrature.Settings,
) (*model.Model, quadrature.Report) {
	t.Helper()
	m, r, err := quadrature.Compress(t.Context(), full, d, s)
	if err != nil {
		t.Fatal(err)
	}
	return m, r
}

// grown returns the model as it comes back from its file.
func grown(t *testing.T, d *data.Dataset, s quadrature.Settings) (*model.Model, quadrature.Report) {
	t.Helper()
	m, r, err := quadrature.Grow(t.Context(), d, s)
	if err != nil {
		t.Fatal(err)
	}
	return testkit.Must(model.Load(fileOf(m))), r
}

func answers(t *testing.T, m *model.Model, d *data.Dataset) []model.Prediction {
	t.Helper()
	p, _, err := m.Predict(t.Context(), d, model.PredictOptions{Decisions: true})
	return testkit.Must(p, err)
}

// apart returns the share of rows with different labels, or the RMS difference of numbers.
func apart(t *testing.T, a, b *model.Model, d *data.Dataset) float64 {
	t.Helper()
	var differ, squares float64
	others := answers(t, b, d)
	for i, p := range answers(t, a, d) {
		gap := p.Value - others[i].Value
		squares += gap * gap
		if p.Label != others[i].Label {
			differ++
		}
	}
	if a.Parts().Task == model.Regress {
		return math.Sqrt(squares / float64(d.Len()))
	}
	return differ / float64(d.Len())
}

func atomsOf(m *model.Model) int {
	n, _ := m.Parts().Expansion.Atoms.Dims()
	return n
}

func fileOf(m *model.Model) []byte {
	var file bytes.Buffer
	testkit.Must(0, m.Write(&file))
	return file.Bytes()
}

func says(r quadrature.Report, part string) bool {
	return strings.Contains(strings.Join(r.Notes.Strings(), "\n"), part)
}

func warns(r quadrature.Report) bool {
	return slices.ContainsFunc(r.Notes, func(n diag.Note) bool { return n.Warning })
}
