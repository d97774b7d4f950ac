package problem_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/learn/problem"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

func read(text string, options data.ReadOptions) *data.Dataset {
	return testkit.Must(data.Read(strings.NewReader(text), "test.csv", options))
}

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// The second row has no target, and the fourth no weight.
const withGaps = "x,w,y\n1,1,b\n2,1,\n3,2,a\n4,0,c\n5,3,b\n"

func TestPrepareKeepsTheRowsThatCount(t *testing.T) {
	d := read(withGaps, data.ReadOptions{WeightColumn: "w"})
	p := testkit.Must(problem.Prepare(d, problem.Settings{Scale: data.NoScale}))
	wantEqual(t, "task", p.Task, model.Classify)
	wantEqual(t, "features", testkit.Rows(p.X), [][]float64{{1}, {3}, {5}})
	wantEqual(t, "labels", p.Labels, []string{"b", "a"})
	wantEqual(t, "groups", p.Groups, [][]int{{0, 2}, {1}})
	wantEqual(t, "positive", p.Positive, "a")
	wantEqual(t, "weights", p.RowWeights(), []float64{1, 2, 3})
	wantEqual(t, "origin", p.Origin(2), 4)
	wantEqual(t, "place", p.PlaceOf(2).String(), "test.csv:6")
}

func TestUnlabelledKeepsEveryRow(t *testing.T) {
	d := read(withGaps, data.ReadOptions{WeightColumn: "w"})
	p := testkit.Must(problem.Unlabelled(d, problem.Settings{Scale: data.NoScale}))
	wantEqual(t, "features", testkit.Rows(p.X), [][]float64{{1}, {2}, {3}, {4}, {5}})
	wantEqual(t, "groups", p.Groups, [][]int{{0, 1, 2, 3, 4}})
}

// The classes' weights are 4 and 2, so balancing them takes factors of 3/4 and 3/2.
func TestBalancedWeightsComeBeforeTheCallersFactors(t *testing.T) {
	d := read(withGaps, data.ReadOptions{WeightColumn: "w"})
	p := testkit.Must(problem.Prepare(d, problem.Settings{Balanced: true, ClassWeights: map[string]float64{"a": 10}}))
	wantEqual(t, "weights", p.RowWeights(), []float64{0.75, 30, 2.25})
}

func TestTheOrderOfClasses(t *testing.T) {
	for text, want := range map[string][]string{
		"x,y\n1,0\n2,1\n":       {"0", "1"},
		"x,y\n1,-1\n2,+1\n":     {"+1", "-1"},
		"x,y\n1,-1\n2,1\n3,2\n": {"-1", "1", "2"},
	} {
		p := testkit.Must(problem.Prepare(read(text, data.ReadOptions{}), problem.Settings{}))
		wantEqual(t, text, p.Labels, want)
	}
	fixed := problem.Settings{Classes: []string{"-1", "0", "1"}}
	p := testkit.Must(problem.Prepare(read("x,y\n1,+1\n2,-1\n", data.ReadOptions{}), fixed))
	wantEqual(t, "fixed classes", p.Class, []int{2, 0})
}

// Any two corners of this simplex differ by 3 in two coordinates.
func TestDefaultRateOnASimplex(t *testing.T) {
	const n = 10
	values := make([]float64, n*n)
	for i := range n {
		values[i*n+i] = 3
	}
	x := testkit.Must(data.NewDense(n, n, values))
	for spec, want := range map[string]float64{
		"gaussian":       2.0 / 18,
		"l1":             1.0 / 6,
		"l2":             1 / math.Sqrt(18),
		"poly":           1.0 / 9,
		"linear":         1,
		"linear,depth=1": 1.0 / 9,
	} {
		testkit.Near(t, spec, problem.DefaultRate(testkit.Kernel(spec), x, 1), want, 5e-4)
	}
}

func TestPoolTakesItsScaleFromTheReference(t *testing.T) {
	noTarget := data.ReadOptions{NoTarget: true}
	sets := []*data.Dataset{read("x\n0\n10\n", noTarget), read("x\n5\n20\n", noTarget)}
	s := problem.Settings{Scale: data.MinMax}

	points := testkit.Must(problem.Pool(sets, 1, s))
	wantEqual(t, "scaled by the first", slices.Concat(testkit.Rows(points.X)...), []float64{-1, 1, 0, 3})
	wantEqual(t, "rate", points.Kernel.Rate(), 2.0/4)
	if !strings.Contains(fmt.Sprint(points.Notes), "the rate applies after that") {
		t.Errorf("the notes are %q", points.Notes)
	}

	points = testkit.Must(problem.Pool(sets, 2, s))
	wantEqual(t, "scaled by both", slices.Concat(testkit.Rows(points.X)...), []float64{-1, 0, -0.5, 1})
}

func TestPoolsRateDoesNotDependOnTheOrderOfRows(t *testing.T) {
	const n = 300
	x := testkit.Matrix(testkit.Rand(1), n, 4, 1)
	rate := func(order []int) float64 {
		sets := []*data.Dataset{data.FromMatrix(x.Select(order))}
		return testkit.Must(problem.Pool(sets, 1, problem.Settings{Scale: data.NoScale})).Kernel.Rate()
	}
	wantEqual(t, "rate", rate(testkit.Rand(2).Perm(n)), rate(seq.Range(0, n)))
}
