package compress

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
)

// A population is rows of which the first ones train a model, and the rest are new.
type population struct {
	x            *data.Matrix
	y            []float64
	train, fresh []int
}

func newPopulation(columns int, cell func(*rand.Rand) float64) population {
	const n = 400
	rng := testkit.Rand(1)
	values := make([]float64, 2*n*columns)
	for i := range values {
		values[i] = cell(rng)
	}
	x := testkit.Must(data.NewDense(2*n, columns, values))
	return population{x: x, y: testkit.Wave(rng, x, 0.1), train: seq.Range(0, n), fresh: seq.Range(n, 2*n)}
}

func (p population) dataset(rows []int) *data.Dataset {
	return testkit.Must(data.FromMatrix(p.x.Select(rows)).WithTarget(seq.Pick(p.y, rows)))
}

func (p population) trainOn(t *testing.T, rows []int) *model.Model {
	t.Helper()
	m, _, err := svm.Train(t.Context(), p.dataset(rows), svm.Settings{Task: model.Regress})
	return testkit.Must(m, err)
}

func (p population) originOf(rows []int, full *model.Model) origin {
	c := &compressor{full: full}
	return originOf(testkit.Must(c.newSample(p.dataset(rows), testkit.Rand(1))), full.Parts())
}

func TestTrainingRowsAreFoundInAnyOrderSubsetOrMixture(t *testing.T) {
	p := newPopulation(3, (*rand.Rand).NormFloat64)
	for _, copies := range []int{1, 4} {
		full := p.trainOn(t, slices.Repeat(p.train, copies))
		for name, c := range map[string]struct {
			rows []int
			want origin
		}{
			"the training file": {rows: p.train, want: trainingRows},
			"shuffled":          {rows: testkit.Rand(2).Perm(len(p.train)), want: trainingRows},
			"a subset":          {rows: p.train[100:130], want: trainingRows},
			"a mixture":         {rows: slices.Concat(p.fresh[:250], p.train[:150]), want: trainingRows},
			"new rows":          {rows: p.fresh, want: newRows},
			"too few to tell":   {rows: p.fresh[:5], want: unknownRows},
		} {
			if got := p.originOf(slices.Repeat(c.rows, copies), full); got != c.want {
				t.Errorf("%s, %d times: the origin is %v, want %v", name, copies, got, c.want)
			}
		}
	}
	if got := p.originOf(p.train[100:], p.trainOn(t, slices.Repeat(p.train, 3))); got != trainingRows {
		t.Errorf("one copy of each of the training rows has the origin %v", got)
	}
	if got := p.originOf(slices.Concat(p.fresh, p.train[:25]), p.trainOn(t, p.train)); got != trainingRows {
		t.Errorf("a few training rows among new ones have the origin %v", got)
	}
}

func TestRowsThatEqualAtomsByChanceAreNotTrainingRows(t *testing.T) {
	for _, levels := range []float64{1, 3, 10, 30, 100} {
		p := newPopulation(2, func(rng *rand.Rand) float64 { return math.Round(levels*rng.NormFloat64()) / levels })
		full := p.trainOn(t, p.train)
		if p.originOf(p.fresh, full) == trainingRows || p.originOf(slices.Repeat(p.fresh, 3), full) == trainingRows {
			t.Errorf("at %v levels to a unit, new rows are taken for training rows", levels)
		}
		if p.originOf(p.train, full) != trainingRows || p.originOf(p.train[200:], full) == newRows {
			t.Errorf("at %v levels to a unit, training rows are not found", levels)
		}
		if levels > 1 && p.originOf(testkit.Rand(2).Perm(len(p.train)), full) != trainingRows {
			t.Errorf("at %v levels to a unit, shuffled training rows are not found", levels)
		}
	}
}

func TestOnlySupportVectorsShowThatRowsAreNew(t *testing.T) {
	p := newPopulation(3, (*rand.Rand).NormFloat64)
	full := p.trainOn(t, p.train)
	small := testkit.Must(Run(t.Context(), full, nil, Settings{Atoms: 3, Confidence: 0.95})).Model
	imported := func(m *model.Model) *model.Model {
		parts := m.Parts()
		parts.Training = model.Training{Method: "import"}
		return testkit.Must(model.New(parts))
	}
	for name, c := range map[string]struct {
		full *model.Model
		rows []int
		want origin
	}{
		"an imported SVM":              {full: imported(full), rows: p.fresh, want: newRows},
		"a subset of its rows":         {full: imported(full), rows: p.train[:40], want: trainingRows},
		"a compressed model":           {full: small, rows: p.train, want: unknownRows},
		"an imported compressed model": {full: imported(small), rows: p.train, want: unknownRows},
	} {
		if got := p.originOf(c.rows, c.full); got != c.want {
			t.Errorf("%s: the origin is %v, want %v", name, got, c.want)
		}
	}
}
