package distil

import (
	"math"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
)

// A Sample is some rows of a matrix, with their targets.
type Sample struct {
	X *data.Matrix
	// Y holds Outputs numbers for each row of X.
	Y       []float64
	Outputs int
	// Weights holds a number for each row of X. Nil means 1.
	Weights []float64
	// Rows are those that count, in random order, so that the first few stand for all.
	Rows []int
}

// WithRows returns the sample of other rows of the same matrix.
func (s Sample) WithRows(rows []int) Sample {
	s.Rows = rows
	return s
}

// first returns the sample of at most n of the rows.
func (s Sample) first(n int) Sample { return s.WithRows(s.Rows[:min(n, len(s.Rows))]) }

func (s Sample) forEngine() gram.Sample {
	return gram.Sample{X: s.X, Rows: s.Rows, Targets: s.Y, Outputs: s.Outputs, Weights: s.Weights}
}

// mean returns the mean of the dense rows.
func (s Sample) mean() []float64 {
	_, columns := s.X.Dims()
	mean := make([]float64, columns)
	for _, row := range s.Rows {
		for k, v := range s.X.Row(row).Values {
			mean[k] += v / float64(len(s.Rows))
		}
	}
	return mean
}

// spread returns the root mean square of a coordinate about the centre, or 1 if that is 0.
func (s Sample) spread(centre []float64) float64 {
	variance := 0.0
	for _, row := range s.Rows {
		variance += gram.Distance(s.X.Row(row), data.Row{Values: centre}, false) / float64(len(s.Rows)*len(centre))
	}
	if variance == 0 {
		return 1
	}
	return math.Sqrt(variance)
}

// WorthDense reports whether so many rows, which store so many entries, should
// be stored in full. Only then can atoms move.
func WorthDense(rows, columns, entries int) bool {
	const narrow, leastFill = 256, 0.1
	return columns <= narrow || float64(entries) >= leastFill*float64(rows)*float64(columns)
}
