package fit

import "context"

// Classify trains a C-SVC for each pair of classes. The first of a pair has y = 1.
func (j *Job) Classify(ctx context.Context, class []int, classes int) (*Result, error) {
	var duals []dual
	for first := range classes {
		pose := func(_, group int) (y, lower, upper float64) {
			if group == first {
				return 1, 0, 1
			}
			return -1, -1, 0
		}
		for second := first + 1; second < classes; second++ {
			duals = append(duals, dual{groups: []int{first, second}, pose: pose, idleGap: 2})
		}
	}
	return j.solve(ctx, j.group(classes, func(row int) int { return class[row] }), duals)
}

// Regress trains an epsilon-SVR.
func (j *Job) Regress(ctx context.Context, y []float64, epsilon float64) (*Result, error) {
	pose := func(row, _ int) (float64, float64, float64) { return y[row], -1, 1 }
	return j.solve(ctx, j.group(1, func(int) int { return 0 }), []dual{{groups: []int{0}, pose: pose, epsilon: epsilon}})
}

// group sorts the rows into groups.
func (j *Job) group(count int, of func(row int) int) [][]int {
	groups := make([][]int, count)
	for row := range j.Cost {
		groups[of(row)] = append(groups[of(row)], row)
	}
	return groups
}
