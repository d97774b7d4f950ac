package tune_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/svm"
	"github.com/kernwright/kernwright/tune"
)

// halfSpaces returns two classes on the sides of a plane, with one weight for every row.
func halfSpaces(weight float64) *data.Dataset {
	rng := testkit.Rand(1)
	var text strings.Builder
	text.WriteString("a,b,c,w,y\n")
	for range 100 {
		a, b := rng.NormFloat64(), rng.NormFloat64()
		fmt.Fprintf(&text, "%v,%v,%v,%v,%v\n", a, b, rng.NormFloat64(), weight, a+b > 0)
	}
	return testkit.Must(data.Read(strings.NewReader(text.String()), "test.csv", data.ReadOptions{WeightColumn: "w"}))
}

func TestEveryDepthOfADotProductFindsAPlane(t *testing.T) {
	for _, base := range []string{"linear", "poly"} {
		s := tune.Settings{SVM: svm.Settings{Kernel: testkit.Kernel(base), Cost: 1}, Depths: []int{0, 1, 2, 3, 4}}
		_, r, err := tune.Search(t.Context(), halfSpaces(1), s)
		if err != nil {
			t.Fatal(err)
		}
		for _, cell := range r.ByDepth {
			if cell.Mean < 0.9 {
				t.Errorf("%s: the best of its depth is %+v", base, cell)
			}
		}
	}
}

func TestTheCostsFollowTheScaleOfTheWeights(t *testing.T) {
	const weight = 0x1p-20
	best := func(weight float64) float64 {
		_, r, err := tune.Search(t.Context(), halfSpaces(weight), tune.Settings{Depths: []int{0}, NoRefit: true})
		if err != nil {
			t.Fatal(err)
		}
		return r.Settings.Cost
	}
	testkit.Near(t, "cost", weight*best(weight), best(1), 0)
}
