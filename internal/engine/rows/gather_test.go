package rows

import (
	"reflect"
	"testing"

	"github.com/kernwright/kernwright/internal/engine/par"
)

func TestGatherIsSelect(t *testing.T) {
	const n, columns = 5, 300_000 // three rows to a task
	values := make([]float64, n*columns)
	for at := range values {
		values[at] = float64(at)
	}
	m := Dense(n, columns, values)
	for _, chosen := range [][]int{{}, {2}, {4, 0, 4, 1, 3, 2, 0}} {
		if !reflect.DeepEqual(Gather(par.New(3), m, chosen), m.Select(chosen)) {
			t.Errorf("the rows %v differ", chosen)
		}
	}
}
