package pairs_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/internal/pairs"
	"github.com/kernwright/kernwright/model"
)

func TestThePairsComeInOrder(t *testing.T) {
	const k = 4
	want := [][2]int{{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}}
	var got [][2]int
	for first, second := range pairs.All(k) {
		got = append(got, [2]int{first, second})
	}
	if !slices.Equal(got, want) || pairs.Count(k) != len(want) {
		t.Errorf("got %v, and the count %d", got, pairs.Count(k))
	}
	for i, pair := range want {
		if pairs.Index(pair[0], pair[1], k) != i || pairs.Index(pair[1], pair[0], k) != i {
			t.Errorf("%v is not at %d in both orders", pair, i)
		}
	}
}

func TestDifferencesJoinTheAtoms(t *testing.T) {
	scores := []model.Output{
		{Bias: 1, Atoms: []int32{0, 2}, Weights: []float64{1, 2}, Sines: []float64{10, 20}},
		{Bias: 3, Atoms: []int32{2, 5}, Weights: []float64{7, 4}, Sines: []float64{70, 40}},
		{Bias: 1},
	}
	want := []model.Output{
		{Bias: -2, Atoms: []int32{0, 2, 5}, Weights: []float64{1, -5, -4}, Sines: []float64{10, -50, -40}},
		{Bias: 0, Atoms: []int32{0, 2}, Weights: []float64{1, 2}, Sines: []float64{10, 20}},
		{Bias: 2, Atoms: []int32{2, 5}, Weights: []float64{7, 4}, Sines: []float64{70, 40}},
	}
	if got := pairs.Differences(scores); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
	if got := pairs.Differences(scores[:1]); len(got) != 0 {
		t.Errorf("one class gives %v", got)
	}
}
