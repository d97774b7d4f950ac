package coreset

import (
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/quadrature/internal/measure"
	"github.com/kernwright/kernwright/quadrature/internal/trial"
)

const numberBytes = 8

// reserveRows returns a budget that holds what any work on the rows of x takes beside them.
func reserveRows(x *data.Matrix, memory int64) (*trial.Budget, error) {
	const (
		copies    = 2   // the distinct rows, and those as the kernel matrix lays them out
		listBytes = 160 // for each row, in the lists that group, weigh and order the rows
	)
	if memory < 0 {
		return nil, diag.Errorf("%v cannot be negative", diag.Memory)
	}
	n, _ := x.Dims()
	budget := trial.NewBudget(memory)
	budget.Hold(copies*float64(rows.Bytes(x)) + listBytes*float64(n))
	return budget, budget.Allow(0, 0)
}

// spareNumbers returns how many numbers each of two stores may keep, which only saves time.
func spareNumbers(budget *trial.Budget) int {
	const shares = 4 // for the stores, and for their earlier contents until those are collected
	return int(min(budget.Spare()/(shares*numberBytes), measure.MaxHeldNumbers))
}
