package rows

import "gonum.org/v1/gonum/floats"

// Dot returns the product of a row with w, which must have all of its columns.
func Dot(r Row, w []float64) float64 {
	if r.Index == nil {
		return floats.Dot(r.Values, w[:len(r.Values)])
	}
	// Two sums halve the wait for each addition.
	var even, odd float64
	values := r.Values[:len(r.Index)]
	for at := 1; at < len(r.Index); at += 2 {
		even += values[at-1] * w[r.Index[at-1]]
		odd += values[at] * w[r.Index[at]]
	}
	if last := len(r.Index) - 1; last%2 == 0 {
		even += values[last] * w[r.Index[last]]
	}
	return even + odd
}

// AddScaled adds a multiple of a row to w, which must have all of its columns.
func AddScaled(w []float64, factor float64, r Row) {
	if r.Index == nil {
		floats.AddScaled(w[:len(r.Values)], factor, r.Values)
		return
	}
	values := r.Values[:len(r.Index)]
	for at, column := range r.Index {
		w[column] += factor * values[at]
	}
}

// Within returns the part of a row that lies in the first so many columns.
func Within(r Row, columns int) Row {
	if r.Index == nil {
		return Row{Values: r.Values[:min(len(r.Values), columns)]}
	}
	n := len(r.Index)
	for n > 0 && int(r.Index[n-1]) >= columns {
		n--
	}
	return Row{Index: r.Index[:n], Values: r.Values[:n]}
}
