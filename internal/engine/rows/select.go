package rows

import "github.com/kernwright/kernwright/internal/engine/par"

// SelectOn is [Matrix.Select] on a pool's threads. Most of a large copy's time goes to fresh memory.
func SelectOn(pool *par.Pool, m *Matrix, rows []int) *Matrix {
	const valuesInTask = 1 << 18
	if m.sparse {
		return m.Select(rows)
	}
	values := make([]float64, len(rows)*m.columns)
	inTask := 1 + valuesInTask/(1+m.columns)
	pool.Each((len(rows)+inTask-1)/inTask, func(task int) {
		for at := task * inTask; at < min((task+1)*inTask, len(rows)); at++ {
			copy(values[at*m.columns:], m.Row(rows[at]).Values)
		}
	})
	return Dense(len(rows), m.columns, values)
}
