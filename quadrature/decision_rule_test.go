package quadrature_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/quadrature"
	"github.com/kernwright/kernwright/svm"
)

// overlappingRareClasses draws rows of which one in ten has each class but the first.
func overlappingRareClasses(rng *rand.Rand, n, classes int) *data.Dataset {
	var values []float64
	var labels []string
	for i := range n {
		class, reach := i%10, 1.5
		if class == 0 || class >= classes {
			class, reach = 0, 0
		}
		sin, cos := math.Sincos(2 * float64(class))
		values = append(values, rng.NormFloat64()+reach*cos, rng.NormFloat64()+reach*sin)
		labels = append(labels, "c"+strconv.Itoa(class))
	}
	return testkit.Must(planeRows(values).WithLabels(labels))
}

func TestCompressFollowsTheDecisionRule(t *testing.T) {
	for classes, most := range map[int]float64{2: 0.01, 4: 0.03} {
		rng := testkit.Rand(1)
		train, test := overlappingRareClasses(rng, 500, classes), overlappingRareClasses(rng, 1000, classes)
		full := trained(t, train, svm.Settings{Cost: 1, Balanced: true, Probability: true})
		small, _ := compressed(t, full, train, quadrature.Settings{Atoms: 20})
		if share := apart(t, full, small, test); share > most || small.Parts().DecisionRule == nil {
			t.Errorf("%d classes: %v of the labels differ", classes, share)
		}
	}
}
