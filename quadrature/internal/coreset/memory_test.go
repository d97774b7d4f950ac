package coreset

import (
	"reflect"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
)

func TestMemoryChangesNoResult(t *testing.T) {
	const tooLittle, little = 20 << 20, 30 << 20
	rng := testkit.Rand(1)
	a, b := datasetOf(normalRows(rng, 1500, 4)), datasetOf(normalRows(rng, 300, 4))

	_, err := Thin(t.Context(), a, ThinSettings{Points: 60, Memory: tooLittle})
	testkit.WantError(t, err, "the limit is 20 MiB", "Memory")
	free := testkit.Must(Thin(t.Context(), a, ThinSettings{Points: 60}))
	capped := testkit.Must(Thin(t.Context(), a, ThinSettings{Points: 60, Memory: little}))
	if !reflect.DeepEqual(free.Rows, capped.Rows) || !reflect.DeepEqual(free.Weights, capped.Weights) {
		t.Error("a cap on memory changed the coreset")
	}

	_, err = Compare(t.Context(), a, b, CompareSettings{Memory: tooLittle})
	testkit.WantError(t, err, "the limit is 20 MiB", "Memory")
	pValue := func(memory int64) float64 {
		return testkit.Must(Compare(t.Context(), a, b, CompareSettings{Permutations: 199, Memory: memory})).PValue
	}
	testkit.Near(t, "the p-value under a cap", pValue(little), pValue(0), 0)
}
