package fit

import (
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/learn/problem"
	"github.com/kernwright/kernwright/internal/testkit"
)

func TestABudgetRefusesRowsThatCannotFit(t *testing.T) {
	const rows = 2_000_000
	p := &problem.Problem{Data: data.FromMatrix(testkit.Must(data.NewDense(rows, 1, make([]float64, rows))))}
	testkit.WantError(t, Budget{Memory: 200e6}.Check(p), "2000000 rows", "200 MB", "Memory")
	if err := (Budget{Memory: 500e6}).Check(p); err != nil {
		t.Error(err)
	}
}
