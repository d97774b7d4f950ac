// Package fit poses support vector machines as duals, solves them over shared
// kernel values, and collects the solutions in one expansion.
package fit

import (
	"context"
	"errors"
	"math"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/gram"
	"github.com/kernwright/kernwright/internal/simd"
	"github.com/kernwright/kernwright/internal/smo"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// A Job is what every formulation needs.
type Job struct {
	Kernel kernel.Kernel // with its rate
	X      *data.Matrix
	// Cost bounds each row's coefficient.
	Cost      []float64
	Tolerance float64

	Threads  int   // 0 for every core
	Memory   int64 // bytes, beside X
	Progress func(done float64)
}

// A Result is the expansion that a job has reached.
type Result struct {
	Expansion model.Expansion
	AtomRows  []int
	Objective float64    // summed over the outputs
	Gap       float64    // the largest
	Spread    float64    // of the outputs on their rows; the largest
	Status    smo.Status // the worst
	Steps     int
	Untouched int // outputs that there was no time to start on
	ISA       string
}

// An OverflowError names a row on which the kernel is too large to train with.
type OverflowError struct{ Row int }

func (OverflowError) Error() string { return "the kernel overflows on this row" }

// A dual is one output's problem, on the rows of one or two groups in order.
type dual struct {
	groups []int
	// pose returns a row's y, and its bounds as multiples of its cost.
	pose    func(row, group int) (y, lower, upper float64)
	epsilon float64
	// idleGap is the gap at zero, where that is known without a look at the rows.
	idleGap float64
}

// solve solves the duals. At ctx's deadline, it returns what it has reached.
func (j *Job) solve(ctx context.Context, groups [][]int, duals []dual) (*Result, error) {
	isa, err := simd.Current()
	if err != nil {
		return nil, err
	}
	g := gram.Measure(isa, j.Kernel, j.X)
	// Past float32's range, no float64 sum of kernel values resolves a margin of 1.
	largest, row := g.Largest()
	if largest > math.MaxFloat32 {
		return nil, OverflowError{row}
	}
	solved := j.runSession(ctx, g, smo.Kernel{ISA: isa, Largest: largest}, groups, duals)
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err()
	}

	// Under a tight cap, the atoms must take the packed rows' place, not join them.
	if rows, columns := j.X.Dims(); !j.X.Sparse() && 8*int64(rows)*int64(columns) > max(j.Memory/8, 16<<20) {
		debug.FreeOSMemory()
	}
	r := j.collect(groups, solved)
	r.ISA = isa.Name
	if math.IsNaN(r.Objective+r.Gap) || math.IsInf(r.Objective+r.Gap, 0) {
		return nil, errors.New("the objective overflows; lower the cost, or scale the target")
	}
	return r, nil
}

// budget splits the memory between the threads' own buffers and the cache. It
// uses fewer threads if their buffers would take more than half.
func (j *Job) budget(g *gram.Geometry, groups [][]int, duals int) (threads int, cache int64) {
	sizes := make([]int, len(groups))
	for i, rows := range groups {
		sizes[i] = len(rows)
	}
	slices.Sort(sizes)
	largest := 0
	for _, n := range sizes[max(len(sizes)-2, 0):] {
		largest += n
	}
	perThread, perDual := g.Footprint(), smo.Footprint(largest)
	buffers := func(threads int) int64 { return int64(threads)*perThread + int64(min(threads, duals))*perDual }

	if threads = min(j.Threads, 1024); threads == 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	for threads > 1 && buffers(threads)-buffers(1) > j.Memory/2 {
		threads--
	}
	// The rest is left for the process itself, and for garbage.
	const process = 24 << 20
	return threads, j.Memory - process - j.Memory/8 - buffers(threads)
}

// collect makes one expansion of the solutions, with its atoms in group order.
func (j *Job) collect(groups [][]int, solutions []solved) *Result {
	used := make([]bool, len(j.Cost))
	for _, s := range solutions {
		for _, row := range s.rows {
			used[row] = true
		}
	}
	r, atom := new(Result), make([]int32, len(j.Cost))
	for _, row := range slices.Concat(groups...) {
		if used[row] {
			atom[row], r.AtomRows = int32(len(r.AtomRows)), append(r.AtomRows, row)
		}
	}
	r.Expansion = model.Expansion{Kernel: j.Kernel, Atoms: j.X.Select(r.AtomRows)}
	for _, s := range solutions {
		output := model.Output{Bias: s.Bias, Atoms: make([]int32, len(s.rows)), Weights: s.B}
		for i, row := range s.rows {
			output.Atoms[i] = atom[row]
		}
		r.Expansion.Outputs = append(r.Expansion.Outputs, output)
		r.Objective, r.Steps = r.Objective+s.Objective, r.Steps+s.Steps
		if s.Status == smo.Stopped && s.Steps == 0 {
			r.Untouched++
		}
		r.Gap, r.Spread, r.Status = max(r.Gap, s.Gap), max(r.Spread, s.Spread), max(r.Status, s.Status)
	}
	return r
}
